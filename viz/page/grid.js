// The chip from above, coloured by load.
'use strict';

/** @param {number} load */
function loadColour(load) {
  return d3.piecewise(d3.interpolateLab, ['#8fa0b3', '#eec23c', '#e8681a', '#a50f25'])(Math.min(1, load));
}

/**
 * @param {Layer} plot
 * @param {GridLink[]} links
 * @param {number} pitch
 * @param {number} side Of a node.
 */
function drawLinks(plot, links, pitch, side) {
  // The two ways between neighbours lie side by side.
  const point = (/** @type {GridLink} */ {x, y, dx, dy}, /** @type {number} */ along) =>
    `${(x + 0.5) * pitch + dx * along - dy * 5},${(y + 0.5) * pitch + dy * along + dx * 5}`;
  const marks = plot
    .selectAll('.link')
    .data(links.filter((link) => !link.port))
    .join('path')
    .attr('class', 'link')
    .attr('d', (link) => `M${point(link, side / 2)}L${point(link, pitch - side / 2)}`)
    .attr('opacity', (link) => 0.4 + 6 * link.load)
    .attr('stroke', (link) => loadColour(link.load))
    .attr('stroke-width', (link) => 1.5 + 7 * Math.min(1, link.load));
  onHover(marks, ({network, x, y, dx, dy, load}) => [
    `${network}, from node ${x},${y} along ${dx + dy > 0 ? '+' : '-'}${dx ? 'x' : 'y'}`,
    `busy ${percentText(load)} of the time`,
  ]);
}

/** @param {Grid} grid */
function showGrid({columns, rows, nodes, links, core_load: coreLoad}) {
  const parts = [`In per cent of the time. Squares: ${coreLoad}.`];
  if (nodes.some((node) => node.kind === 'bank')) parts.push('Circles: DRAM, busy.');
  if (links.length > 0) parts.push('Lines: links, busy; one that leaves the grid comes back on the other side.');
  const card = section('grid', 'Load on the chip', parts.join(' '));
  card.classList.add('half');
  const pitch = 40;
  const side = links.length > 0 ? 22 : 34;
  const plot = frame(
    card,
    'The load on each core, link and DRAM bank',
    columns * pitch,
    rows * pitch,
    [10, 10, 10, 10],
  );
  if (links.length > 0) {
    plot
      .selectAll('.router')
      .data(d3.cross(d3.range(columns), d3.range(rows)))
      .join('circle')
      .attr('class', 'router')
      .attr('cx', ([x]) => (x + 0.5) * pitch)
      .attr('cy', ([, y]) => (y + 0.5) * pitch)
      .attr('r', 2);
  }
  drawLinks(plot, links, pitch, side);

  const marks = plot
    .selectAll('.node')
    .data(nodes)
    .join('g')
    .attr('class', (node) => `node ${node.kind}`)
    .attr('transform', ({x, y}) => `translate(${(x + 0.5) * pitch},${(y + 0.5) * pitch})`);
  marks
    .append('rect')
    .attr('x', -side / 2)
    .attr('y', -side / 2)
    .attr('width', side)
    .attr('height', side)
    .attr('rx', (node) => (node.kind === 'bank' ? side : 3))
    .style('fill', ({load}) => (load === undefined ? 'var(--idle)' : loadColour(load)));
  marks
    .filter((node) => node.load !== undefined)
    .append('text')
    .attr('y', 4)
    .text(({load}) => (100 * (load ?? 0)).toFixed(0))
    .style('fill', ({load}) => inkOn(loadColour(load ?? 0)));
  onHover(marks, ({kind, name, x, y, load, note}) => [
    kind === 'bank' ? `DRAM ${name}` : `core ${name}`,
    load === undefined ? 'runs no kernel' : `${kind === 'bank' ? 'busy' : coreLoad}: ${percentText(load)}`,
    note,
    ...links
      .filter((link) => link.port && link.x === x && link.y === y)
      .map((link) => `${link.network}, ${link.port}: ${percentText(link.load)}`),
  ]);
  card.append(colourBar(loadColour, '0%', '100%'));
}
