// A profile as JSON: by itself, as a timeline, and inside a page that draws it.
#include <cmath>
#include <cstdio>

#include "json.h"
#include "scope.h"

namespace hotgraph {

void to_json(Json& json, const ResultBuffer& buffer) {
  json = {{"offset", buffer.offset}, {"bytes", buffer.bytes}, {"steps", buffer.steps}};
}

void to_json(Json& json, const StepProfile& step) {
  json = {{"name", step.name},         {"layers", step.layers},   {"products", step.products},
          {"ops", step.ops},           {"tactic", step.tactic},   {"slow_reason", step.slow_reason},
          {"inputs", step.inputs},     {"outputs", step.outputs}, {"arithmetic", step.arithmetic},
          {"runs", step.runs},         {"kernels", step.kernels}, {"us", step.us},
          {"floor_us", step.floor_us}, {"flops", step.flops},     {"bytes", step.bytes},
          {"buffers", step.buffers}};
  for (const char* tensors : {"inputs", "outputs"}) {
    for (Json& tensor : json[tensors]) tensor.erase("name");
  }
}

void to_json(Json& json, const Rates& rates) {
  json = {{"flops_per_s", Json::object()}, {"bytes_per_s", rates.bytes_per_s}};
  for (const auto& [precision, rate] : rates.flops_per_s) json["flops_per_s"][to_string(precision)] = rate;
}

/// JSON has no infinity, and would make it the null that means "not measured".
void to_json(Json& json, const LayerErrors::Layer& layer) {
  json = {{"name", layer.name},
          {"precision", layer.precision},
          {"error", layer.error},
          {"infinite", std::isinf(layer.error.value_or(0))},
          {"nested", layer.is_nested}};
}

namespace cli {
namespace {

/// The files of page/, which the build joins.
constexpr std::string_view kPage =
#include "page.inc"
    ;

Json json_of(const ProfileReport& report) {
  Json json = with_setup(report.setup, {{"signature", report.signature},
                                        {"shapes", report.shapes},
                                        {"graph", report.size},
                                        {"plan", report.outline},
                                        {"compute_ms", report.profile.compute_ms},
                                        {"attainable", report.profile.attainable},
                                        {"steps", report.profile.steps}});
  if (report.layers) json.update({{"layers", report.layers->layers}, {"layers_method", report.layers->method}});
  return json;
}

}  // namespace

void print_json(const ProfileReport& report) { std::puts(text_of(json_of(report)).c_str()); }

std::string timeline_of(const ProfileReport& report) {
  Json events = Json::array();
  events.push_back({{"name", "process_name"}, {"ph", "M"}, {"pid", 0}, {"args", {{"name", report.setup.device}}}});
  for (double start = 0; const StepProfile& step : report.profile.steps) {
    if (step.runs == 0) continue;
    events.push_back(
        {{"name", step.name}, {"ph", "X"}, {"pid", 0}, {"tid", 0}, {"ts", start}, {"dur", step.us}, {"args", step}});
    start += step.us;
  }
  return text_of({{"traceEvents", events}}) + '\n';
}

std::string page_of(const ProfileReport& report) {
  constexpr std::string_view kSlot = "{{profile}}";
  Json json = json_of(report);
  json.update({{"model", report.model}, {"scope", common_scope(names_of(report.profile.steps))}});
  // With no "<" in it, no name can end the element that holds the data.
  std::string data;
  for (const char letter : text_of(json, -1)) letter == '<' ? data += "\\u003c" : data += letter;
  return std::string(kPage).replace(kPage.find(kSlot), kSlot.size(), data);
}

}  // namespace cli
}  // namespace hotgraph
