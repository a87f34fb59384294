// Numbers and steps as text.

const digits = (value) => String(Number(value.toPrecision(3)));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const countText = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** `units` rise by factors of 1000. */
function scaled(value, units) {
  const power = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 0), units.length - 1);
  return `${digits(value / 1000 ** power)} ${units[power]}`;
}

const timeText = (us) => scaled(us, ["\u00b5s", "ms", "s"]);
const sizeText = (bytes) => scaled(bytes, ["B", "kB", "MB", "GB", "TB"]);
const flopsText = (rate) => scaled(rate / 1e6, ["MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s"]);
const bandwidthText = (rate) => `${sizeText(rate)}/s`;

function errorText(error) {
  if (error === Infinity) return "not finite";
  return error === 0 || error >= 0.001 ? digits(error) : error.toExponential(1);
}

function listText(words, separator = ", ", most = 6) {
  return words.slice(0, most).join(separator) + (words.length > most ? ` +${words.length - most}` : "");
}

const tensorsText = (tensors) => listText(tensors.map(({ dtype, shape }) => `${dtype}[${shape}]`), " ");

function describeStep(step) {
  return [
    step.label,
    listText(step.ops, " ", 12),
    `${timeText(step.us)}, ${percent(step.share)} of the time${step.runs > 1 ? `, in ${step.runs} runs` : ""}`,
    step.floor_us > 0 && `floor ${timeText(step.floor_us)}`,
    step.flopsRate && `${flopsText(step.flopsRate)} in ${step.arithmetic}`,
    step.outputs.length > 0 && `${tensorsText(step.inputs)} \u2192 ${tensorsText(step.outputs)}`,
    step.slow_reason && `slow path: ${step.slow_reason}`,
  ];
}

function describeLayer(layer) {
  const where = layer.nested ? ", at the end of its loop or branch" : "";
  return [layer.label, layer.precision, layer.error !== null && `error ${errorText(layer.error)}${where}`];
}
