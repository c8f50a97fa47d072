// The page of `validate`: predicted against measured.
'use strict';

/** @param {number | null} percent */
function errorText(percent) {
  return percent === null ? 'none' : `${percent.toFixed(1)}%`;
}

/** @param {ValidationRow} row */
function rowCommand(row) {
  const quoted = row.args.map((word) => (/^[\w+=.,/:@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`));
  return `attnsim run ${quoted.join(' ')}`;
}

/**
 * @param {HTMLElement} parent
 * @param {ValidationRow[]} rows Those that ran.
 * @param {string} unit
 */
function drawAgreement(parent, rows, unit) {
  const [width, height] = [470, 330];
  const [low = 1, high = 1] = d3.extent(rows.flatMap((row) => [row.measured, row.predicted || row.measured]));
  const domain = [low / 1.3, high * 1.3];
  const x = d3.scaleLog().domain(domain).range([0, width]);
  const y = d3.scaleLog().domain(domain).range([height, 0]);
  const reach = Math.max(12, 1.1 * (d3.max(rows, (row) => Math.abs(row.error_pct ?? 0)) ?? 0));
  const error = d3.scaleLinear().domain([-reach, reach]).range([height, 0]);
  const logAxis = (/** @type {d3.Axis<number | {valueOf(): number}>} */ axis) =>
    axis.tickValues(logTicks(x)).tickFormat((tick) => d3.format(+tick < 1 ? '~r' : '~s')(tick));

  /**
   * @param {[d3.Axis<number | {valueOf(): number}>, string]} left
   * @param {(measured: number, percent: number) => number} heightOf
   */
  const chart = (left, heightOf) => {
    const plot = frame(parent, `${left[1]} against measured`, width, height);
    drawAxes(plot, [width, height], [logAxis(d3.axisBottom(x)), unit], left);
    for (const percent of [-10, 0, 10]) {
      drawLine(
        plot,
        percent === 0 ? 'roof' : 'guide',
        [low / 1.15, high * 1.15].map((at) => [x(at), heightOf(at, percent)]),
      );
    }
    const marks = plot
      .selectAll('.point')
      .data(rows)
      .join('circle')
      .attr('class', 'point')
      .attr('r', 4)
      .style('color', (row) => seriesColour(Number(row.held_out)))
      .attr('cx', (row) => x(row.measured))
      .attr('cy', (row) => heightOf(row.measured, Math.max(-99, row.error_pct ?? 0)));
    onHover(marks, (row) => [
      `line ${row.line}: ${d3.format('+.1f')(row.error_pct ?? 0)}%`,
      `predicted ${numberText(row.predicted ?? 0)}, measured ${numberText(row.measured)}`,
      rowCommand(row),
    ]);
  };
  chart([logAxis(d3.axisLeft(y)), 'predicted'], (measured, percent) => y(measured * (1 + percent / 100)));
  chart([d3.axisLeft(error).ticks(7), 'error (%)'], (_, percent) => error(percent));
}

/** @param {ValidationData} data */
function showValidation(data) {
  const failed = data.failed;
  startPage(
    'Predicted against measured',
    `${counted(data.rows.length, 'row')} of ${counted(data.tables.length, 'table')}`,
    [
      {
        label: 'Mean error',
        value: errorText(data.mean_error_pct),
        note: failed > 0 ? 'not all rows ran' : counted(data.simulated, 'row'),
      },
      {label: 'On held-out rows', value: errorText(data.held_out.mean_error_pct), note: 'every third row or group'},
      {label: 'Worst', value: errorText(data.max_error_pct)},
      {label: 'Could not run', value: wholeText(failed), tone: failed > 0 ? 'bad' : undefined},
    ],
  );
  data.tables.forEach((table, index) => {
    const rows = data.rows.filter((row) => row.table === table.table);
    const ran = rows.filter((row) => row.error_pct !== null);
    const card = section(
      `table-${index}`,
      table.table,
      `Mean error ${errorText(table.mean_error_pct)}, held out ${errorText(table.held_out.mean_error_pct)}, worst ${errorText(table.max_error_pct)}. The dashed lines are 10% off.`,
    );
    if (ran.length > 0) {
      const pair = element('div', 'pair');
      card.append(
        pair,
        legend([
          [seriesColour(0), 'open to fitting'],
          [seriesColour(1), 'held out'],
        ]),
      );
      drawAgreement(
        pair,
        ran,
        table.scored_on.startsWith('measured') ? table.scored_on : `measured ${table.scored_on}`,
      );
    }
    const orBlank = (/** @type {number | null} */ value) => (value === null ? '' : numberText(value));
    card.append(
      element(
        'details',
        '',
        element('summary', '', `All ${counted(rows.length, 'row')}`),
        sortableTable(
          [
            {title: 'Line', text: (row) => String(row.line), number: (row) => row.line},
            {title: 'Measured', text: (row) => orBlank(row.measured), number: (row) => row.measured},
            {title: 'Predicted', text: (row) => orBlank(row.predicted), number: (row) => row.predicted},
            {
              title: 'Error',
              text: (row) => errorText(row.error_pct),
              number: (row) => (row.error_pct === null ? null : Math.abs(row.error_pct)),
            },
            {title: 'Command, or reason', text: (row) => row.reason ?? rowCommand(row)},
          ],
          rows,
          {failed: (row) => row.predicted === null},
        ),
      ),
    );
  });
}
