#include "serve/config.h"

#include <config.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include "serve/refusal.h"
#include "serve/storage.h"

namespace hotgraph::serve {
namespace {

struct FirstError : google::protobuf::io::ErrorCollector {
  void RecordError(int line, int /*column*/, absl::string_view message) override {
    if (text.empty()) text = fmt::format("line {}: {}", line + 1, message);
  }

  std::string text;
};

void check_name(const std::string& name) {
  require(!name.empty() && is_utf8(name) && name.find_first_of("/:") == std::string::npos,
          "'{}' cannot be a model's name, which is some UTF-8 with no '/' or ':'", name);
}

ModelConfig config_of(const config::Model& model) {
  check_name(model.name());
  require(!model.base_path().empty(), "model '{}' has no base_path", model.name());
  require(model.model_platform().empty() || model.model_platform() == "tensorflow",
          "model '{}' is for the platform '{}', and only 'tensorflow' is served", model.name(), model.model_platform());
  const config::VersionPolicy& policy = model.model_version_policy();
  const auto& specific = policy.specific().versions();
  require(!policy.has_specific() || !specific.empty(), "model '{}' names no specific version", model.name());
  const bool takes_all = policy.has_all() || policy.has_specific();
  return {.name = model.name(),
          .base_path = model.base_path(),
          .most_versions = takes_all ? SIZE_MAX : std::max<size_t>(1, policy.latest().num_versions()),
          .specific = {specific.begin(), specific.end()},
          .labels = {model.version_labels().begin(), model.version_labels().end()}};
}

std::vector<ModelConfig> parse_configs(const std::string& text) {
  config::Server server;
  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  if (!parser.ParseFromString(text, &server)) throw Error(error.text);
  std::vector<ModelConfig> configs;
  for (const config::Model& model : server.model_config_list().config()) {
    require(std::ranges::count(configs, model.name(), &ModelConfig::name) == 0, "model '{}' is listed twice",
            model.name());
    configs.push_back(config_of(model));
  }
  // A file that is being rewritten is empty for a moment, which must not unload every model.
  require(!configs.empty(), "it lists no model");
  return configs;
}

}  // namespace

std::vector<ModelConfig> read_configs(const ServeOptions& options) {
  if (options.config_file.empty()) {
    check_name(options.model_name);
    return {{options.model_name, options.model_path}};
  }
  const std::string text = read_text(options.config_file);
  return in_context([&] { return options.config_file.string(); }, [&] { return parse_configs(text); });
}

}  // namespace hotgraph::serve
