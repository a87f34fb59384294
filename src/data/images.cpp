#include "base/error.h"
#include "base/file.h"
#include "data/preprocessor.h"
#include "data/sources.h"
#include "formats/image.h"

namespace hotgraph {
namespace data {
namespace {

namespace fs = std::filesystem;

fs::path class_folder_of(const fs::path& image, const Files& files) {
  const fs::path inside = image.lexically_relative(files.folder).parent_path();
  return files.folder.empty() || inside.empty() ? fs::path() : *inside.begin();
}

/// In the order of their names, which is how Keras and torchvision number them. None unless every image is in one.
std::vector<fs::path> class_folders(const Files& files) {
  std::vector<fs::path> folders;
  for (const fs::path& image : files.paths) {
    const fs::path folder = class_folder_of(image, files);
    if (folder.empty()) return {};
    if (folders.empty() || folders.back() != folder) folders.push_back(folder);
  }
  return folders;
}

Batch read_image(const Preprocessor& preprocessor, const Sample& sample) {
  const auto file = MappedFile::open(sample.origin);
  // A mask lines up with the pixels as they are stored.
  const bool has_mask = sample.label && sample.label->rank() == 2;
  return in_context([&] { return sample.origin; },
                    [&] {
                      return preprocessor.from_file(file->text(), sample,
                                                    has_mask ? 1 : formats::exif_orientation(file->text()));
                    });
}

}  // namespace

Source image_source(Request& request) {
  const int64_t total = std::ssize(request.files.paths);
  const int64_t count = std::min(total, request.limit());
  if (request.labels) request.labels->check_count(total);
  const auto folders = request.wants_labels && !request.labels ? class_folders(request.files) : std::vector<fs::path>();
  const auto preprocessor = std::make_shared<const Preprocessor>(request.signature, request.options);

  const auto jobs = [=, &request, taken = int64_t{0}]() mutable -> Job {
    if (taken == count) return {};
    const int64_t index = taken++ * total / count;
    const fs::path& image = request.files.paths[index];
    Sample sample{image.string()};
    if (request.labels) {
      sample.label = request.labels->label_of(index, image);
    } else if (!folders.empty()) {
      const auto folder = std::ranges::lower_bound(folders, class_folder_of(image, request.files));
      sample.label = Tensor::scalar<int64_t>(folder - folders.begin());
    }
    return [=] { return read_image(*preprocessor, sample); };
  };
  return {jobs, count, std::ssize(folders)};
}

}  // namespace data

NamedTensors image_inputs(std::span<const std::string_view> files, const Signature& signature,
                          const DataOptions& options) {
  require(!files.empty(), "there are no images");
  const data::Preprocessor preprocessor(signature, options);
  std::vector<data::Batch> parts;
  for (const std::string_view file : files) {
    const auto decode = [&] { return preprocessor.from_file(file, {}, formats::exif_orientation(file)); };
    parts.push_back(in_context([&] { return fmt::format("image {} of the batch", parts.size()); }, decode));
    require(parts.size() == 1 || parts.back().is_like(parts.front()),
            "the model takes these images only one at a time, as it has no batch axis or their sizes differ");
  }
  return data::stack(parts, data::fixed_batch(signature).value_or(0)).inputs();
}

}  // namespace hotgraph
