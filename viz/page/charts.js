// Frames and axes for the SVG charts.
'use strict';

/** @typedef {d3.Selection<SVGGElement, unknown, null, undefined>} Layer */

/**
 * Returns a group whose origin is the corner of the plot. The picture shrinks to fit its parent.
 * @param {HTMLElement} parent
 * @param {string} description For those who cannot see it.
 * @param {number} width
 * @param {number} height
 * @param {[number, number, number, number]} [margins] Top, right, bottom, left.
 * @returns {Layer}
 */
function frame(parent, description, width, height, [top, right, bottom, left] = [14, 24, 46, 68]) {
  return d3
    .select(parent)
    .append('svg')
    .attr('role', 'img')
    .attr('aria-label', description)
    .attr('viewBox', `0 0 ${left + width + right} ${top + height + bottom}`)
    .style('max-width', `${left + width + right}px`)
    .append('g')
    .attr('transform', `translate(${left},${top})`);
}

/**
 * @template {d3.AxisDomain} X
 * @template {d3.AxisDomain} Y
 * @param {Layer} plot
 * @param {[number, number]} size
 * @param {[d3.Axis<X>, string]} bottom The axis and its title.
 * @param {[d3.Axis<Y>, string]} left
 */
function drawAxes(plot, [width, height], [xAxis, xTitle], [yAxis, yTitle]) {
  plot.append('g').attr('class', 'axis').attr('transform', `translate(0,${height})`).call(xAxis.tickSizeOuter(0));
  plot.append('g').attr('class', 'axis').call(yAxis.tickSizeOuter(0));
  const title = () => plot.append('text').attr('class', 'title');
  title()
    .attr('x', width / 2)
    .attr('y', height + 38)
    .text(xTitle);
  title()
    .attr('transform', `translate(-56,${height / 2}) rotate(-90)`)
    .text(yTitle);
}

/**
 * @param {Layer} plot
 * @param {string} style
 * @param {[number, number][]} points
 * @param {d3.CurveFactory} [curve]
 */
function drawLine(plot, style, points, curve = d3.curveLinear) {
  plot.append('path').datum(points).attr('class', style).attr('d', d3.line().curve(curve));
}

/**
 * Round numbers along a logarithmic scale, few enough to read.
 * @param {d3.ScaleLogarithmic<number, number>} scale
 */
function logTicks(scale) {
  const all = scale.ticks();
  const leading = (/** @type {string} */ digits) => all.filter((tick) => digits.includes(tick.toExponential(0)[0]));
  return [all, leading('125')].find((ticks) => ticks.length <= 9) ?? leading('1');
}

/**
 * A strip that says what the colours of a sequential scale stand for.
 * @param {(position: number) => string} colour From 0 to 1.
 * @param {string} low
 * @param {string} high
 */
function colourBar(colour, low, high) {
  const strip = element('i', 'strip');
  strip.style.background = `linear-gradient(to right, ${d3
    .range(11)
    .map((step) => colour(step / 10))
    .join(', ')})`;
  return element('div', 'legend', element('span', '', low, strip, high));
}

/** @param {string} background */
function inkOn(background) {
  return d3.lab(background).l > 58 ? '#111' : '#fff';
}
