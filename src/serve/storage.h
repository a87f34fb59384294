// Where a model's versions lie on disk.
#pragma once

#include <filesystem>
#include <map>

namespace hotgraph::serve {

/// The numbered folders in `base`, the highest first. If it is a model itself, that is version 1.
/// Throws if it cannot be read or has none.
std::map<int64_t, std::filesystem::path, std::greater<>> find_versions(const std::filesystem::path& base);

/// What to compile of a version: its engine file, or else its SavedModel, frozen graph or checkpoint.
std::filesystem::path model_in(const std::filesystem::path& version);

/// The names, sizes and times of a version's files. It changes while they are being copied.
std::string fingerprint_of(const std::filesystem::path& version);

/// Throws an error that names the file.
std::string read_text(const std::filesystem::path& file);

}  // namespace hotgraph::serve
