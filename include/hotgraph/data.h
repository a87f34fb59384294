// Samples from files: images, NumPy's arrays or TFRecords.
#pragma once

#include "hotgraph/accuracy.h"

namespace hotgraph {

/// How a photo is scaled, cropped and normalized. docs/data-sets.md has each recipe.
enum class Preprocessing : uint8_t { vgg, caffe, inception, torch, plain };

constexpr std::string_view enumerators(Preprocessing /*tag*/) { return "vgg, caffe, inception, torch, plain"; }

/// The recipe of that name. Throws if there is none.
Preprocessing preprocessing_named(std::string_view name);

struct DataOptions {
  /// A file, a folder, or a pattern such as `records/validation-*`.
  std::filesystem::path path;

  /// Images for a float input need this, `mean` or `scale`, as a model does not say what range it expects.
  std::optional<Preprocessing> preprocess;
  /// A pixel in [0, 255] becomes `(pixel - mean) * scale`. Each has one value or one for each channel, and replaces
  /// the recipe's.
  std::vector<double> mean;
  std::vector<double> scale;
  /// The size of images, where the signature leaves it open.
  NamedShapes shapes;

  /// The features of a record. Those left empty are looked for under their usual names.
  std::string image_key;
  std::string label_key;  ///< It also names the labels in a .npz file.
  std::string shape_key;

  /// By default the signature's. Where that is open it is 1, but each .npz file of a folder is a batch.
  std::optional<int64_t> batch;
  /// The most samples to take: evenly spread over a folder of images, and otherwise the first.
  std::optional<int64_t> limit;
  /// That decode images; 0 is every CPU that the process is allowed.
  int threads = 0;
};

/// Finds the files now, and throws if there are none. Each pass reads them in order, a little ahead of its caller.
/// Where the signature fixes the batch size, a short last batch is filled by repeating its samples.
Samples read_samples(const DataOptions& options);

/// The batch that read_samples() would make of image files with these contents. `options.path` is not used.
NamedTensors image_inputs(std::span<const std::string_view> files, const Signature& signature,
                          const DataOptions& options);

/// The files that samples would be read from, in order. Throws if there are none.
std::vector<std::filesystem::path> sample_files(const std::filesystem::path& path);

}  // namespace hotgraph
