// A sweep's heat map, lines and front, over any two keys.
'use strict';

/**
 * @typedef {object} Slice What the charts show.
 * @property {string} xKey
 * @property {string} yKey Empty if the sweep has one key.
 * @property {string[]} xs
 * @property {string[]} ys
 * @property {SweepPoint[]} points All that the menus admit.
 * @property {SweepPoint[]} cells Of those, the best for each pair of values.
 * @property {(typeof METRICS)[number]} metric
 */

/**
 * @param {d3.Selection<any, SweepPoint, any, any>} marks
 */
function makePointsLive(marks) {
  onHover(marks, pointLines);
  marks.classed('choosable', true).on('click', choosePoint);
}

/**
 * @param {d3.Axis<string>} axis
 * @param {string[]} values
 */
function thinned(axis, values) {
  return axis
    .tickValues(values.filter((_, i) => i % Math.ceil(values.length / 12) === 0))
    .tickFormat((value) => shortened(valueText(value), 10));
}

/**
 * @param {HTMLElement} parent
 * @param {Slice} slice
 */
function drawHeatMap(parent, {xKey, yKey, xs, ys, cells, metric}) {
  const [width, height] = [470, Math.min(330, 110 * ys.length)];
  const x = d3
    .scaleBand()
    .domain(xs)
    .range([0, width])
    .padding(xs.length > 40 ? 0 : 0.04);
  const y = d3
    .scaleBand()
    .domain(ys)
    .range([height, 0])
    .padding(ys.length > 40 ? 0 : 0.04);
  const plot = frame(parent, `A heat map of ${metric.title}`, width, height, [14, 10, 46, 82]);
  drawAxes(
    plot,
    [width, height],
    [thinned(d3.axisBottom(x), xs), xKey],
    [yKey ? thinned(d3.axisLeft(y), ys) : d3.axisLeft(y).tickValues([]), ''],
  );
  plot
    .append('text')
    .attr('class', 'title')
    .attr('transform', `translate(-70,${height / 2}) rotate(-90)`)
    .text(yKey);

  const valueOf = (/** @type {SweepPoint} */ point) => point[metric.field] ?? 0;
  const [low = 0, high = 0] = d3.extent(
    cells.filter((point) => point.status === 'ok'),
    valueOf,
  );
  const [best, worst] = metric.sign > 0 ? [low, high] : [high, low];
  // A few per cent should not look like the difference between good and bad.
  const far = metric.sign > 0 ? Math.max(worst, 1.25 * best) : Math.min(worst, 0.8 * best);
  const position = (low > 0 ? d3.scaleLog() : d3.scaleLinear()).domain([best, far]);
  const colour = (/** @type {number} */ at) => d3.interpolateViridis(1 - at);
  const fill = (/** @type {SweepPoint} */ point) => colour(position(valueOf(point)));
  const marks = plot
    .selectAll('.cell')
    .data(cells)
    .join('g')
    .attr('class', (point) => `cell ${point.status !== 'ok' ? 'failed' : valueOf(point) === best ? 'best' : ''}`)
    .attr('transform', (point) => `translate(${x(point.keys[xKey])},${y(point.keys[yKey] ?? '')})`);
  marks
    .append('rect')
    .attr('width', x.bandwidth())
    .attr('height', y.bandwidth())
    .style('fill', (point) => (point.status === 'ok' ? fill(point) : null));
  const roomy = x.bandwidth() >= 36 && y.bandwidth() >= 14;
  marks
    .filter((point) => roomy || point.status !== 'ok')
    .append('text')
    .attr('x', x.bandwidth() / 2)
    .attr('y', y.bandwidth() / 2 + 4)
    .text((point) => (point.status === 'ok' ? metric.text(valueOf(point)) : x.bandwidth() >= 52 ? point.status : '×'))
    .style('fill', (point) => (point.status === 'ok' ? inkOn(fill(point)) : null));
  makePointsLive(marks);
  parent.append(colourBar(colour, `${metric.title}: ${metric.text(best)}`, metric.text(far)));
}

/**
 * @param {HTMLElement} parent
 * @param {Slice} slice
 */
function drawLines(parent, {xKey, yKey, xs, ys, cells, metric}) {
  const [width, height, mostLines] = [470, 330, 10];
  const good = cells.filter((point) => point.status === 'ok');
  const x = d3.scalePoint().domain(xs).range([0, width]).padding(0.4);
  const y = d3
    .scaleLinear()
    .domain([0, d3.max(good, (point) => point[metric.field] ?? 0) || 1])
    .nice()
    .range([height, 0]);
  const plot = frame(parent, `Lines of ${metric.title}`, width, height);
  drawAxes(
    plot,
    [width, height],
    [thinned(d3.axisBottom(x), xs), xKey],
    [
      d3
        .axisLeft(y)
        .ticks(6)
        .tickFormat((tick) => (metric.field === 'time_us' ? numberText(+tick) : metric.text(+tick))),
      metric.title,
    ],
  );
  const place = (/** @type {SweepPoint} */ point) =>
    /** @type {[number, number]} */ ([x(point.keys[xKey]), y(point[metric.field] ?? 0)]);
  const shown = ys.filter((_, i) => i % Math.ceil(ys.length / mostLines) === 0);
  shown.forEach((value, index) => {
    const line = good
      .filter((point) => (point.keys[yKey] ?? '') === value)
      .sort((one, other) => place(one)[0] - place(other)[0]);
    const series = plot.append('g').style('color', seriesColour(index));
    drawLine(series, 'line', line.map(place));
    makePointsLive(
      series
        .selectAll('circle')
        .data(line)
        .join('circle')
        .attr('class', 'point')
        .attr('r', xs.length > 60 ? 2 : 4)
        .attr('cx', (point) => place(point)[0])
        .attr('cy', (point) => place(point)[1]),
    );
  });
  if (yKey)
    parent.append(
      legend(shown.map((value, index) => [seriesColour(index), `${index === 0 ? `${yKey} ` : ''}${valueText(value)}`])),
    );
}

/**
 * @param {HTMLElement} parent
 * @param {SweepPoint[]} points
 */
function drawFront(parent, points) {
  const [width, height] = [1040, 220];
  const memory = (/** @type {SweepPoint} */ point) => (point.local_bytes ?? 0) / 1024;
  const time = (/** @type {SweepPoint} */ point) => point.time_us ?? 0;
  const good = points
    .filter((point) => point.status === 'ok')
    .sort((one, other) => memory(one) - memory(other) || time(one) - time(other));
  if (new Set(good.map(memory)).size < 2) return;
  /** @type {SweepPoint[]} */
  const front = [];
  for (const point of good) if (front.length === 0 || time(point) < time(front[front.length - 1])) front.push(point);
  const x = d3
    .scaleLinear()
    .domain([0, d3.max(good, memory) ?? 1])
    .nice()
    .range([0, width]);
  const y = d3
    .scaleLinear()
    .domain([0, d3.max(good, time) ?? 1])
    .nice()
    .range([height, 0]);
  parent.append(
    element(
      'h3',
      '',
      'Time against memory',
      element('span', 'caption', 'On the line, no point is faster in as little memory.'),
    ),
  );
  const plot = frame(parent, 'Time against memory', width, height);
  drawAxes(plot, [width, height], [d3.axisBottom(x), METRICS[1].title], [d3.axisLeft(y).ticks(5), METRICS[0].title]);
  drawLine(
    plot,
    'line',
    front.map((point) => [x(memory(point)), y(time(point))]),
    d3.curveStepAfter,
  );
  const others = good.filter((point, i) => !front.includes(point) && i % Math.ceil(good.length / 2000) === 0);
  makePointsLive(
    plot
      .selectAll('.point')
      .data([...others, ...front])
      .join('circle')
      .attr('class', (_, i) => (i < others.length ? 'point behind' : 'point'))
      .attr('r', 4)
      .attr('cx', (point) => x(memory(point)))
      .attr('cy', (point) => y(time(point))),
  );
}

/**
 * @param {SweepPoint[]} points
 * @param {string[]} keys
 * @param {Slice['metric']} metric
 */
function bestOfEachCell(points, keys, metric) {
  const cost = (/** @type {SweepPoint} */ point) =>
    point.status === 'ok' ? metric.sign * (point[metric.field] ?? 0) : Infinity;
  /** @type {Map<string, SweepPoint>} */
  const cells = new Map();
  for (const point of points) {
    const cell = JSON.stringify(keys.map((key) => point.keys[key]));
    const held = cells.get(cell);
    if (!held || cost(point) < cost(held)) cells.set(cell, point);
  }
  return [...cells.values()];
}

/** @param {SweepData} data */
function showSweepCharts({rows, keys}) {
  const card = section('charts', 'Any two keys', 'The best cell is outlined. Lines that coincide hide each other.');
  const [controls, charts] = [element('div', 'controls'), element('div', '')];
  card.append(controls, charts);
  const names = keys.map((key) => key.name);
  const valuesOf = (/** @type {string} */ name) => [...new Set(rows.map((row) => row.keys[name] ?? ''))];
  // How the work is done is more telling than its shape, so those keys take the axes.
  let [xKey, yKey = ''] = [...keys]
    .sort((one, other) => Number(one.shape) - Number(other.shape))
    .map((key) => key.name);
  let metric = METRICS[0];
  // Points from a file need not fill a grid, so the shape is that of one row.
  const opening = rows.filter((row) => row.status === 'ok').at(-1);
  /** @type {Map<string, string | undefined>} Without a value, the best of all is shown. */
  const held = new Map(keys.map(({name, shape}) => [name, shape ? opening?.keys[name] : undefined]));

  const draw = () => {
    const others = names.filter((name) => name !== xKey && name !== yKey);
    const axisMenu = (/** @type {string} */ label, /** @type {boolean} */ across) =>
      menu(label, names, names.indexOf(across ? xKey : yKey), (index) => {
        if (names[index] === (across ? yKey : xKey)) [xKey, yKey] = [yKey, xKey];
        else if (across) xKey = names[index];
        else yKey = names[index];
        draw();
      });
    controls.replaceChildren(
      ...(yKey ? [axisMenu('Across', true), axisMenu('Up', false)] : []),
      menu(
        'Show',
        METRICS.map(({title}) => title),
        METRICS.indexOf(metric),
        (index) => {
          metric = METRICS[index];
          draw();
        },
      ),
      ...others.map((name) => {
        const values = [undefined, ...valuesOf(name)];
        return menu(
          name,
          values.map((value) => (value === undefined ? 'the best of all' : valueText(value))),
          values.indexOf(held.get(name)),
          (index) => {
            held.set(name, values[index]);
            draw();
          },
        );
      }),
    );
    const points = rows.filter((row) => others.every((name) => (held.get(name) ?? row.keys[name]) === row.keys[name]));
    const slice = {
      xKey,
      yKey,
      xs: valuesOf(xKey),
      ys: valuesOf(yKey),
      points,
      metric,
      cells: bestOfEachCell(points, [xKey, yKey], metric),
    };
    const [heat, lines, front] = [element('div', 'heat'), element('div', 'lines'), element('div', 'front')];
    charts.replaceChildren(element('div', 'pair', heat, lines), front);
    drawHeatMap(heat, slice);
    drawLines(lines, slice);
    if (!keys.some(({name, shape}) => shape && (held.get(name) === undefined || !others.includes(name))))
      drawFront(front, points);
  };
  draw();
}
