// The module hotgraph._core: the C++ API as it is. The package's Python files make it pleasant.
#include "hotgraph/engine.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "hotgraph/data.h"
#include "hotgraph/inspect.h"
#include "tensor.h"

namespace hotgraph::python {
namespace {

namespace nb = nanobind;
using Names = std::vector<std::string>;
using Path = std::filesystem::path;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

nb::list specs_of(const std::vector<TensorSpec>& specs) {
  nb::list list;
  for (const auto& [name, dtype, shape] : specs) {
    list.append(nb::make_tuple(name, name_of(dtype), shape.has_rank() ? std::optional(shape.dims()) : std::nullopt));
  }
  return list;
}

nb::tuple accuracy_of(const Engine& engine, std::string_view signature) {
  const Accuracy& accuracy = engine.accuracy(signature);
  nb::dict raised;
  nb::dict work;
  for (const Accuracy::Layer& layer : accuracy.raised) raised[nb::cast(layer.name)] = to_string(layer.precision);
  for (const auto& [precision, share] : accuracy.work) work[nb::cast(to_string(precision))] = share;
  return nb::make_tuple(accuracy.error, accuracy.max_error, accuracy.method, raised, work);
}

NamedTensors read_images(const Engine& engine, const std::vector<nb::bytes>& files, const std::string& preprocess,
                         std::vector<double> mean, std::vector<double> scale) {
  DataOptions options{.mean = std::move(mean), .scale = std::move(scale)};
  if (!preprocess.empty()) options.preprocess = preprocessing_named(preprocess);
  std::vector<std::string_view> contents;
  for (const nb::bytes& file : files) contents.emplace_back(file.c_str(), file.size());
  const nb::gil_scoped_release released;
  return image_inputs(contents, engine.signature(), options);
}

void bind_options(nb::module_& module) {
  nb::class_<RuntimeOptions>(module, "RuntimeOptions")
      .def("__init__", [](RuntimeOptions* self, std::string_view device, int threads, size_t memory_limit,
                          size_t max_plans, Progress progress) {
        new (self) RuntimeOptions{.device = Device::named(device),
                                  .threads = threads,
                                  .max_plans = max_plans,
                                  .memory_limit = memory_limit,
                                  .progress = std::move(progress)};
      });
  nb::class_<ModelOptions>(module, "ModelOptions")
      .def(nb::init<>())
      .def_rw("tags", &ModelOptions::tags)
      .def_rw("signature", &ModelOptions::signature)
      .def_rw("every_signature", &ModelOptions::every_signature)
      .def_rw("feeds", &ModelOptions::feeds)
      .def_rw("outputs", &ModelOptions::outputs)
      .def_rw("accuracy", &ModelOptions::accuracy)
      .def("set_precision", [](ModelOptions& self, std::string_view name) { self.precision = precision_named(name); });
  nb::class_<AccuracyOptions>(module, "AccuracyOptions")
      .def_rw("samples", &AccuracyOptions::samples)
      .def_rw("example", &AccuracyOptions::example)
      .def_rw("calibration", &AccuracyOptions::calibration)
      .def_rw("max_error", &AccuracyOptions::max_error)
      .def("set_ranges", [](AccuracyOptions& self, std::string_view name) { self.ranges = range_method_named(name); })
      .def("read_samples", [](AccuracyOptions& self, const Path& path, const std::string& preprocess) {
        DataOptions data{.path = path};
        if (!preprocess.empty()) data.preprocess = preprocessing_named(preprocess);
        self.samples = read_samples(data);
      });
}

void bind_engine(nb::module_& module) {
  nb::class_<Signature>(module, "Signature")
      .def_ro("name", &Signature::name)
      .def_prop_ro("inputs", [](const Signature& signature) { return specs_of(signature.inputs); })
      .def_prop_ro("outputs", [](const Signature& signature) { return specs_of(signature.outputs); });
  nb::class_<Engine>(module, "Engine")
      .def_prop_ro("signatures", &Engine::signatures)
      .def_prop_ro("left_out", &Engine::left_out)
      .def_prop_ro("precision", [](const Engine& engine) { return to_string(engine.precision()); })
      .def_prop_ro("arithmetic", [](const Engine& engine) { return to_string(engine.arithmetic()); })
      .def_prop_ro("device", &Engine::device)
      .def("accuracy", accuracy_of)
      .def("read_images", read_images)
      .def("run", &Engine::run, WithoutGil())
      .def("warm_up", &Engine::warm_up, WithoutGil())
      .def("save", &Engine::save, WithoutGil())
      .def("save_calibration", &Engine::save_calibration, WithoutGil());
  module.def("compile", compile, WithoutGil());
  module.def("load", load, WithoutGil());
  module.def("supported_ops", supported_ops);
}

}  // namespace
}  // namespace hotgraph::python

NB_MODULE(_core, module) {
  using namespace hotgraph;
  namespace nb = nanobind;
  // An engine in a global variable may well outlive the module.
  nb::set_leak_warnings(false);
  module.attr("version") = HOTGRAPH_VERSION;
  const nb::exception<Error> error(module, "Error", PyExc_RuntimeError);
  const nb::exception<InputError> input_error(module, "InputError",
                                              nb::make_tuple(error, nb::handle(PyExc_ValueError)));
  python::bind_tensor(module);
  python::bind_options(module);
  python::bind_engine(module);
}
