// From the profile, as `hotgraph profile --json` prints it, to the page.

const profile = JSON.parse(byId("profile").textContent);
const withoutScope = (name) => (name.startsWith(profile.scope) ? name.slice(profile.scope.length) : name);

const layers = profile.layers.map((layer, index) => ({
  ...layer,
  number: index + 1,
  label: withoutScope(layer.name),
  error: layer.infinite ? Infinity : layer.error,
}));

// Several layers have one name if the model calls a function twice.
const errorByName = new Map();
for (const { name, error } of layers) {
  if (error !== null) errorByName.set(name, Math.max(error, errorByName.get(name) ?? 0));
}

function kindOf(step) {
  if (step.tactic === "host") return "host";
  return step.flops > 0 ? step.arithmetic : "other";
}

const totalUs = sum(profile.steps.map((step) => step.us));
const steps = profile.steps.map((step, index) => {
  const perSecond = (amount) => (amount > 0 && step.us > 0 ? (1e6 * amount) / step.us : null);
  const errors = step.products.filter((name) => errorByName.has(name)).map((name) => errorByName.get(name));
  return {
    ...step,
    number: index + 1,
    label: withoutScope(step.name),
    kind: kindOf(step),
    share: totalUs > 0 ? step.us / totalUs : 0,
    flopsRate: perSecond(step.flops),
    bytesRate: perSecond(step.bytes),
    error: errors.length > 0 ? largest(errors) : null,
  };
});

function drawHeader({ model, device, precision, arithmetic, shapes, graph, plan, accuracy }) {
  document.title = `${model}: hotgraph profile`;
  byId("model").append(model);
  const inputs = listText(Object.entries(shapes).map(([name, shape]) => `${name} [${shape.join(", ")}]`));
  const wider = arithmetic === precision ? "" : ` (computed in ${arithmetic}, as the device lacks it)`;
  byId("setup").append(`${precision}${wider} on ${device}, with ${inputs || "no inputs"}`);

  const work = Object.entries(accuracy.work).reverse().map(([kind, share]) => `${percent(share)} ${kind}`);
  const bound = accuracy.max_error === null ? "" : ` (bound ${accuracy.max_error})`;
  const facts = [
    ["one call", timeText(1000 * profile.compute_ms)],
    ["nodes in", graph.model_nodes],
    ["kernels launched", sum(steps.map((step) => step.kernels))],
    ["memory", sizeText(plan.device_bytes)],
    ["buffers in it", sizeText(plan.buffer_bytes)],
    ["work", work.join(", ") || null],
    [`error${bound}`, accuracy.error === null ? null : errorText(accuracy.error)],
  ];
  for (const [name, value] of facts.filter(([, value]) => value !== null))
    byId("facts").append(html("div", {}, html("dt", {}, name), html("dd", {}, value)));

  for (const { reason, ops, steps: count, example } of plan.slow_paths) {
    const where = count > 0 ? `: ${countText(count, "op")} (${listText(ops)}), such as ${withoutScope(example)}` : "";
    byId("slow-paths").append(html("li", { class: "host" }, html("b", {}, "Slow path: "), reason + where));
  }
}

function drawLegend() {
  const names = { other: "no products", host: "outside the device's programs" };
  const kinds = new Set([...steps.map((step) => step.kind), ...layers.map((layer) => layer.precision)]);
  for (const kind of [...kinds].sort()) byId("legend").append(keyOf(kind, names[kind]));
}

drawHeader(profile);
drawLegend();
drawTimes(byId("time"), steps);
drawRoofline(byId("roofline"), steps, profile.attainable);
drawMemory(byId("memory"), steps);
drawErrors(byId("error"), layers, profile.layers_method);

drawTable(byId("steps"), steps.filter((step) => step.runs > 0), {
  columns: [
    numberColumn("step", (step) => step.number),
    textColumn("layer", (step) => step.label),
    textColumn("ops", (step) => listText(step.ops, " ")),
    textColumn("tactic", (step) => step.tactic),
    keyColumn("computed in", (step) => (step.kind === "other" ? null : step.kind)),
    numberColumn("time", (step) => step.us, timeText),
    numberColumn("share", (step) => step.share, percent),
    numberColumn("floor", (step) => step.floor_us || null, timeText),
    numberColumn("arithmetic", (step) => step.flopsRate, flopsText),
    numberColumn("memory", (step) => step.bytesRate, bandwidthText),
    numberColumn("runs", (step) => step.runs),
    numberColumn("error", (step) => step.error, errorText),
  ],
  words: (step) => [step.name, ...step.layers, ...step.products, ...step.ops, step.tactic, step.kind].join(" "),
  describe: describeStep,
  order: "time",
  descending: true,
});

const raised = new Set(profile.accuracy.raised.map((layer) => layer.name));
function remarkOn(layer) {
  const remarks = [raised.has(layer.name) && "raised to meet the bound", layer.nested && "in a loop or a branch"];
  return remarks.filter(Boolean).join(", ");
}

drawTable(byId("layers"), layers, {
  columns: [
    numberColumn("number", (layer) => layer.number),
    textColumn("layer", (layer) => layer.label),
    keyColumn("precision", (layer) => layer.precision),
    numberColumn("error", (layer) => layer.error, errorText),
    textColumn("remark", remarkOn),
  ],
  words: (layer) => `${layer.name} ${layer.precision} ${remarkOn(layer)}`,
  describe: describeLayer,
  order: "number",
  descending: false,
});
