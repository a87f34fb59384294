#include "outputs.h"

#include <cstring>
#include <fstream>
#include <list>
#include <set>

#include <fmt/format.h>
#include <unistd.h>

namespace hotgraph::cli {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

bool is_part_of_model(const fs::path& file, const fs::path& model) {
  static const std::set<fs::path> kSavedModelParts = {"saved_model.pb",    "saved_model.pbtxt", "fingerprint.pb",
                                                      "keras_metadata.pb", "variables",         "assets"};
  const std::string extension = file.extension().string();
  const bool is_of_checkpoint = extension == ".meta" || extension == ".index" || extension.starts_with(".data-");
  if (is_same_file(file, model) || (is_of_checkpoint && exists(file))) return true;
  const fs::path folder =
      model.stem() == "saved_model" && is_regular_file(model) ? absolute(model).parent_path() : model;
  if (!is_directory(folder) || !exists(file)) return false;
  const fs::path located = canonical(absolute(file).parent_path()) / file.filename();
  return kSavedModelParts.contains(*located.lexically_relative(canonical(folder)).begin());
}

/// A folder of samples may hold other files too, such as the engine of an earlier build.
bool is_among_samples(const fs::path& file, const fs::path& data) {
  if (data.empty() || !exists(file)) return false;
  return std::ranges::any_of(sample_files(data), [&](const fs::path& sample) { return is_same_file(file, sample); });
}

void check_output(const fs::path& file, const Arguments& arguments) {
  const auto refuse = [&](std::string_view what) {
    throw Error(fmt::format("writing {} would overwrite the {}; choose another name", file.string(), what));
  };
  check_writable(file);
  if (is_part_of_model(file, arguments.model)) refuse("model");
  if (!arguments.eval.reference.empty() && is_part_of_model(file, arguments.eval.reference)) refuse("reference");
  if (is_same_file(file, arguments.inputs)) refuse("inputs");
  if (is_same_file(file, arguments.options.accuracy.calibration)) refuse("calibration");
  if (is_among_samples(file, arguments.calibration_data)) refuse("samples");
}

void expect_apart(const fs::path& a, const fs::path& b, std::string_view roles) {
  if (weakly_canonical(absolute(a)) == weakly_canonical(absolute(b)))
    throw Error(fmt::format("{} cannot be both {}; choose another name", a.string(), roles));
}

/// A file beside its final place. It is removed unless it is published.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : target_(target), path_(fmt::format("{}.{}.part", target.string(), getpid())) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { std::remove(path_.c_str()); }

  const fs::path& path() const { return path_; }
  void publish() const { rename(path_, target_); }

 private:
  fs::path target_;
  fs::path path_;
};

}  // namespace

void check_outputs(const Arguments& arguments) {
  check_output(arguments.output, arguments);
  const fs::path& calibration = arguments.saved_calibration;
  if (calibration.empty()) return;
  if (arguments.options.precision.value_or(Precision::int8) != Precision::int8) {
    throw Error("only INT8 has a calibration to save; pass --precision int8, or leave out --save-calibration");
  }
  check_output(calibration, arguments);
  expect_apart(calibration, arguments.output, "the engine and its calibration");
}

void check_profile_outputs(const Arguments& arguments) {
  const fs::path& timeline = arguments.output;
  const fs::path& report = arguments.report;
  if (!timeline.empty()) check_output(timeline, arguments);
  if (!report.empty()) check_output(report, arguments);
  if (!timeline.empty() && !report.empty()) expect_apart(report, timeline, "the report and the timeline");
}

void write_texts(const Texts& files) {
  std::list<Draft> drafts;
  for (const auto& [path, text] : files) {
    std::ofstream file(drafts.emplace_back(path).path());
    if (!(file << text).flush()) throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
  for (const Draft& draft : drafts) draft.publish();
}

void save_outputs(const Engine& engine, const Arguments& arguments) {
  if (arguments.saved_calibration.empty()) return engine.save(arguments.output);
  const Draft calibration(arguments.saved_calibration);
  engine.save_calibration(calibration.path());
  engine.save(arguments.output);
  calibration.publish();
}

}  // namespace hotgraph::cli
