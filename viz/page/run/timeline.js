// The zoomable timeline: its controls, labels and axis.
'use strict';

class TimelineView {
  /**
   * @param {RunData} data
   * @param {HTMLElement} card
   */
  constructor(data, card) {
    this.data = data;
    this.painter = new TimelinePainter(data.timeline, data.result.gpu ? 'stage' : 'page');
    // Room on the right shows the waits that never end.
    this.end = Math.max(data.timeline.end, 1) * (data.result.blocked.length > 0 ? 1.2 : 1);
    /** @type {[number, number]} */
    this.cycles = [0, this.end];
    /** @type {Track[]} */
    this.tracks = [];
    this.pitch = 0;

    this.canvas = element('canvas', '');
    this.labels = element('div', 'labels');
    this.window = element('div', 'window', this.labels, this.canvas);
    this.extent = element('div', '', this.window);
    this.scroller = element('div', 'scroller', this.extent);
    this.range = element('span', 'caption range');
    this.axis = d3
      .select(card)
      .append('svg')
      .attr('class', 'time-axis')
      .append('g')
      .attr('class', 'axis')
      .attr('transform', 'translate(0,23)');
    card.append(this.scroller);

    /** @type {d3.ZoomBehavior<HTMLCanvasElement, unknown>} */
    this.zoom = d3.zoom();
    this.zoom.scaleExtent([1, Math.max(1, this.end / 16)]).on('zoom', () => {
      const [from, to] = d3.event.transform.rescaleX(this.scale([0, this.end])).domain();
      this.cycles = [from, to];
      this.draw();
    });
    d3.select(this.canvas).call(this.zoom);
    this.canvas.addEventListener('mousemove', (event) => this.hover(event));
    this.canvas.addEventListener('mouseleave', (event) => showTooltip(event, []));
    this.scroller.addEventListener('scroll', () => this.draw());
    addEventListener('resize', () => this.show(this.cycles));
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.draw());
  }

  /** @param {[number, number]} cycles */
  scale(cycles) {
    return d3.scaleLinear().domain(cycles).range([0, this.canvas.clientWidth]);
  }

  get firstRow() {
    return Math.floor(this.scroller.scrollTop / this.pitch);
  }

  /** @param {string | null} core With null, all. */
  choose(core) {
    const mostHeight = 640;
    this.tracks = tracksOf(this.data, core);
    this.pitch = core === null && this.tracks.length > 26 ? 5 : 24;
    this.extent.style.height = `${this.tracks.length * this.pitch}px`;
    this.rows = Math.min(this.tracks.length, Math.floor(mostHeight / this.pitch));
    this.window.style.height = this.scroller.style.height = `${this.rows * this.pitch}px`;
    this.namesCores = core === null;
    this.show(this.cycles);
  }

  /** @param {[number, number]} cycles */
  show([from, to]) {
    const width = this.canvas.clientWidth;
    if (width === 0) return;
    const moved = d3.zoomIdentity.scale(this.end / (to - from)).translate((-from / this.end) * width, 0);
    d3.select(this.canvas).call(
      this.zoom.translateExtent([
        [0, -Infinity],
        [width, Infinity],
      ]).transform,
      moved,
    );
  }

  /** @param {number} factor */
  magnify(factor) {
    d3.select(this.canvas).call(this.zoom.scaleBy, factor);
  }

  /** @param {Track[]} tracks */
  drawLabels(tracks) {
    const compact = this.pitch < 12;
    this.labels.replaceChildren(
      ...tracks.flatMap((track, row) => {
        if (compact && track.core === this.tracks[this.firstRow + row - 1]?.core) return [];
        const name = this.namesCores ? actorText(track.core, track.name) : track.name;
        const label = element('div', '', compact ? track.core || track.name : name);
        if (track.capacity) label.append(element('span', 'caption', ` ${counted(track.capacity, this.painter.unit)}`));
        label.title = label.textContent ?? '';
        label.style.top = `${row * this.pitch + (compact ? -3 : 2)}px`;
        return [label];
      }),
    );
  }

  draw() {
    const context = this.canvas.getContext('2d');
    if (!context || this.tracks.length === 0 || this.canvas.clientWidth === 0) return;
    const density = Math.ceil(devicePixelRatio);
    this.canvas.width = this.canvas.clientWidth * density;
    this.canvas.height = this.canvas.clientHeight * density;
    const tracks = this.tracks.slice(this.firstRow, this.firstRow + (this.rows ?? 0));
    const roomy = this.pitch > 12;
    this.painter.paint(context, tracks, this.cycles, this.pitch * density, (roomy ? 3 : 1) * density);

    const x = this.scale(this.cycles);
    context.scale(density, density);
    context.font = '11px system-ui, sans-serif';
    if (roomy) tracks.forEach((track, row) => this.painter.annotate(context, track, x, row * this.pitch + 14));
    context.fillStyle = themeColour('bad');
    for (const finding of this.data.result.findings) {
      if (finding.severity === 'error' || finding.kind === 'deadlock')
        context.fillRect(x(finding.cycle) - 1, 0, 2, this.canvas.clientHeight);
    }
    this.drawLabels(tracks);
    this.axis.call(
      d3
        .axisTop(x)
        .ticks(Math.max(2, this.canvas.clientWidth / 130))
        .tickSizeOuter(0),
    );
    const [from, to] = this.cycles;
    this.range.textContent = `cycles ${wholeText(from)} to ${wholeText(to)} (${timeText((to - from) / this.data.clock_mhz)})`;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const track = this.tracks[this.firstRow + Math.floor(event.offsetY / this.pitch)];
    const x = this.scale(this.cycles);
    showTooltip(
      event,
      track ? this.painter.describe(track, [x.invert(event.offsetX), x.invert(event.offsetX + 1)]) : [],
    );
  }
}

/**
 * The last few steps before the root of a hang began its wait, and a little after.
 * @param {Track[]} tracks Those of the root's core.
 * @param {number} since
 * @param {number} end
 * @returns {[number, number]}
 */
function lastProgress(tracks, since, end) {
  const steps = [...new Set(tracks.flatMap(({spans}) => spans.ends.filter((cycle) => cycle <= since)))].sort(
    (one, other) => other - one,
  );
  const from = Math.max(0, Math.min(steps[24] ?? 0, since - 16));
  return [from, Math.min(end, since + Math.max(since - from, 16) / 4)];
}

/** @param {RunData} data */
function showTimeline(data) {
  const {timeline, result} = data;
  const root = result.blocked.find((blocked) => blocked.root);
  const fault = result.findings.find((finding) => finding.severity === 'error');
  const summed =
    timeline.resolution > 1
      ? ` In this long run, steps shorter than ${counted(timeline.resolution, 'cycle')} are summed by activity.`
      : '';
  const opening = root ? 'Opened at the last progress of the root. ' : '';
  const marks = root || fault ? ' A red line marks where each fault was found.' : '';
  const card = section(
    'timeline',
    timeline.buffers.length > 0 ? 'Timeline and buffer occupancy' : 'Timeline',
    `${opening}Scroll to zoom, drag to pan, and point at a step for its source line.${marks}${summed}`,
  );
  const controls = element('div', 'controls');
  card.append(controls);
  const view = new TimelineView(data, card);

  const cores = [...new Set(timeline.actors.map((actor) => actor.core))];
  const first = Math.max(0, cores.indexOf(root?.core ?? (fault?.core || result.slowest_core?.core) ?? ''));
  const remark = (/** @type {string} */ core) =>
    core === root?.core ? ' (root)' : !root && core === result.slowest_core?.core ? ' (slowest)' : '';
  controls.append(
    menu(
      result.gpu ? 'SM' : 'Core',
      ['all', ...cores.map((core) => (core || 'host') + remark(core))],
      first + 1,
      (index) => view.choose(cores[index - 1] ?? null),
    ),
    button('Zoom in', () => view.magnify(4)),
    button('Zoom out', () => view.magnify(1 / 4)),
    button('Whole run', () => view.show([0, view.end])),
    view.range,
  );
  const present = new Set(timeline.states.filter((state) => state.subject || state.site !== undefined).map(activityOf))
    .add(0)
    .add(1);
  /** @type {[string, string][]} */
  const meanings = ACTIVITIES.filter((_, index) => present.has(index)).map(({name, meaning}) => [
    `var(--${name})`,
    meaning,
  ]);
  card.append(
    legend(timeline.buffers.length > 0 ? [...meanings, ['var(--buffer)', 'filled part of a buffer']] : meanings),
  );
  if (!result.gpu && result.slowest_core?.processors?.some((processor) => processor.engine_wait)) {
    card.append(element('p', 'caption', 'A TRISC also counts as running while it waits for its own engine.'));
  }
  if (result.stages?.length && !result.gpu)
    card.append(element('p', 'caption', "A buffer's number is its stage. Scroll over the names for the later ones."));
  view.choose(cores[first]);
  if (root) view.show(lastProgress(view.tracks, root.since, view.end));
}
