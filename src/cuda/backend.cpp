#include "cuda/backend.h"

#include <ranges>
#include <set>

#include "base/bands.h"
#include "base/error.h"
#include "cuda/profiler.h"
#include "cuda/tuner.h"
#include "plan/buffer_map.h"
#include "plan/description.h"
#include "plan/storage.h"
#include "plan/weight_cache.h"

namespace hotgraph::cuda {
namespace {

std::vector<Kernel> staple_kernels(const Blueprint& blueprint) {
  std::vector<Kernel> kernels;
  std::set<std::string> seen;
  for (const Step* step : blueprint.steps_and_fusions()) {
    for (const Tactic& tactic : step->tactics) {
      if (tactic.is_staple && seen.insert(step->problem + tactic.variant).second) {
        std::ranges::move(tactic.write(), std::back_inserter(kernels));
      }
    }
  }
  return kernels;
}

/// Leaves each step only its staples, if it has any.
void keep_staples(Blueprint& blueprint) {
  for (Step& step : blueprint.steps) {
    if (std::ranges::any_of(step.tactics, &Tactic::is_staple))
      std::erase_if(step.tactics, std::not_fn(&Tactic::is_staple));
  }
}

/// What the driver takes for loaded kernels, for graphs and for the unused ends of pages.
constexpr size_t kDriverBytes = 16 << 20;

/// Drops the tactics whose workspace would not fit beside the rest. Throws OutOfMemory if a step has none left.
void fit(Blueprint& blueprint, size_t capacity) {
  std::set<std::pair<const std::byte*, std::string>> seen;
  size_t weight_bytes = kDriverBytes;
  size_t upload_peak = 0;
  for (const Weight& weight : blueprint.weights) {
    if (!seen.emplace(weight.source.data(), weight.layout).second) continue;
    weight_bytes += footprint_of(weight.bytes);
    upload_peak = std::max(upload_peak, weight_bytes + (weight.packer ? footprint_of(weight.source.byte_size()) : 0));
  }
  const auto need_with = [&](const Tactic& tactic) {
    return std::max(upload_peak,
                    weight_bytes + footprint_of(blueprint.tensor_bytes + tactic.workspace_bytes) + footprint_of(1));
  };
  size_t least = need_with({});
  for (Step& step : blueprint.steps) {
    least = std::max(least, std::ranges::min(step.tactics | std::views::transform(need_with)));
    std::erase_if(step.tactics, [&](const Tactic& tactic) { return need_with(tactic) > capacity; });
  }
  for (Fusion& fusion : blueprint.fusions)
    std::erase_if(fusion.step.tactics, [&](const Tactic& tactic) { return need_with(tactic) > capacity; });
  std::erase_if(blueprint.fusions, [](const Fusion& fusion) { return fusion.step.tactics.empty(); });
  if (least > capacity) throw plan::OutOfMemory(least, capacity);
}

class Backend final : public plan::Backend {
 public:
  Backend(int ordinal, size_t memory_limit) : plan::Backend(memory_limit), gpu_(ordinal, budget()) {
    budget().take(std::min(kDriverBytes, memory_limit));
  }

  std::string description() const override { return fmt::format("cuda:{} ({})", gpu_.ordinal(), gpu_.name()); }
  bool is_accelerator() const override { return true; }
  bool supports(const ir::Node& node) const override { return has_kernel(node, gpu_.target()); }
  Precision arithmetic_for(Precision precision) const override {
    return precision == Precision::tf32 && !gpu_.target().has_tf32() ? Precision::fp32 : precision;
  }
  Rates attainable_rates() override { return cuda::attainable_rates(gpu_); }
  Tensor on_host(const Tensor& input) override {
    const Gpu::Scope scope(gpu_);
    return memory_of(input) == Memory::gpu ? Stream(gpu_).fetch(input) : input;
  }
  Tensor pinned_tensor(DType dtype, Dims shape) override {
    const Gpu::Scope scope(gpu_);
    return make_pinned(dtype, std::move(shape));
  }

  plan::Tuning tuning() const override { return tuner_.winners(); }
  void adopt(const plan::Tuning& tuning) override { tuner_.adopt(tuning); }

  std::unique_ptr<plan::Program> compile(const ir::Graph& graph, const plan::CompileOptions& options) override {
    const Gpu::Scope scope(gpu_);
    // A build measures many graphs a few times each, so for those it is the compiling that must be quick.
    const bool is_trial = options.simulate_rounding;
    Blueprint blueprint = draft(graph, gpu_.target(), !is_trial);
    fit(blueprint, gpu_.capacity());
    if (is_trial) keep_staples(blueprint);
    auto program = std::make_unique<Program>(gpu_, library_);
    program->inputs = blueprint.inputs;
    program->outputs = blueprint.outputs;
    for (const ir::Value* output : graph.outputs()) program->output_shapes.push_back(output->dims());

    const Stream stream(gpu_);
    for (const Weight& weight : blueprint.weights) {
      program->weights.push_back(weights_.get(weight.source, weight.layout, [&] { return upload(weight, stream); }));
    }
    if (options.tune) tuner_.tune(blueprint, program->weights, options.progress);

    const Tuner::Choices choices = tuner_.choose(blueprint);
    program->overlap = choices.overlap;
    program->tensor_bytes = blueprint.tensor_bytes;
    std::vector<std::span<const plan::Group>> step_groups;
    for (const auto& [chosen, tactic] : choices.steps) {
      std::vector<Kernel> kernels = tactic->write();
      StepProfile& step = program->steps.emplace_back(plan::describe(chosen->groups, plan::stored_dtype));
      step.tactic = tactic->name;
      step.kernels = kernels.size();
      if (chosen->problem.starts_with("plain "))
        step.slow_reason = "only the plain kernel takes these types and shapes";
      step_groups.emplace_back(chosen->groups);
      std::ranges::move(kernels, std::back_inserter(program->kernels));
      program->workspace_bytes = std::max(program->workspace_bytes, tactic->workspace_bytes);
    }
    const auto offset_of = [&](const ir::Value* result) { return blueprint.offsets.at(result); };
    plan::map_buffers(graph, step_groups, program->steps, offset_of, plan::stored_dtype);
    foresee_weights(program->kernels);
    // Compiling the staples now, beside the others, lets any later shape start at once.
    std::vector<Kernel> kernels = is_trial ? std::vector<Kernel>() : staple_kernels(blueprint);
    kernels.insert(kernels.end(), program->kernels.begin(), program->kernels.end());
    library_.load(kernels, options.progress);
    return program;
  }

 private:
  Allocation upload(const Weight& weight, const Stream& stream) {
    Allocation source(gpu_, weight.source.byte_size());
    for_each_band(weight.source, [&](const Tensor& band, int64_t first) {
      stream.upload(band, source.address() + first * size_of(band.dtype()));
    });
    if (!weight.packer) {
      stream.wait();
      return source;
    }
    Allocation packed(gpu_, weight.bytes);
    const Kernel packer = weight.packer();
    library_.load({&packer, 1}, {});
    Launch(packer, library_, gpu_.target(), std::array{packed.address(), source.address()})
        .enqueue(stream.get(), false);
    stream.wait();
    return packed;
  }

  Gpu gpu_;
  DiskCache cache_ = DiskCache::of_user();
  Library library_{gpu_, cache_};
  Tuner tuner_{gpu_, library_, cache_};
  plan::WeightCache<Allocation> weights_;
};

}  // namespace

int gpu_count() {
  try {
    int count = 0;
    driver().initialize(0);
    driver().device_count(&count);
    return count;
  } catch (const Error&) {
    return 0;
  }
}

std::unique_ptr<plan::Backend> make_backend(int ordinal, size_t memory_limit) {
  return std::make_unique<Backend>(ordinal, memory_limit == 0 ? std::numeric_limits<size_t>::max() : memory_limit);
}

}  // namespace hotgraph::cuda
