// The four plots.

function drawTimes(figure, steps) {
  if (steps.length === 0) return figure.append(note("A call runs no steps."));
  const times = linearAxis(steps.map((step) => step.us), timeText);
  const plot = new Plot(figure, countingAxis(steps.length, "step"), times);
  for (const step of steps.filter(({ runs }) => runs > 0)) {
    withTip(plot.box(step.number, step.number, 0, step.us, step.kind), () => describeStep(step));
    const floor = Math.min(step.floor_us, step.us);
    if (floor > 0) plot.box(step.number, step.number, 0, floor, `${step.kind} floor`);
  }
}

function drawRoofline(figure, steps, { flops_per_s: peaks, bytes_per_s: bandwidth }) {
  const timed = steps.filter((step) => step.flopsRate && step.bytes > 0);
  if (timed.length === 0) return figure.append(note("No step is a convolution, a matrix product or attention."));
  const intensity = (step) => step.flops / step.bytes;
  const roofs = Object.entries(peaks)
    .filter(([kind, peak]) => peak > 0 && bandwidth > 0 && timed.some((step) => step.kind === kind))
    .map(([kind, peak]) => ({ kind, peak, ridge: peak / bandwidth }));
  const across = logAxis([...timed.map(intensity), ...roofs.map((roof) => roof.ridge)], digits, "FLOP per byte");
  const up = logAxis([...timed.map((step) => step.flopsRate), ...roofs.map((roof) => roof.peak)], flopsText);
  const plot = new Plot(figure, across, up);

  const start = Math.max(across.ticks[0], up.ticks[0] / bandwidth);
  for (const { kind, peak, ridge } of roofs)
    plot.line([[start, start * bandwidth], [ridge, peak], [Infinity, peak]], `roof ${kind}`);
  // No step can lie in the top left corner.
  const rates = [`memory ${bandwidthText(bandwidth)}`, ...roofs.map(({ kind, peak }) => `${kind} ${flopsText(peak)}`)];
  rates.forEach((text, line) => plot.label(FRAME.left + 6, FRAME.top + 14 * (line + 1), "start", text));
  // Small dots go on top, where the pointer can reach them.
  for (const step of timed.sort((a, b) => b.us - a.us)) {
    const radius = 2 + 5 * Math.sqrt(step.us / timed[0].us);
    withTip(plot.dot(intensity(step), step.flopsRate, radius, step.kind), () => describeStep(step));
  }
}

function drawMemory(figure, steps) {
  const buffers = steps.flatMap((step) => step.buffers.map((buffer) => ({ ...buffer, step })));
  if (buffers.length === 0) return figure.append(note("No result has a planned place."));
  const ends = buffers.map(({ offset, bytes }) => offset + bytes);
  const plot = new Plot(figure, countingAxis(steps.length, "step"), linearAxis(ends, sizeText));
  for (const { step, offset, bytes, steps: lifetime } of buffers) {
    const last = step.number + lifetime - 1;
    const describe = () => [step.label, `${sizeText(bytes)} at ${sizeText(offset)}`, `steps ${step.number} to ${last}`];
    withTip(plot.box(step.number, last, offset, offset + bytes, `${step.kind} outlined`), describe);
  }
  const unshared = sizeText(sum(buffers.map(({ bytes }) => bytes)));
  figure.querySelector("figcaption").append(` Without sharing, the results would take ${unshared}.`);
}

function drawErrors(figure, layers, method) {
  if (layers.length === 0) return figure.append(note("The model has no float32 layers."));
  const errors = layers.map((layer) => layer.error).filter(Number.isFinite);
  const isMeasured = layers.some((layer) => layer.error !== null);
  const caption = figure.querySelector("figcaption");
  isMeasured ? caption.append(` Measured ${method}.`) : caption.replaceChildren(`No errors were measured: ${method}.`);

  // With no errors to show, bars of one height still show where each precision is.
  const up = isMeasured ? linearAxis(errors, errorText) : { ticks: [], place: (value) => value };
  const plot = new Plot(figure, countingAxis(layers.length, "layer"), up);
  for (const layer of layers) {
    const height = isMeasured ? (layer.error ?? 0) : 0.15;
    withTip(plot.box(layer.number, layer.number, 0, height, `${layer.precision} solid`), () => describeLayer(layer));
  }
}
