#pragma once

#include "serve/model.h"

namespace hotgraph::serve {

/// All the models, and a thread that keeps them in step with their folders and the config file.
class Catalog {
 public:
  /// Returns once every model serves, or `stop` is set. Throws if one has no version that loads.
  Catalog(const ServeOptions& options, Metrics& metrics, const std::stop_token& stop);

  /// These throw a Refusal if there is none.
  std::shared_ptr<Version> find(const ModelSpec& spec) const;
  ByVersion<VersionStatus> statuses(const ModelSpec& spec) const;

 private:
  using Models = std::map<std::string, std::shared_ptr<Model>>;

  /// Null if there is none.
  std::shared_ptr<Model> model_named(const std::string& name) const;
  /// Adds and drops models to match the configs.
  void relist();
  /// Returns a line for each model that lacks versions that it wants.
  std::set<std::string> update(const std::stop_token& stop);
  void watch(const std::stop_token& stop);

  const ServeOptions& options_;
  Metrics& metrics_;
  std::vector<ModelConfig> configs_;
  mutable std::mutex mutex_;
  Models models_;
  std::jthread watcher_;
};

}  // namespace hotgraph::serve
