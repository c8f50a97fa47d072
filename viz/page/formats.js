// Numbers as text.
'use strict';

/** @param {number} value */
function wholeText(value) {
  return d3.format(',.0f')(value);
}

/** @param {number} value */
function numberText(value) {
  return Math.abs(value) >= 1000 ? wholeText(value) : d3.format('.4~r')(value);
}

/** @param {number} share */
function percentText(share) {
  return `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
}

/** @param {number} bytes */
function bytesText(bytes) {
  const unit = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${numberText(bytes / 1024 ** unit)} ${['B', 'KiB', 'MiB', 'GiB'][unit]}`;
}

/** @param {number} microseconds */
function timeText(microseconds) {
  return `${numberText(microseconds)} µs`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${wholeText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * @param {string} core
 * @param {string} name
 */
function actorText(core, name) {
  return core ? `${name} on ${core}` : name;
}

/**
 * @param {string} text
 * @param {number} most
 */
function shortened(text, most) {
  return text.length > most ? `${text.slice(0, Math.max(most - 1, 0))}…` : text;
}
