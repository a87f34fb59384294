#include "json.h"

#include <cstdio>

namespace hotgraph {

void to_json(Json& json, const TensorSpec& spec) {
  json = {{"name", spec.name},
          {"dtype", name_of(spec.dtype)},
          {"shape", spec.shape.has_rank() ? Json(spec.shape.dims()) : Json()}};
}

void to_json(Json& json, const Signature& signature) {
  json = {{"name", signature.name}, {"inputs", signature.inputs}, {"outputs", signature.outputs}};
}

void to_json(Json& json, const Inspection::OpCount& op) {
  json = {{"op", op.op}, {"count", op.count}, {"supported", op.supported}, {"example_node", op.example_node}};
}

void to_json(Json& json, Precision precision) { json = to_string(precision); }

void to_json(Json& json, const Accuracy::Layer& layer) {
  json = {{"name", layer.name}, {"precision", layer.precision}};
}

/// An infinite bound becomes null.
void to_json(Json& json, const Accuracy& accuracy) {
  json = {{"error", accuracy.error},   {"max_error", accuracy.max_error}, {"method", accuracy.method},
          {"raised", accuracy.raised}, {"compact", accuracy.is_compact},  {"work", Json::object()}};
  for (const auto& [precision, share] : accuracy.work) json["work"][to_string(precision)] = share;
}

void to_json(Json& json, const Scores& scores) {
  json = Json::object();
  if (scores.top1) json = {{"top1", scores.top1}, {"top5", scores.top5}, {"label_offset", scores.label_offset}};
  if (scores.mean_iou) json = {{"mean_iou", scores.mean_iou}, {"pixel_accuracy", scores.pixel_accuracy}};
  for (const auto& [label, iou] : scores.class_iou) json["class_iou"][std::to_string(label)] = iou;
}

void to_json(Json& json, const GraphSize& size) { json = {{"model_nodes", size.model_nodes}, {"ops", size.ops}}; }

void to_json(Json& json, const SlowPath& path) {
  json = {{"reason", path.reason}, {"ops", path.ops}, {"steps", path.steps}, {"example", path.example}};
}

void to_json(Json& json, const Outline& outline) {
  json = {{"kernels", outline.kernels},
          {"buffer_bytes", outline.buffer_bytes},
          {"device_bytes", outline.device_bytes},
          {"slow_paths", outline.slow_paths}};
}

namespace cli {

void to_json(Json& json, const BuildReport::Tuned& tuned) {
  json = {{"signature", tuned.signature}, {"shapes", tuned.shapes}, {"plan", tuned.outline}};
}

void to_json(Json& json, const Latency& latency) {
  json = {{"median", latency.median}, {"p90", latency.p90}, {"p99", latency.p99}, {"samples", latency.samples}};
}

void to_json(Json& json, const BenchReport& report) {
  json = with_setup(report.setup, {{"signature", report.signature},
                                   {"shapes", report.shapes},
                                   {"batch", report.batch},
                                   {"load_s", report.load_s},
                                   {"compute_ms", report.compute},
                                   {"end_to_end_ms", report.end_to_end},
                                   {"items_per_s", report.items_per_s},
                                   {"peak_device_bytes", report.timing.peak_device_bytes},
                                   {"kernels", report.timing.kernels},
                                   {"host_ops", report.timing.host_ops},
                                   {"host_syncs", report.timing.host_syncs}});
}

void to_json(Json& json, const BenchComparison::Row& row) {
  json = row.bench;
  json.update({{"speedup", row.speedup}, {"batch_speedup", row.batch_speedup}});
}

Json with_setup(const Setup& setup, const Json& rest) {
  Json json = {{"device", setup.device}, {"precision", setup.precision}, {"arithmetic", setup.arithmetic}};
  json.update(rest);
  json["accuracy"] = setup.accuracy;
  return json;
}

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

namespace {

void print(const Json& json) { std::puts(text_of(json).c_str()); }

void print(const Setup& setup, const Json& rest) { print(with_setup(setup, rest)); }

}  // namespace

void print_json(const Inspection& report) {
  print({{"format", report.format},
         {"precision", report.precision},
         {"accuracy", report.accuracy},
         {"tag_sets", report.tag_sets},
         {"signatures", report.signatures},
         {"left_out", report.left_out},
         {"ops", report.ops}});
}

void print_json(const RunReport& report) { print(report.setup, {{"path", report.path}, {"outputs", report.outputs}}); }

void print_json(const BuildReport& report) {
  print(report.setup, {{"path", report.path},
                       {"calibration", report.calibration.empty() ? Json() : Json(report.calibration)},
                       {"bytes", report.bytes},
                       {"build_s", report.build_s},
                       {"signatures", report.signatures},
                       {"left_out", report.left_out},
                       {"graph", report.size},
                       {"tuned", report.tuned},
                       {"not_tuned", report.not_tuned}});
}

void print_json(const BenchReport& report) { print(report); }

void print_json(const BenchComparison& report) { print({{"rows", report.rows}}); }

void print_json(const EvalReport& report) {
  const Evaluation& evaluation = report.evaluation;
  Json json = {{"samples", evaluation.samples}, {"batch", evaluation.batch}};
  if (!evaluation.output.empty()) json["output"] = evaluation.output;
  json.update(evaluation.scores);
  if (const auto& comparison = evaluation.comparison) {
    json.update(
        {{"agreement", comparison->agreement}, {"errors", comparison->errors}, {"reference", comparison->scores}});
  }
  if (const auto& verdict = evaluation.verdict) json.update({{"passed", verdict->passed}, {"reason", verdict->reason}});
  json.update(
      {{"items_per_s", evaluation.items_per_s}, {"latency_ms", report.latency}, {"total_s", evaluation.total_s}});
  print(report.setup, json);
}

}  // namespace cli
}  // namespace hotgraph
