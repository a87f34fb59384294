#include "serve/catalog.h"

#include "serve/storage.h"

namespace hotgraph::serve {
namespace {

using std::chrono_literals::operator""s;

bool is_due(std::chrono::seconds now, std::chrono::seconds period) { return period > 0s && now % period == 0s; }

/// Returns false if it was stopped.
bool sleep_a_second(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, 1s, [&] { return stop.stop_requested(); });
}

/// Throws unless each model keeps its folder, as Serving demands too, or is new and has versions.
void check_change(std::span<const ModelConfig> before, std::span<const ModelConfig> after) {
  for (const ModelConfig& config : after) {
    const auto known = std::ranges::find(before, config.name, &ModelConfig::name);
    if (known == before.end()) {
      find_versions(config.base_path);
    } else {
      require(known->base_path == config.base_path, "the base_path of '{}' cannot change while it is served",
              config.name);
    }
  }
}

}  // namespace

Catalog::Catalog(const ServeOptions& options, Metrics& metrics, const std::stop_token& stop)
    : options_(options), metrics_(metrics), configs_(read_configs(options)) {
  const std::set<std::string> problems = update(stop);
  require(problems.empty(), "{}", fmt::join(problems, "\n"));
  watcher_ = std::jthread([this](const std::stop_token& closing) { watch(closing); });
}

std::shared_ptr<Version> Catalog::find(const ModelSpec& spec) const {
  const std::shared_ptr<Model> model = model_named(spec.name);
  if (auto version = model ? model->find(spec) : nullptr) return version;
  // Clients match these words of Serving's to tell a missing model from a server that is down.
  refuse(Code::not_found, "Servable not found for request: {}",
         spec.version ? fmt::format("Specific({}, {})", spec.name, *spec.version)
         : spec.label ? fmt::format("Label({}, {})", spec.name, *spec.label)
                      : fmt::format("Latest({})", spec.name));
}

ByVersion<VersionStatus> Catalog::statuses(const ModelSpec& spec) const {
  const std::shared_ptr<Model> model = model_named(spec.name);
  ByVersion<VersionStatus> found = model ? model->statuses(spec) : ByVersion<VersionStatus>();
  if (!found.empty()) return found;
  refuse(Code::not_found, "Could not find {} of model {}",
         spec.version ? fmt::format("version {}", *spec.version) : "any versions", spec.name);
}

std::shared_ptr<Model> Catalog::model_named(const std::string& name) const {
  if (name.empty()) refuse(Code::invalid_argument, "the request names no model");
  const std::scoped_lock lock(mutex_);
  const auto found = models_.find(name);
  return found == models_.end() ? nullptr : found->second;
}

void Catalog::relist() {
  // It ends up with the old list, and outlives the lock, as a model that goes waits for its requests.
  Models models;
  for (const ModelConfig& config : configs_) {
    const std::shared_ptr<Model> known = model_named(config.name);
    models[config.name] = known ? known : std::make_shared<Model>(options_, metrics_);
  }
  const std::scoped_lock lock(mutex_);
  models_.swap(models);
}

std::set<std::string> Catalog::update(const std::stop_token& stop) {
  relist();
  std::set<std::string> problems;
  for (const ModelConfig& config : configs_) {
    const std::optional<std::string> problem = model_named(config.name)->update(config, stop);
    if (problem) problems.insert(fmt::format("cannot load {}: {}", config.name, *problem));
  }
  return problems;
}

void Catalog::watch(const std::stop_token& stop) {
  std::set<std::string> reported;
  std::string config_problem;
  for (auto now = 1s; sleep_a_second(stop); ++now) {
    const bool rereads = is_due(now, options_.config_poll);
    if (!rereads && !is_due(now, options_.version_poll)) continue;
    try {
      if (rereads) {
        std::vector<ModelConfig> configs = read_configs(options_);
        check_change(configs_, configs);
        configs_ = std::move(configs);
        config_problem.clear();
      }
    } catch (const std::exception& error) {
      config_problem = fmt::format("keeping the models as they are: {}", error.what());
    }
    std::set<std::string> problems = update(stop);
    if (!config_problem.empty()) problems.insert(config_problem);
    for (const std::string& problem : problems) {
      if (!reported.contains(problem)) options_.log(problem);
    }
    reported = std::move(problems);
  }
}

}  // namespace hotgraph::serve
