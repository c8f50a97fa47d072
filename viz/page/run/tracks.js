// The rows of the timeline, and what they hold between two cycles.
'use strict';

/** The CSS variable of each has its name. Idle is first, and is not drawn. */
const ACTIVITIES = [
  {name: 'idle', meaning: 'idle'},
  {name: 'running', meaning: 'running'},
  {name: 'working', meaning: 'engine work, or a zone'},
  {name: 'data', meaning: 'waits for data'},
  {name: 'space', meaning: 'waits for space'},
  {name: 'barrier', meaning: 'waits for its transfers'},
  {name: 'word', meaning: 'waits for a signal or barrier'},
  {name: 'resource', meaning: 'waits for a unit'},
];

/** @param {{activity: string}} state */
function activityOf({activity}) {
  const shown = activity === 'phase' || activity === 'bytes' ? 'word' : activity;
  return Math.max(
    0,
    ACTIVITIES.findIndex(({name}) => shown.startsWith(name)),
  );
}

/** Decodes itself when first looked at, so that a large run opens quickly. */
class Track {
  /**
   * @param {string} core
   * @param {string} name
   * @param {string} encoded
   * @param {number} last Its value once the run has ended.
   * @param {number} [capacity] Of a buffer, whose values are levels. Those of other tracks are states.
   */
  constructor(core, name, encoded, last, capacity) {
    this.core = core;
    this.name = name;
    this.encoded = encoded;
    this.last = last;
    this.capacity = capacity;
    /** @type {{ends: number[], values: number[]} | null} */
    this.decoded = null;
  }

  get spans() {
    if (this.decoded) return this.decoded;
    const bytes = atob(this.encoded);
    let at = 0;
    const next = () => {
      let number = 0;
      for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
        byte = bytes.charCodeAt(at++);
        number += (byte & 127) * scale;
      }
      return number;
    };
    const ends = [];
    const values = [];
    for (let end = 0; at < bytes.length; values.push(next())) ends.push((end += next()));
    this.decoded = {ends: [...ends, Infinity], values: [...values, this.last]};
    return this.decoded;
  }

  /**
   * Visits each span that lies partly between the two cycles, with its whole extent.
   * @param {number} from
   * @param {number} to
   * @param {(value: number, start: number, end: number) => void} visit
   */
  scan(from, to, visit) {
    const {ends, values} = this.spans;
    for (let i = d3.bisectRight(ends, from); i < ends.length && (ends[i - 1] ?? 0) < to; ++i)
      visit(values[i], ends[i - 1] ?? 0, ends[i]);
  }

  /**
   * Cuts the time between two cycles into columns, and gives the share of a column that each span takes.
   * @param {number} from
   * @param {number} to
   * @param {number} columns
   * @param {(column: number, value: number, share: number) => void} add
   */
  spread(from, to, columns, add) {
    const scale = columns / (to - from);
    this.scan(from, to, (value, start, end) => {
      const left = Math.max(0, (start - from) * scale);
      const right = Math.min(columns, (end - from) * scale);
      for (let column = Math.floor(left); column < right; ++column)
        add(column, value, Math.min(right, column + 1) - Math.max(left, column));
    });
  }
}

/**
 * A buffer lasts for the stage in which it is first filled, and takes that stage's number.
 * @param {Track} buffer
 * @param {number[]} stageEnds
 */
function confineToStage(buffer, stageEnds) {
  const {ends, values} = buffer.spans;
  const stage = d3.bisectRight(stageEnds, ends[values.findIndex((level) => level > 0) - 1] ?? 0);
  buffer.name = `${Math.min(stage + 1, stageEnds.length)} ${buffer.name}`;
  if (stage + 1 >= stageEnds.length) return;
  const kept = d3.bisectLeft(ends, stageEnds[stage]);
  buffer.decoded = {
    ends: [...ends.slice(0, kept), stageEnds[stage], Infinity],
    values: [...values.slice(0, kept + 1), 0],
  };
}

/**
 * @param {RunData} data
 * @param {string | null} core With null, the actors of every core and no buffers.
 */
function tracksOf({timeline, result}, core) {
  const tracks = timeline.actors
    .filter((actor) => core === null || actor.core === core)
    .flatMap((actor) => [
      new Track(actor.core, actor.name, actor.spans, actor.last_state),
      ...(actor.zones && core !== null ? [new Track(actor.core, `${actor.name} zones`, actor.zones, 0)] : []),
    ]);
  const buffers = timeline.buffers
    .filter((buffer) => buffer.core === core)
    .map(
      (buffer) => new Track(buffer.core, buffer.name, buffer.spans, buffer.last_level, Math.max(buffer.capacity, 1)),
    );
  if (result.stages?.length && !result.gpu) {
    let end = 0;
    const stageEnds = result.stages.map((stage) => (end += stage.cycles));
    for (const buffer of buffers) confineToStage(buffer, stageEnds);
  }
  return [...tracks, ...buffers];
}
