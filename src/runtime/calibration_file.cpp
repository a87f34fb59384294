#include "runtime/calibration_file.h"

#include "base/enum.h"
#include "base/error.h"
#include "engine.pb.h"
#include "runtime/engine_file.h"

namespace hotgraph::runtime {

void store(const Accuracy& accuracy, stored::Accuracy& message) {
  if (accuracy.error) message.set_error(*accuracy.error);
  message.set_max_error(accuracy.max_error);
  message.set_method(accuracy.method);
  message.set_is_compact(accuracy.is_compact);
  for (const auto& [name, precision, is_spared] : accuracy.raised) {
    stored::Accuracy::Layer& layer = *message.add_raised();
    layer.set_name(name);
    layer.set_precision(name_of(precision));
    layer.set_is_spared(is_spared);
  }
  for (const auto& [precision, share] : accuracy.work) {
    stored::Accuracy::Work& work = *message.add_work();
    work.set_precision(name_of(precision));
    work.set_share(share);
  }
}

Accuracy restore(const stored::Accuracy& message) {
  Accuracy accuracy{.max_error = message.max_error(), .method = message.method(), .is_compact = message.is_compact()};
  if (message.has_error()) accuracy.error = message.error();
  for (const auto& layer : message.raised())
    accuracy.raised.push_back({layer.name(), enum_named<Precision>(layer.precision()), layer.is_spared()});
  for (const auto& work : message.work()) accuracy.work[enum_named<Precision>(work.precision())] = work.share();
  return accuracy;
}

std::string encode(const Calibration& calibration) {
  stored::Calibration message;
  message.set_weight_norm(calibration.weight_norm);
  for (const auto& [name, range] : calibration.ranges) {
    stored::Calibration::Range& entry = *message.add_ranges();
    entry.set_name(name);
    entry.mutable_limits()->Assign(range.limits.begin(), range.limits.end());
    entry.mutable_means()->Assign(range.means.begin(), range.means.end());
  }
  store(calibration.accuracy, *message.mutable_accuracy());
  return message.SerializeAsString();
}

Calibration decode_calibration(Bytes section) {
  const auto message = parse<stored::Calibration>(section);
  Calibration calibration{.weight_norm = message.weight_norm(), .accuracy = restore(message.accuracy())};
  for (const auto& entry : message.ranges()) {
    calibration.ranges[entry.name()] = {{entry.limits().begin(), entry.limits().end()},
                                        {entry.means().begin(), entry.means().end()}};
  }
  return calibration;
}

void write_calibration_file(const std::filesystem::path& path, const Calibration& calibration) {
  const std::string bytes = encode(calibration);
  write_container(path, std::array{Section::of(kCalibrationSection, false, bytes)});
}

Calibration read_calibration_file(const std::filesystem::path& path) {
  const auto file = MappedFile::open(path);
  return in_context([&] { return "cannot read a calibration from " + path.string(); },
                    [&] {
                      require(has_engine_magic(file->text()), "it is not one that hotgraph has saved");
                      auto sections = read_container(*file, kSections);
                      require(sections.contains(kCalibrationSection), "this engine was not calibrated");
                      return decode_calibration(sections[kCalibrationSection]);
                    });
}

}  // namespace hotgraph::runtime
