// The page of a sweep.
'use strict';

/** @type {{field: Metric, title: string, text: (value: number) => string, sign: number}[]} `sign` is 1 if less is better. */
const METRICS = [
  {field: 'time_us', title: 'time (µs)', text: (value) => d3.format(value < 100 ? '.3r' : ',.0f')(value), sign: 1},
  {field: 'local_bytes', title: 'L1 or shared memory (KiB)', text: (value) => wholeText(value / 1024), sign: 1},
  {field: 'dram_utilisation', title: 'DRAM utilisation', text: (value) => percentText(value), sign: -1},
];

/** @param {string} value */
function valueText(value) {
  return value || 'default';
}

/**
 * @param {SweepPoint} point
 * @param {string[]} [names]
 */
function keysText(point, names = Object.keys(point.keys)) {
  return names.map((name) => `${name}=${valueText(point.keys[name])}`).join(' ');
}

/** @param {SweepPoint} point */
function pointLines(point) {
  const figures = `${timeText(point.time_us ?? 0)}, bound by ${point.bound}, in ${bytesText(point.local_bytes ?? 0)}`;
  return [keysText(point), point.status === 'ok' ? figures : `${point.status}: ${point.reason}`, point.command];
}

/**
 * Keeps a point's command in view, where it can be copied.
 * @param {SweepPoint} point
 */
function choosePoint(point) {
  const [keys, outcome, command] = pointLines(point);
  document
    .getElementById('chosen')
    ?.replaceChildren(element('div', '', element('b', '', keys), ` ${outcome}`), element('code', '', command));
}

/** @param {SweepData} data */
function showWinners({shapes, keys}) {
  const choices = keys.filter((key) => !key.shape).map((key) => key.name);
  const valuesText = (/** @type {SweepShape} */ {best, with_values: rerun}) => {
    const {status, rel_error: error} = rerun ?? best;
    if (status !== 'ok') return `${status}: ${rerun?.reason}`;
    return error === null ? 'not compared' : `right (${d3.format('.2~r')(100 * error)}% off)`;
  };
  section(
    'winners',
    'The best point of each shape',
    "A tie is within the model's measured error of the best. Where no measurement on silicon is like the best, only equal times are ties.",
  ).append(
    sortableTable(
      [
        {title: 'Shape', text: (row) => row.shape || 'all points'},
        {title: 'Best', text: (row) => keysText(row.best, choices)},
        {title: 'Time (µs)', text: (row) => numberText(row.best.time_us ?? 0), number: (row) => row.best.time_us},
        {title: 'Bound', text: (row) => row.best.bound},
        {title: 'Ties', text: (row) => wholeText(row.tie_count), number: (row) => row.tie_count},
        {
          title: 'Within',
          text: ({best}) => (best.model_error_pct === null ? 'equal time' : `${best.model_error_pct}%`),
        },
        {title: 'Values', text: valuesText},
      ],
      shapes,
      {choose: (row) => choosePoint(row.best), failed: (row) => (row.with_values?.status ?? 'ok') !== 'ok'},
    ),
  );
}

/** @param {SweepData} data */
function showPoints({rows, keys, points, table}) {
  const cut =
    rows.length < points ? `This page has the first ${wholeText(rows.length)}; ${table} has them all.` : undefined;
  /** @type {Column<SweepPoint>[]} */
  const columns = keys.map(({name}) => ({title: name, text: (row) => valueText(row.keys[name])}));
  columns.push({title: 'status', text: (row) => row.status});
  for (const {field, title, text} of METRICS) {
    const number = (/** @type {SweepPoint} */ row) => (row.status === 'ok' ? row[field] : null);
    columns.push({
      title,
      number,
      text: (row) => (number(row) === null ? '' : (field === 'time_us' ? numberText : text)(row[field] ?? 0)),
    });
  }
  columns.push({title: 'bound, or reason', text: (row) => row.reason || row.bound});
  section('points', 'Every point', cut).append(
    sortableTable(columns, rows, {choose: choosePoint, failed: (row) => row.status !== 'ok'}),
  );
}

/** @param {SweepData} data */
function showSweep(data) {
  /** @type {Tile[]} */
  const tiles = Object.entries(data.statuses)
    .sort(([one], [other]) => Number(other === 'ok') - Number(one === 'ok'))
    .map(([status, count]) => ({label: status, value: wholeText(count), tone: status === 'ok' ? 'good' : 'bad'}));
  startPage(
    `A sweep of ${counted(data.points, 'point')}`,
    `${data.table}, over ${data.keys.map((key) => key.name).join(', ')}\nEvery point has: ${data.arguments.join(' ') || 'the default scenario'}`,
    tiles,
  );
  if (data.shapes.length > 0) {
    showWinners(data);
    showSweepCharts(data);
  }
  showPoints(data);
  const chosen = element(
    'footer',
    '',
    element('span', 'caption', 'Click a point or a row for the command that reproduces it.'),
  );
  chosen.id = 'chosen';
  document.body.append(chosen);
}
