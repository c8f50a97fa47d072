// The run against what DRAM and the matrix units allow.
'use strict';

/**
 * @param {RunResult} result
 * @param {Hardware} hardware
 * @param {number} clock In MHz.
 */
function showRoofline({flops, traffic, cycles}, hardware, clock) {
  const bytes = (traffic?.dram_utilisation ?? 0) * hardware.dram_bytes_per_cycle * cycles;
  if (!flops || !bytes || !hardware.flops_per_cycle) return;
  const tera = (/** @type {number} */ perCycle) => (perCycle * clock) / 1e6;
  const [peak, bandwidth] = [tera(hardware.flops_per_cycle), tera(hardware.dram_bytes_per_cycle)];
  const roof = (/** @type {number} */ intensity) => Math.min(peak, bandwidth * intensity);
  const [intensity, rate, ridge] = [flops / bytes, tera(flops / cycles), peak / bandwidth];
  const card = section(
    'roofline',
    'Roofline',
    `The run reaches ${percentText(rate / roof(intensity))} of the ${intensity < ridge ? 'DRAM' : 'compute'} roof. Operations on padding do not count.`,
  );
  card.classList.add('half');

  const [width, height] = [470, 350];
  const [left, right] = [Math.min(intensity, ridge) / 8, Math.max(intensity, ridge) * 8];
  const x = d3.scaleLog().domain([left, right]).range([0, width]);
  const y = d3
    .scaleLog()
    .domain([Math.min(rate / 2, roof(left)), Math.max(peak, rate) * 2])
    .range([height, 0]);
  const plot = frame(card, 'The roofline', width, height);
  drawAxes(
    plot,
    [width, height],
    [
      d3
        .axisBottom(x)
        .tickValues(logTicks(x))
        .tickFormat((tick) => numberText(+tick)),
      'FLOP per byte of DRAM traffic',
    ],
    [
      d3
        .axisLeft(y)
        .tickValues(logTicks(y))
        .tickFormat((tick) => numberText(+tick)),
      'TFLOP/s',
    ],
  );
  drawLine(
    plot,
    'roof',
    [left, ridge, right].map((at) => [x(at), y(roof(at))]),
  );
  plot
    .append('text')
    .attr('x', width)
    .attr('y', y(peak) - 8)
    .attr('text-anchor', 'end')
    .text(`${numberText(peak)} TFLOP/s`);
  plot
    .append('text')
    .attr('x', x(ridge / 2) - 8)
    .attr('y', y(peak / 2) - 4)
    .attr('text-anchor', 'end')
    .text(`${wholeText(1000 * bandwidth)} GB/s`);
  drawLine(
    plot,
    'guide',
    [rate, roof(intensity)].map((at) => [x(intensity), y(at)]),
  );
  const point = plot.append('circle').attr('class', 'point').attr('cx', x(intensity)).attr('cy', y(rate)).attr('r', 6);
  plot
    .append('text')
    .attr('x', x(intensity) + 10)
    .attr('y', y(rate) + 14)
    .text(`this run: ${numberText(rate)}`);
  onHover(point, () => ['This run', `${numberText(rate)} TFLOP/s at ${numberText(intensity)} FLOP per byte`]);
}
