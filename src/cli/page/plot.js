// Axes, and marks in their coordinates. An axis has ticks, and gives each value a place from 0 to 1.

const sum = (values) => values.reduce((total, value) => total + value, 0);
// Math.max(...values) would overflow the stack on a large model.
const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const upTo = (last) => Array.from({ length: last + 1 }, (_, index) => index);

function roundTicks(top) {
  const power = 10 ** Math.floor(Math.log10(top / 5));
  const step = power * [1, 2, 5, 10].find((factor) => top / (power * factor) <= 6);
  return upTo(Math.floor(top / step)).map((index) => index * step);
}

function linearAxis(values, text) {
  const top = 1.05 * Math.max(largest(values), 0) || 1;
  return { text, ticks: roundTicks(top), place: (value) => value / top };
}

/** For `count` things side by side. Number n reaches from n - 0.5 to n + 0.5. */
function countingAxis(count, title) {
  const ticks = roundTicks(count).filter((tick) => tick > 0 && Number.isInteger(tick));
  return { title, text: String, ticks, place: (value) => (value - 0.5) / count };
}

function logAxis(values, text, title) {
  const low = Math.floor(Math.log10(smallest(values) / 1.2));
  const high = Math.ceil(Math.log10(largest(values) * 1.2));
  const ticks = upTo(high - low).map((power) => 10 ** (low + power));
  return { title, text, ticks, place: (value) => (Math.log10(value) - low) / (high - low) };
}

const FRAME = { width: 620, height: 250, left: 84, right: 604, top: 14, bottom: 214 };

class Plot {
  constructor(figure, across, up) {
    const { width, height, left, right, top, bottom } = FRAME;
    const clamp = (place) => Math.min(Math.max(place, 0), 1);
    this.x = (value) => left + (right - left) * clamp(across.place(value));
    this.y = (value) => bottom - (bottom - top) * clamp(up.place(value));
    this.root = figure.appendChild(svg("svg", { viewBox: `0 0 ${width} ${height}` }));
    for (const tick of up.ticks) {
      this.add("line", { class: "grid", x1: left, x2: right, y1: this.y(tick), y2: this.y(tick) });
      this.label(left - 6, this.y(tick) + 4, "end", up.text(tick));
    }
    for (const tick of across.ticks) this.label(this.x(tick), bottom + 15, "middle", across.text(tick));
    this.label((left + right) / 2, height - 4, "middle", across.title);
  }

  add(tag, attributes, ...children) {
    return this.root.appendChild(svg(tag, attributes, ...children));
  }

  label(x, y, anchor, text) {
    this.add("text", { x, y, "text-anchor": anchor }, text);
  }

  /** Over the things numbered `first` to `last`. It is never too small to see, even among thousands. */
  box(first, last, low, high, style) {
    const [x, y] = [this.x(first - 0.44), this.y(high)];
    const [width, height] = [this.x(last + 0.44) - x, this.y(low) - y].map((length) => Math.max(length, 0.7));
    return this.add("rect", { class: `mark ${style}`, x, y, width, height });
  }

  dot(x, y, radius, style) {
    return this.add("circle", { class: `mark ${style}`, cx: this.x(x), cy: this.y(y), r: radius });
  }

  line(points, style) {
    this.add("polyline", { class: style, points: points.map(([x, y]) => `${this.x(x)},${this.y(y)}`).join(" ") });
  }
}
