// Paints tracks on a canvas, and says what lies under a point. A column of pixels shows the share of each activity in it.
'use strict';

/** @param {string} name */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

class TimelinePainter {
  /**
   * @param {Timeline} timeline
   * @param {string} unit What a buffer holds.
   */
  constructor(timeline, unit) {
    this.timeline = timeline;
    this.unit = unit;
    this.activities = timeline.states.map(activityOf);
  }

  /**
   * @param {Track} track
   * @param {[number, number]} cycles
   * @param {number} columns
   * @returns {Float32Array} For each column, the share of each activity. A buffer's fill counts as the first after idle.
   */
  shares(track, [from, to], columns) {
    const shares = new Float32Array(columns * ACTIVITIES.length);
    const full = (track.capacity ?? 0) * this.timeline.level_scale;
    track.spread(from, to, columns, (column, value, share) => {
      if (full) shares[column * ACTIVITIES.length + 1] += share * Math.min(1, value / full);
      else shares[column * ACTIVITIES.length + this.activities[value]] += share;
    });
    return shares;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Track[]} tracks
   * @param {[number, number]} cycles
   * @param {number} pitch Canvas pixels from one track to the next.
   * @param {number} gap
   */
  paint(context, tracks, cycles, pitch, gap) {
    const image = context.createImageData(context.canvas.width, context.canvas.height);
    const pixels = new Uint32Array(image.data.buffer);
    const packed = (/** @type {string} */ name) => {
      const {r, g, b} = d3.rgb(themeColour(name));
      return new Uint32Array(Uint8Array.of(r, g, b, 255).buffer)[0];
    };
    const colours = ACTIVITIES.map(({name}) => packed(name));
    const bufferColours = [colours[0], packed('buffer')];
    const height = pitch - gap;
    tracks.forEach((track, row) => {
      const shares = this.shares(track, cycles, image.width);
      const palette = track.capacity ? bufferColours : colours;
      const floor = (row * pitch + height - 1) * image.width;
      for (let x = 0; x < image.width; ++x) {
        let y = 0;
        for (let activity = 1, sum = 0; activity < palette.length; ++activity) {
          sum += shares[x * ACTIVITIES.length + activity];
          for (; y + 0.5 < Math.min(sum, 1) * height; ++y) pixels[floor - y * image.width + x] = palette[activity];
        }
        for (; y < height; ++y) pixels[floor - y * image.width + x] = palette[0];
      }
    });
    context.putImageData(image, 0, 0);
  }

  /**
   * Writes its subject in each span that is wide enough.
   * @param {CanvasRenderingContext2D} context
   * @param {Track} track
   * @param {d3.ScaleLinear<number, number>} x
   * @param {number} y
   */
  annotate(context, track, x, y) {
    if (track.capacity) return;
    const [from, to] = x.domain();
    const inks = ACTIVITIES.map(({name}) => inkOn(themeColour(name)));
    const least = x.invert(44) - from;
    track.scan(from, to, (value, start, end) => {
      const {subject} = this.timeline.states[value];
      const [left, right] = [Math.max(start, from), Math.min(end, to)];
      if (!subject || right - left < least) return;
      context.fillStyle = inks[this.activities[value]];
      context.fillText(
        shortened(subject.replace(/^(buffer|mbarrier|the) /, ''), Math.floor((x(right) - x(left) - 6) / 6.5)),
        x(left) + 4,
        y,
      );
    });
  }

  /**
   * @param {Track} track
   * @param {[number, number]} cycles Those of one column of pixels.
   * @returns {(string | undefined | false)[]}
   */
  describe(track, [from, to]) {
    const heading = actorText(track.core, track.capacity ? `buffer '${track.name}'` : track.name);
    /** @type {[number, number, number][]} */
    const spans = [];
    track.scan(from, to, (value, start, end) => spans.push([value, start, end]));
    const column = `cycles ${wholeText(from)} to ${wholeText(to)}`;
    if (track.capacity) {
      const pages = d3.format('.3~r')(this.shares(track, [from, to], 1)[1] * track.capacity);
      return [
        heading,
        `${pages} of ${counted(track.capacity, this.unit)} filled${spans.length > 1 ? ', on average' : ''}`,
        column,
      ];
    }
    const [value, start, end] = spans.find((span) => span[2] > (from + to) / 2) ?? spans[0];
    if (end - start < to - from) {
      const shares = this.shares(track, [from, to], 1);
      return [
        heading,
        ...ACTIVITIES.map(({meaning}, i) => shares[i] > 0 && `${percentText(shares[i])} ${meaning}`),
        `${column}; zoom in for each step`,
      ];
    }
    const {subject, site} = this.timeline.states[value];
    const line = this.timeline.sites[site ?? ''];
    const activity = ACTIVITIES[this.activities[value]];
    const extent =
      end >= this.timeline.end
        ? `from cycle ${wholeText(start)} on`
        : `${counted(end - start, 'cycle')} from cycle ${wholeText(start)}`;
    const doing =
      activity.name === 'working' && subject ? subject : `${activity.meaning}${subject ? `: ${subject}` : ''}`;
    return [heading, doing, extent, line?.source && `${line.source}  ${line.text}`];
  }
}
