// The parts that all pages are made of. Data reaches the page only as text nodes and attribute values.
'use strict';

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * Adds a titled card to the page.
 * @param {string} id
 * @param {string} title
 * @param {string} [caption]
 */
function section(id, title, caption) {
  const card = element('section', '', element('h2', '', title), caption && element('p', 'caption', caption));
  card.id = id;
  document.querySelector('main')?.append(card);
  return card;
}

/** @typedef {{label: string, value: string, note?: string, tone?: 'good' | 'bad'}} Tile */

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {Tile[]} tiles
 */
function startPage(title, subtitle, tiles) {
  document.title = `${title} - attnsim`;
  const figures = tiles.map((tile) =>
    element(
      'div',
      `tile ${tile.tone ?? ''}`,
      element('div', 'caption', tile.label),
      element('div', 'value', tile.value),
      element('div', 'caption', tile.note),
    ),
  );
  const header = element(
    'header',
    '',
    element('h1', '', title),
    element('p', 'caption', subtitle),
    element('div', 'tiles', ...figures),
  );
  const tooltip = element('div', '');
  tooltip.id = 'tooltip';
  tooltip.hidden = true;
  document.body.append(element('main', '', header), tooltip);
}

/**
 * @param {MouseEvent} event
 * @param {(string | undefined | false)[]} lines The first is the heading. With none, the tooltip goes away.
 */
function showTooltip(event, lines) {
  const tooltip = /** @type {HTMLElement} */ (document.getElementById('tooltip'));
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element('div', '', line)));
  tooltip.hidden = lines.length === 0;
  const gap = 14;
  const below = event.clientY + gap + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + gap, innerWidth - tooltip.offsetWidth - gap))}px`;
  tooltip.style.top = `${below ? event.clientY + gap : event.clientY - gap - tooltip.offsetHeight}px`;
}

/**
 * @template Datum
 * @param {d3.Selection<any, Datum, any, any>} marks
 * @param {(datum: Datum) => (string | undefined | false)[]} lines
 */
function onHover(marks, lines) {
  marks.on('mousemove', (datum) => showTooltip(d3.event, lines(datum)));
  marks.on('mouseleave', () => showTooltip(d3.event, []));
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
function menu(label, options, chosen, choose) {
  const select = element('select', '', ...options.map((option) => element('option', '', option)));
  select.selectedIndex = chosen;
  select.addEventListener('change', () => choose(select.selectedIndex));
  return element('label', '', label, select);
}

/**
 * @param {string} label
 * @param {() => void} press
 */
function button(label, press) {
  const made = element('button', '', label);
  made.addEventListener('click', press);
  return made;
}

/** @param {[string, string][]} entries Each a colour and its meaning. */
function legend(entries) {
  return element(
    'div',
    'legend',
    ...entries.map(([colour, meaning]) => {
      const swatch = element('i', '');
      swatch.style.background = colour;
      return element('span', '', swatch, meaning);
    }),
  );
}

/** @param {number} index */
function seriesColour(index) {
  return d3.schemeTableau10[index % d3.schemeTableau10.length];
}
