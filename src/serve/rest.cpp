#include "serve/rest.h"

#include <absl/strings/numbers.h>
#include <google/protobuf/json/json.h>
#include <re2/re2.h>

#include "serve/json.h"
#include "serve/messages.h"

namespace hotgraph::serve {
namespace {

struct Route {
  ModelSpec spec;
  /// What follows the model, such as ":predict" or "/metadata".
  std::string action;
};

Route route_of(const std::string& path) {
  static const RE2 kPath(R"((?i:/v1/models/)([^/:]+)(?:/versions/(\d+)|/labels/([^/:]+))?(/metadata|:\w+)?)");
  Route route;
  std::optional<std::string> version;
  if (!RE2::FullMatch(path, kPath, &route.spec.name, &version, &route.spec.label, &route.action)) {
    refuse(path.starts_with("/v1/") ? Code::invalid_argument : Code::not_found,
           "there is nothing at {:.200}; a model is at /v1/models/NAME", path);
  }
  if (version) require(absl::SimpleAtoi(*version, &route.spec.version.emplace()), "{} is too high a version", *version);
  return route;
}

std::string to_json(const google::protobuf::Message& message) {
  google::protobuf::json::PrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  std::string json;
  const absl::Status status = google::protobuf::json::MessageToJsonString(message, &json, options);
  if (!status.ok()) refuse(Code::internal, "cannot write JSON: {}", status.message());
  return json;
}

std::string metadata_of(const Version& version) {
  api::RestMetadata metadata;
  *metadata.mutable_model_spec() = spec_of(version);
  (*metadata.mutable_metadata())[kSignatures] = signatures_of(version);
  return to_json(metadata);
}

/// A request that a version has taken.
struct Submission {
  Form form;
  std::future<NamedTensors> outputs;
};

Submission submit(Version& version, std::string body, const Post& post, Claim& claim) {
  JsonRequest request = read_request(std::move(body), std::bind_front(&Version::signature, &version), claim);
  const auto promise = std::make_shared<std::promise<NamedTensors>>();
  Submission submission{request.form, promise->get_future()};
  version.submit({request.signature, std::move(request.inputs), post.is_abandoned,
                  [promise](const NamedTensors& outputs, const std::exception_ptr& error) {
                    error ? promise->set_exception(error) : promise->set_value(outputs);
                  }});
  return submission;
}

/// Sets `model` once it is known to exist.
std::string predict(const Service& service, const Post& post, Claim& claim, std::string& model) {
  const auto [spec, action] = route_of(post.path);
  if (action == ":classify" || action == ":regress") {
    refuse(Code::unimplemented, "{} is not offered; send serialized examples to :predict", action);
  }
  require(action == ":predict", "a POST must be to /v1/models/NAME:predict");
  model = service.catalog.find(spec)->model();
  std::string body = post.read_body();
  // The version is looked up again, so that a slow sender does not keep an old one loaded.
  Submission submission = submit(*service.catalog.find(spec), std::move(body), post, claim);
  std::string answer = write_answer(submission.outputs.get(), submission.form);
  claim.add(answer.size());
  return answer;
}

int http_status_of(Code code) {
  static const std::map<Code, int> kStatuses = {{Code::invalid_argument, 400}, {Code::failed_precondition, 400},
                                                {Code::not_found, 404},        {Code::resource_exhausted, 413},
                                                {Code::cancelled, 499},        {Code::internal, 500},
                                                {Code::unimplemented, 501},    {Code::unavailable, 503}};
  return kStatuses.at(code);
}

}  // namespace

Reply answer_get(const Service& service, const std::string& path) try {
  if (path == "/healthz") return {.body = "ok\n", .content_type = "text/plain"};
  if (path == "/metrics" || path == "/monitoring/prometheus/metrics") {
    return {.body = service.metrics.text(service.allowance.held()), .content_type = "text/plain; version=0.0.4"};
  }
  const auto [spec, action] = route_of(path);
  if (action == "/metadata") return {.body = metadata_of(*service.catalog.find(spec))};
  require(action.empty(), "{} needs a POST", action);
  return {.body = to_json(to_message(service.catalog.statuses(spec)))};
} catch (const std::exception&) {
  return reply_to(Refusal::of(std::current_exception()));
}

Reply answer_post(const Service& service, const Post& request, Claim& claim) {
  const Clock::time_point start = Clock::now();
  std::string model;
  try {
    Reply reply{.body = predict(service, request, claim, model)};
    service.metrics.count_request(model, "rest", Code::ok, start);
    return reply;
  } catch (const std::exception&) {
    const Refusal refusal = Refusal::of(std::current_exception());
    service.metrics.count_request(model, "rest", refusal.code(), start);
    return reply_to(refusal);
  }
}

Reply reply_to(const Refusal& refusal) { return {http_status_of(refusal.code()), write_error(refusal.what())}; }

}  // namespace hotgraph::serve
