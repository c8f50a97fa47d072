// Who waits for whom in a hang, in rows by their distance from its root.
'use strict';

/** @typedef {{actor: TimelineActor, blocked?: Blocked, x: number, y: number}} WaitNode */

/**
 * The roots and whoever they wait for, then those who wait for them, and so on, as far as there is room.
 * @param {RunData} data
 * @param {number} perRow
 * @returns {WaitNode[][]}
 */
function waitRows({result, timeline}, perRow) {
  const mostRows = 5;
  const waits = new Map(result.blocked.map((blocked) => [actorText(blocked.core, blocked.processor), blocked]));
  /** @type {Set<WaitNode>} */
  const unplaced = new Set(
    timeline.actors.map((actor) => ({actor, blocked: waits.get(actorText(actor.core, actor.name)), x: 0, y: 0})),
  );
  const take = (/** @type {(node: WaitNode) => unknown} */ belongs) => {
    const row = [...unplaced].filter(belongs).slice(0, perRow);
    for (const node of row) unplaced.delete(node);
    return row;
  };
  const waitsFor = (/** @type {WaitNode} */ one, /** @type {WaitNode} */ other) =>
    one.actor.suppliers?.includes(other.actor.id);
  // Like roots on other cores would only repeat the first.
  const first = result.blocked.find((blocked) => blocked.root);
  const cycle = new Set([...unplaced].filter((node) => first && node.blocked === first));
  for (const member of cycle)
    for (const node of unplaced) if (node.blocked?.root && waitsFor(member, node)) cycle.add(node);
  const roots = take((node) => cycle.has(node));
  const rows = [take((node) => !node.blocked && roots.some((root) => waitsFor(root, node))), roots];
  while (rows.length < mostRows) {
    const above = rows[rows.length - 1];
    rows.push(take((node) => node.blocked && above.some((other) => waitsFor(node, other))));
  }
  return rows.filter((row) => row.length > 0);
}

/**
 * @param {WaitNode} from
 * @param {WaitNode} to
 * @param {[number, number]} box
 */
function waitArrow(from, to, [width, height]) {
  if (from === to) return `M${from.x + width / 2 - 50},${from.y} c0,-34 36,-34 36,0`;
  if (from.y !== to.y) {
    const [start, end] = from.y > to.y ? [from.y, to.y + height] : [from.y + height, to.y];
    const aside = from.y > to.y ? 0 : 24;
    return d3.linkVertical()({source: [from.x + aside, start], target: [to.x + aside, end]}) ?? '';
  }
  // Within a row, one way goes above it and the other below.
  const [y, bend, side] = from.x < to.x ? [from.y, -36, 60] : [from.y + height, 36, -60];
  return `M${from.x + side},${y} C${from.x + side},${y + bend} ${to.x - side},${y + bend} ${to.x - side},${y}`;
}

/** @param {RunData} data */
function showWaitGraph(data) {
  const card = section(
    'wait-graph',
    'Who waits for whom',
    'An arrow leads from a waiter to one that could end its wait.',
  );
  const [width, height, gapX, gapY] = [350, 84, 26, 42];
  const rows = waitRows(data, 3);
  const across = Math.max(1, ...rows.map((row) => row.length)) * (width + gapX);
  rows.forEach((row, down) =>
    row.forEach((node, along) => {
      node.x = across / 2 + (along - (row.length - 1) / 2) * (width + gapX);
      node.y = down * (height + gapY);
    }),
  );
  const nodes = rows.flat();
  const plot = frame(card, 'The wait-for graph', across, rows.length * (height + gapY) - gapY, [32, 0, 32, 0]);
  plot
    .append('marker')
    .attr('id', 'arrow')
    .attr('viewBox', '0 0 10 10')
    .attr('refX', 10)
    .attr('refY', 5)
    .attr('markerWidth', 6)
    .attr('markerHeight', 6)
    .attr('orient', 'auto')
    .append('path')
    .attr('d', 'M0,0L10,5L0,10z');
  for (const from of nodes) {
    for (const to of nodes.filter((node) => from.actor.suppliers?.includes(node.actor.id))) {
      plot
        .append('path')
        .attr('class', 'edge')
        .attr('marker-end', 'url(#arrow)')
        .attr('d', waitArrow(from, to, [width, height]));
    }
  }

  const linesOf = (/** @type {WaitNode} */ {actor, blocked}) => {
    const site = data.timeline.sites[actor.last_site];
    const ending =
      data.timeline.states[actor.last_state].activity === 'idle' ? 'has finished' : 'never waits, and never finishes';
    return [
      `${actorText(actor.core, actor.name)}${blocked?.root ? ' · ROOT' : ''}`,
      blocked ? `waits for ${blocked.waits_for}` : ending,
      site?.source ?? '',
      site?.text ?? '',
    ];
  };
  const boxes = plot
    .selectAll('.actor')
    .data(nodes)
    .join('g')
    .attr('class', (node) => `actor ${node.blocked?.root ? 'root' : ''} ${node.blocked ? '' : 'gone'}`)
    .attr('transform', (node) => `translate(${node.x - width / 2},${node.y})`);
  boxes.append('rect').attr('width', width).attr('height', height).attr('rx', 6);
  boxes
    .selectAll('text')
    .data(linesOf)
    .join('text')
    .attr('x', 10)
    .attr('y', (_, i) => 20 + 18 * i)
    .attr('class', (_, i) => ['name', '', 'caption', 'code'][i])
    .text((line, i) => shortened(line, i === 1 ? 54 : 45));
  onHover(boxes, linesOf);

  const hidden = data.result.blocked.length - nodes.filter((node) => node.blocked).length;
  if (hidden > 0) card.append(element('p', 'caption', `${wholeText(hidden)} more are not drawn.`));
  card.append(
    element(
      'details',
      '',
      element('summary', '', `All ${wholeText(data.result.blocked.length)} that wait`),
      sortableTable(
        [
          {title: 'Core', text: (row) => row.core},
          {title: 'Processor', text: (row) => row.processor + (row.root ? ' (root)' : '')},
          {title: 'Since cycle', text: (row) => wholeText(row.since), number: (row) => row.since},
          {title: 'Source', text: (row) => row.source},
          {title: 'Waits for', text: (row) => row.waits_for},
        ],
        data.result.blocked,
        {failed: (row) => row.root},
      ),
    ),
  );
}
