// A table that sorts by any column, and shows a page of rows at a time.
'use strict';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string} text
 * @property {(row: Row) => number | null} [number] If it sorts by this; rows without one go last.
 */

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {{failed?: (row: Row) => boolean, choose?: (row: Row) => void}} [options]
 */
function sortableTable(columns, rows, {failed, choose} = {}) {
  const pageRows = 25;
  const collator = new Intl.Collator('en', {numeric: true});
  const sorted = [...rows];
  let first = 0;
  const body = element('tbody', '');
  const place = element('span', 'caption');

  const draw = () => {
    body.replaceChildren(
      ...sorted.slice(first, first + pageRows).map((row) => {
        const cells = columns.map((column) => element('td', column.number ? 'number' : '', column.text(row)));
        const line = element('tr', `${failed?.(row) ? 'failed' : ''} ${choose ? 'choosable' : ''}`, ...cells);
        line.addEventListener('click', () => choose?.(row));
        return line;
      }),
    );
    place.textContent = `${wholeText(first + 1)} to ${wholeText(first + body.rows.length)} of ${wholeText(rows.length)}`;
  };
  const turn = (/** @type {number} */ step) => {
    if (first + step >= 0 && first + step < rows.length) first += step;
    draw();
  };

  const headings = columns.map(({title, text, number}) => {
    const heading = element(
      'th',
      number ? 'number' : '',
      button(title, () => {
        const way = heading.ariaSort === 'ascending' ? -1 : 1;
        for (const other of headings) other.ariaSort = null;
        heading.ariaSort = way > 0 ? 'ascending' : 'descending';
        const rank = (/** @type {Row} */ row) => number?.(row) ?? way * Number.MAX_VALUE;
        sorted.sort(
          (one, other) => way * (number ? rank(one) - rank(other) : collator.compare(text(one), text(other))),
        );
        first = 0;
        draw();
      }),
    );
    return heading;
  });
  draw();
  const table = element('table', '', element('thead', '', element('tr', '', ...headings)), body);
  const pager = element(
    'div',
    'controls',
    button('Previous', () => turn(-pageRows)),
    button('Next', () => turn(pageRows)),
    place,
  );
  return element('div', '', element('div', 'wide', table), rows.length > pageRows && pager);
}
