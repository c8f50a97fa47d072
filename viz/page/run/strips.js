// Wholes and their parts: a core's memory, and a layer's time.
'use strict';

/** @typedef {{name: string, start: number, size: number, colour: string, detail: string}} Part */

/**
 * @param {HTMLElement} card
 * @param {Part[]} parts
 * @param {number} whole
 */
function drawStrip(card, parts, whole) {
  const strip = element('div', 'parts');
  const share = (/** @type {number} */ amount) => `${(100 * amount) / whole}%`;
  const marks = d3
    .select(strip)
    .selectAll('div')
    .data(parts)
    .join('div')
    .style('left', (part) => share(part.start))
    .style('width', (part) => share(part.size))
    .style('background', (part) => part.colour)
    .style('color', (part) => inkOn(part.colour))
    .text((part) => (part.size / whole > 0.012 + 0.007 * part.name.length ? part.name : ''));
  onHover(marks, (part) => [part.name, part.detail]);
  card.append(strip);
}

/**
 * @param {string} owner
 * @param {Region[]} regions
 * @param {Hardware} [hardware]
 */
function showMemoryMap(owner, regions, hardware) {
  const top = Math.max(...regions.map((region) => region.address + region.bytes));
  const {name, bytes, reserved} = hardware?.local_memory ?? {name: 'memory', bytes: top, reserved: 0};
  const used = d3.sum(regions, (region) => region.bytes);
  const card = section(
    'memory',
    `The ${name} of ${owner}`,
    `Buffers take ${bytesText(used)} of ${bytesText(bytes)}, and are drawn by address.`,
  );
  const parts = regions.map((region, index) => ({
    name: region.name,
    start: region.address,
    size: region.bytes,
    colour: seriesColour(index % 9),
    detail: `${bytesText(region.bytes)}, at 0x${region.address.toString(16)}`,
  }));
  if (reserved > 0)
    parts.unshift({name: 'reserved', start: 0, size: reserved, colour: '#8b929c', detail: bytesText(reserved)});
  drawStrip(card, parts, bytes);
  card.append(legend(parts.map((part) => [part.colour, `${shortened(part.name, 40)}: ${bytesText(part.size)}`])));
}

/**
 * @param {NonNullable<RunResult['stages']>} stages
 * @param {number} clock In MHz.
 */
function showStages(stages, clock) {
  const whole = d3.sum(stages, (stage) => stage.cycles);
  let start = 0;
  const parts = stages.map(({name, cycles, bound}, index) => ({
    name,
    start: (start += cycles) - cycles,
    size: cycles,
    colour: seriesColour(index),
    detail: `${percentText(cycles / whole)}, ${timeText(cycles / clock)}${bound ? `, bound by ${bound}` : ''}`,
  }));
  const card = section('stages', 'Stages');
  drawStrip(card, parts, whole);
  card.append(
    sortableTable(
      [
        {title: '#', text: (stage) => `${stages.indexOf(stage) + 1}`, number: (stage) => stages.indexOf(stage)},
        {title: 'Stage', text: (stage) => stage.name},
        {title: 'Time (µs)', text: (stage) => numberText(stage.cycles / clock), number: (stage) => stage.cycles},
        {title: 'Share', text: (stage) => percentText(stage.cycles / whole), number: (stage) => stage.cycles},
        {title: 'Bound', text: (stage) => stage.bound ?? ''},
      ],
      stages,
    ),
  );
}
