#pragma once

#include <future>

#include "serve/config.h"
#include "serve/version.h"

namespace hotgraph::serve {

/// What a request names. With no version and no label, it means the highest version that serves.
struct ModelSpec {
  std::string name;
  std::optional<int64_t> version;
  std::optional<std::string> label;
};

struct VersionStatus {
  enum class State : uint8_t { loading, available, ended };

  State state = State::loading;
  /// Why it did not load.
  std::string error;
};

/// The highest first.
template <class T>
using ByVersion = std::map<int64_t, T, std::greater<>>;

/// The versions of one model. One thread updates them, while any others look them up.
class Model {
 public:
  Model(const ServeOptions& options, Metrics& metrics) : options_(options), metrics_(metrics) {}

  /// Loads the versions that the config wants, and only then unloads the others. It keeps those if none loads.
  /// Returns why that was, or which version is missing, or nothing.
  std::optional<std::string> update(const ModelConfig& config, const std::stop_token& stop);

  /// Null if no such version serves.
  std::shared_ptr<Version> find(const ModelSpec& spec) const;
  /// Of the version that is named, or else of all.
  ByVersion<VersionStatus> statuses(const ModelSpec& spec) const;

 private:
  struct Slot {
    VersionStatus status;
    std::shared_ptr<Version> version;
    std::string fingerprint;  ///< Of the files that it was loaded from, or that failed.
  };

  /// Returns the version's status. One that failed is tried again only once its files have changed.
  VersionStatus load(const std::string& name, int64_t number, const std::filesystem::path& path,
                     const std::stop_token& stop);
  /// A label does not move to a version that is not `wanted`. It stays, and its version is added to those.
  void relabel(std::map<std::string, int64_t> labels, std::set<int64_t>& wanted);
  void keep_only(const std::set<int64_t>& wanted, const std::string& name);
  void set(int64_t number, Slot slot);
  std::optional<int64_t> number_in(const ModelSpec& spec) const;

  const ServeOptions& options_;
  Metrics& metrics_;
  mutable std::mutex mutex_;  ///< The updating thread reads without it.
  ByVersion<Slot> slots_;
  std::map<std::string, int64_t> labels_;
  /// Of the versions that the config wants. A higher one may still serve for its label's sake.
  int64_t highest_ = -1;
  /// A version that goes waits for its requests, which must not hold up other updates.
  std::vector<std::future<void>> unloading_;
};

}  // namespace hotgraph::serve
