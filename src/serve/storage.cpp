#include "serve/storage.h"

#include <charconv>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "base/error.h"

namespace hotgraph::serve {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  require(!error, "cannot read {}: {}", folder.string(), error.message());
  return {begin(entries), end(entries)};
}

std::optional<int64_t> number_of(const std::string& name) {
  int64_t number = -1;
  const char* end = name.data() + name.size();
  return std::from_chars(name.data(), end, number).ptr == end && number >= 0 ? std::optional(number) : std::nullopt;
}

/// Nothing if the folder holds no model.
std::optional<fs::path> find_model(const fs::path& folder) {
  std::map<fs::path, std::vector<fs::path>> by_extension;
  for (const fs::path& entry : entries_of(folder)) by_extension[entry.extension()].push_back(entry);
  const auto only = [&](const char* extension) {
    require(by_extension[extension].size() == 1, "{} has several {} files", folder.string(), extension);
    return by_extension[extension].front();
  };
  if (by_extension.contains(".hotgraph")) return only(".hotgraph");
  for (const char* mark : {"saved_model.pb", "saved_model.pbtxt", "checkpoint"}) {
    if (exists(folder / mark)) return folder;
  }
  for (const char* extension : {".pb", ".pbtxt"}) {
    if (by_extension.contains(extension)) return only(extension);
  }
  return std::nullopt;
}

}  // namespace

std::map<int64_t, fs::path, std::greater<>> find_versions(const fs::path& base) {
  if (is_regular_file(base)) return {{1, base}};
  std::map<int64_t, fs::path, std::greater<>> versions;
  for (const fs::path& entry : entries_of(base)) {
    if (const auto number = number_of(entry.filename()); number && is_directory(entry)) versions[*number] = entry;
  }
  if (!versions.empty()) return versions;
  require(find_model(base).has_value(), "{} holds no model, and no numbered folder of a version", base.string());
  return {{1, base}};
}

fs::path model_in(const fs::path& version) {
  if (!is_directory(version)) return version;
  const std::optional<fs::path> model = find_model(version);
  require(model.has_value(), "{} holds no SavedModel, frozen graph or engine file", version.string());
  return *model;
}

std::string fingerprint_of(const fs::path& version) {
  std::error_code ignored;
  std::set<fs::path> files = {version};
  using Walk = fs::recursive_directory_iterator;
  for (Walk walk(version, ignored); walk != Walk(); walk.increment(ignored)) files.insert(*walk);
  std::string fingerprint;
  for (const fs::path& file : files) {
    if (!is_regular_file(file, ignored)) continue;
    const auto written = last_write_time(file, ignored).time_since_epoch().count();
    fingerprint += fmt::format("{} {} {}\n", file.string(), file_size(file, ignored), written);
  }
  return fingerprint;
}

std::string read_text(const fs::path& file) {
  const std::ifstream stream(file);
  require(stream.is_open(), "cannot read {}: {}", file.string(), std::strerror(errno));
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

}  // namespace hotgraph::serve
