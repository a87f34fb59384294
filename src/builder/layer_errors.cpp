// An engine's own graph has merged its layers' scales, so their results cannot be read from it. The FP32 graph is made
// to return them, and is narrowed again in the same way.
#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "builder/convert.h"
#include "builder/gauge.h"
#include "builder/open.h"
#include "ir/known_values.h"
#include "passes/precision/layers.h"
#include "runtime/device.h"
#include "runtime/inputs.h"

namespace hotgraph {
namespace builder {
namespace {

struct Layer {
  const ir::Node* node;
  /// The node itself, or the outermost loop or branch that it is in.
  const ir::Node* holder;
};

/// As passes::layers_of(), but for a narrow graph too.
std::vector<Layer> layers_in(const ir::Graph& graph) {
  std::vector<Layer> layers;
  for (const ir::Node& node : graph.nodes()) {
    if (node.regions().empty() && acts_as_layer(node)) layers.push_back({&node, &node});
    for (const ir::Graph& region : node.regions()) {
      for (const ir::Node* inner : passes::layers_of(region)) layers.push_back({inner, &node});
    }
  }
  return layers;
}

/// The floats that a layer's or a loop's error shows in. A loop's list is seen where it is read.
ir::Values results_of(const ir::Node& node) {
  ir::Values results;
  const auto is_read_float = [](const ir::Value* value) {
    return value->dtype() == DType::float32 && value->is_used();
  };
  std::ranges::copy_if(node.outputs(), std::back_inserter(results), is_read_float);
  for (const ir::Value* result : node.outputs()) {
    if (result->dtype() != DType::list) continue;
    for (const ir::Node* reader : result->users())
      std::ranges::copy_if(reader->outputs(), std::back_inserter(results), is_read_float);
  }
  return results;
}

ir::Graph returning_layers(const ir::Graph& graph) {
  ir::Values outputs = graph.outputs();
  for (const ir::Node& node : graph.nodes()) {
    if (passes::holds_layer(node)) std::ranges::copy(results_of(node), std::back_inserter(outputs));
  }
  return returning(graph, outputs);
}

std::string name_of(const Layer& layer) {
  return layer.node->origins.empty() ? std::string(layer.node->op().name()) : layer.node->origins.front();
}

bool have_equal_weights(const Layer& a, const Layer& b) {
  const Tensor* first = ir::constant_of(a.node->input(1));
  const Tensor* second = ir::constant_of(b.node->input(1));
  return !first || !second || *first == *second;
}

/// The largest at any of the node's results.
std::optional<double> error_of(const ir::Node& node, const std::map<const ir::Value*, double>& errors) {
  std::optional<double> largest;
  for (const ir::Value* result : results_of(node)) {
    if (errors.contains(result)) largest = std::max(largest.value_or(0), errors.at(result));
  }
  return largest;
}

/// A model that is asked for its outputs by name drops the inputs that they do not need.
NamedTensors inputs_for(const ir::Signature& signature, NamedTensors inputs) {
  std::erase_if(inputs, [&](const auto& input) {
    const auto is_it = [&](const std::string& name) { return runtime::is_same_tensor(name, input.first); };
    return !input.first.empty() && std::ranges::none_of(signature.input_names, is_it);
  });
  return inputs;
}

void expect_same(bool is_same, std::string_view what) {
  require(is_same, "the engine was built from another model, or by another version of hotgraph: the {} differ", what);
}

/// The FP32 graph that an engine was built from, narrowed as the engine was.
class Rebuild {
 public:
  Rebuild(const ir::Graph& fp32, std::span<const Layer> built, const passes::Ranges& ranges, bool is_compact)
      : wide_(returning_layers(fp32)), lowering_(wide_, ranges) {
    expect_same(std::ranges::equal(built, layers_in(wide_), {}, name_of, name_of), "layers");
    for (const Layer& layer : built) {
      const bool has_own_weights =
          layer.node->precision == Precision::fp16 && layer.node->input(1)->dtype() != DType::int8;
      choices_.push_back({layer.node->precision, has_own_weights});
    }
    lowering_.set_compact(is_compact);
    const ir::Graph narrow = lowering_.lower(choices_);
    expect_same(std::ranges::equal(built, layers_in(narrow), have_equal_weights), "weights");
  }

  /// Fills in the errors and the method, or says why there are none.
  void measure(const std::vector<Sample>& samples, Rig& rig, LayerErrors& found) {
    try {
      require(!samples.empty(), "the inputs are empty");
      const auto errors = Gauge(wide_, wide_, lowering_, samples, rig).measure_each(choices_);
      for (size_t index = 0; const Layer& layer : layers_in(wide_))
        found.layers[index++].error = error_of(*layer.holder, errors);
      found.method = fmt::format("on {} sample{}", samples.size(), samples.size() == 1 ? "" : "s");
    } catch (const Error& reason) {
      found.method = reason.what();
    }
  }

 private:
  ir::Graph wide_;
  passes::Lowering lowering_;
  passes::Choices choices_;
};

LayerErrors measure(const runtime::Core& core, size_t signature, const NamedTensors& inputs,
                    const std::filesystem::path& model, ModelOptions options) {
  const runtime::Contents& contents = core.contents();
  const ir::Signature& own = contents.signatures[signature];
  // An engine that was asked for some of its outputs still has the others' layers.
  const ir::Graph pruned = returning(own.graph, own.graph.outputs());
  const std::vector<Layer> layers = layers_in(pruned);
  LayerErrors found;
  for (const Layer& layer : layers)
    found.layers.push_back({name_of(layer), layer.node->precision, std::nullopt, layer.node != layer.holder});
  if (contents.precision == Precision::fp32)
    return {found.layers, "the engine is in FP32, which errors are taken against"};

  const RuntimeOptions on_host = core.host_options();
  const ThreadLimit limit(on_host.threads);
  const std::shared_ptr<plan::Backend> backend = runtime::make_backend(on_host);
  if (options.tags.empty()) options.tags = contents.tags;
  const runtime::Contents reference =
      open(model, options_for(core.signatures()[signature], options), on_host, backend).contents;
  if (reference.precision != Precision::fp32)
    return {found.layers, "an engine keeps no FP32 weights to compare with; pass its model with --reference MODEL"};

  const ir::Signature& fp32 = reference.signatures.front();
  Rebuild rebuild(fp32.graph, layers, contents.calibration ? contents.calibration->ranges : passes::Ranges(),
                  contents.accuracies.contains(own.name) && contents.accuracies.at(own.name).is_compact);
  Rig rig(backend, on_host, reference.variables, fp32.input_names);
  rebuild.measure(first_samples(fp32, inputs_for(fp32, inputs)), rig, found);
  return found;
}

}  // namespace
}  // namespace builder

LayerErrors Engine::measure_layers(const NamedTensors& inputs, const std::filesystem::path& model,
                                   const ModelOptions& options, std::string_view signature) const {
  const size_t index = runtime::index_of_signature(core_->contents().signatures, signature);
  return in_context([&] { return "cannot compare layers with " + model.string(); },
                    [&] { return builder::measure(*core_, index, inputs, model, options); });
}

}  // namespace hotgraph
