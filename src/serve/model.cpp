#include "serve/model.h"

#include <malloc.h>

#include "serve/storage.h"

namespace hotgraph::serve {
namespace {

using State = VersionStatus::State;

/// A server may see a new version every few minutes for years.
constexpr size_t kEndedVersionsKept = 16;

}  // namespace

std::optional<std::string> Model::update(const ModelConfig& config, const std::stop_token& stop) {
  ByVersion<std::filesystem::path> found;
  try {
    found = find_versions(config.base_path);
  } catch (const std::exception& error) {
    return error.what();
  }
  std::set<int64_t> wanted;
  std::optional<std::string> failure;
  for (const auto& [number, path] : found) {
    if (wanted.size() == config.most_versions || stop.stop_requested()) break;
    if (!config.specific.empty() && !config.specific.contains(number)) continue;
    const VersionStatus status = load(config.name, number, path, stop);
    if (status.state == State::available) wanted.insert(number);
    if (!failure && !status.error.empty()) failure = status.error;
  }
  if (stop.stop_requested()) return std::nullopt;
  if (wanted.empty()) {
    return failure.value_or(fmt::format("{} has none of the versions {}", config.base_path.string(), config.specific));
  }
  relabel(config.labels, wanted);
  keep_only(wanted, config.name);
  for (const int64_t number : config.specific) {
    if (!found.contains(number)) return fmt::format("{} has no version {}", config.base_path.string(), number);
  }
  return std::nullopt;
}

VersionStatus Model::load(const std::string& name, int64_t number, const std::filesystem::path& path,
                          const std::stop_token& stop) {
  const auto known = slots_.find(number);
  if (known != slots_.end() && known->second.version) return known->second.status;
  Slot slot{.fingerprint = fingerprint_of(path)};
  if (known != slots_.end() && !known->second.status.error.empty() && known->second.fingerprint == slot.fingerprint) {
    return known->second.status;
  }
  set(number, slot);
  options_.log(fmt::format("loading version {} of {} from {}", number, name, path.string()));
  try {
    std::vector<Replica> replicas = load_replicas(model_in(path), options_, stop);
    require(fingerprint_of(path) == slot.fingerprint, "{} changed while it was being loaded", path.string());
    slot.version = std::make_shared<Version>(name, number, std::move(replicas), options_, metrics_);
    slot.status = {State::available};
    options_.log(fmt::format("serving version {} of {} {}", number, name, slot.version->description()));
  } catch (const std::exception& error) {
    slot.status = {State::ended, presentable(error.what())};
    options_.log(fmt::format("version {} of {} is broken: {}", number, name, error.what()));
  }
  metrics_.count_load(name, slot.version != nullptr);
  set(number, slot);
  return slot.status;
}

void Model::relabel(std::map<std::string, int64_t> labels, std::set<int64_t>& wanted) {
  const int64_t highest = *wanted.rbegin();
  for (auto& [label, number] : labels) {
    if (wanted.contains(number) || !labels_.contains(label) || !find({.label = label})) continue;
    number = labels_.at(label);
    wanted.insert(number);
  }
  const std::scoped_lock lock(mutex_);
  labels_ = std::move(labels);
  highest_ = highest;
}

void Model::keep_only(const std::set<int64_t>& wanted, const std::string& name) {
  std::vector<std::shared_ptr<Version>> retired;
  {
    const std::scoped_lock lock(mutex_);
    size_t ended = 0;
    for (auto& [number, slot] : slots_) {
      if (!slot.version || wanted.contains(number)) continue;
      retired.push_back(std::move(slot.version));
      slot.status = {State::ended};
    }
    // A failure that is forgotten while it is still wanted would be tried again at every poll.
    std::erase_if(slots_, [&](const auto& entry) {
      const VersionStatus& status = entry.second.status;
      return status.state == State::ended && status.error.empty() && ++ended > kEndedVersionsKept;
    });
  }
  std::erase_if(unloading_,
                [](const auto& each) { return each.wait_for(Clock::duration()) == std::future_status::ready; });
  for (std::shared_ptr<Version>& version : retired) {
    unloading_.push_back(std::async(std::launch::async, [this, name, version = std::move(version)]() mutable {
      const int64_t number = version->number();
      version.reset();
      // Its weights came from several threads' heaps, which would otherwise keep the pages.
      malloc_trim(0);
      options_.log(fmt::format("unloaded version {} of {}", number, name));
    }));
  }
}

void Model::set(int64_t number, Slot slot) {
  const std::scoped_lock lock(mutex_);
  slots_[number] = std::move(slot);
}

std::shared_ptr<Version> Model::find(const ModelSpec& spec) const {
  const std::scoped_lock lock(mutex_);
  const auto found = slots_.find(number_in(spec).value_or(highest_));
  return found == slots_.end() ? nullptr : found->second.version;
}

ByVersion<VersionStatus> Model::statuses(const ModelSpec& spec) const {
  const std::scoped_lock lock(mutex_);
  const std::optional<int64_t> wanted = number_in(spec);
  ByVersion<VersionStatus> statuses;
  for (const auto& [number, slot] : slots_) {
    if (wanted.value_or(number) == number) statuses[number] = slot.status;
  }
  return statuses;
}

std::optional<int64_t> Model::number_in(const ModelSpec& spec) const {
  if (!spec.label) return spec.version;
  const auto found = labels_.find(*spec.label);
  if (found == labels_.end()) refuse(Code::invalid_argument, "{} has no version label '{}'", spec.name, *spec.label);
  return found->second;
}

}  // namespace hotgraph::serve
