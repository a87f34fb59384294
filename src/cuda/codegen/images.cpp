#include "base/dims.h"
#include "base/error.h"
#include "cuda/codegen/fusions.h"
#include "ir/ops/detection.h"
#include "ir/ops/reductions.h"
#include "ir/resampling.h"

namespace hotgraph::cuda {
namespace {

/// The sizes of an operand that holds images, and of the result.
std::string resampling(KernelWriter& writer, const Job& job, size_t operand = 0) {
  const auto axis = [&](int index) {
    return ir::WindowAxis{.input = job.operand_dims(operand)[index], .output = job.result_dims()[index]};
  };
  return writer.value("Sliding", to_sliding(std::array{axis(1), axis(2)}, job.result_dims()[3]));
}

/// The first arguments of device/resize.cuh's functions.
std::vector<std::string> resizing(KernelWriter& writer, const Job& job) {
  const ir::Resize& op = *job.head().as<ir::Resize>();
  const auto axis = [&](int index) {
    return writer.value("formula::ResampledAxis",
                        formula::ResampledAxis::of(job.operand_dims(0)[index], job.result_dims()[index],
                                                   op.align_corners, op.half_pixel_centers));
  };
  return {writer.input(job.operand(0)), resampling(writer, job), axis(1), axis(2)};
}

Runs match_resized_choice(const plan::Group& first, const Followers& followers, const Target& /*target*/) {
  const auto* resize = first.head().as<ir::Resize>();
  if (!resize || resize->interpolation != ir::Interpolation::linear || first.nodes.size() > 1) return {};
  const Dims& from = first.head().input(0)->dims();
  const Dims& to = first.head().output()->dims();
  if (element_count(from) == 0 || element_count(to) == 0 || to[1] < from[1]) return {};
  for (const plan::Group* follower : followers(first)) {
    const auto* choice = follower->head().as<ir::ArgReduce>();
    if (choice && normalize_axis(choice->axis, 4) == 3 && alone_reads(*follower, first)) return {{&first, follower}};
  }
  return {};
}

Step lower_resized_choice(const FusedJob& job) {
  const Job resize = job.part(0);
  const Dims& to = resize.result_dims();
  const DType dtype = resize.head().output()->dtype();
  const bool largest = job.part(1).head().as<ir::ArgReduce>()->largest;
  KernelWriter writer;
  std::vector<std::string> arguments = resizing(writer, resize);
  arguments.push_back(writer.scalar(extreme_value(dtype, !largest)));
  arguments.push_back(job.part(1).epilogue().write(writer, 1, 1));
  const std::string call =
      fmt::format("choose_resized<Choice<{}, {}>>({})", wide_type(dtype), largest, fmt::join(arguments, ", "));
  Step step = only({std::move(writer).finish("resize.cuh", call, grid_for(to[0] * resize.operand_dims(0)[1] * to[2]))});
  step.problem = fmt::format("resized choice {} {} {}", resize.operand(0).dtype, resize.operand_dims(0), to);
  step.tactics[0].name = "between rows";
  // Its two steps have no estimates to beat, but it saves a launch at the least.
  step.tactics[0].estimated_us = 2;
  return step;
}

}  // namespace

const Pattern kResizedChoice{match_resized_choice, lower_resized_choice};

Step lower_resize(const Job& job) {
  KernelWriter writer;
  const std::vector<std::string> arguments = resizing(writer, job);
  const Epilogue epilogue = job.epilogue();
  const int width = widest_access(job.operand(0), {epilogue.access(), epilogue.columns()});
  const bool is_linear = job.head().as<ir::Resize>()->interpolation == ir::Interpolation::linear;
  const std::string head = fmt::format("read_resized<{}, {}>({}, at)", is_linear, width, fmt::join(arguments, ", "));
  return only({map_kernel(std::move(writer), epilogue, width, "resize.cuh", head)});
}

Step lower_crop_and_resize(const Job& job) {
  const ir::CropAndResize& op = *job.head().as<ir::CropAndResize>();
  const Epilogue epilogue = job.epilogue();
  int width = epilogue.access();
  KernelWriter writer;
  std::vector arguments = {writer.input(job.operand(1)), writer.input(job.operand(2)),
                           writer.value("float", static_cast<float>(op.fill))};
  for (const size_t index : ir::CropAndResize::image_operands(job.head().inputs().size())) {
    const Buffer images = job.operand(index);
    width = widest_access(images, {width, epilogue.columns()});
    const std::array members = {writer.input(images), resampling(writer, job, index),
                                writer.value("int", static_cast<int>(job.operand_dims(index)[0]))};
    arguments.push_back(fmt::format("Level<{}>{{{}}}", stored_type(images.dtype), fmt::join(members, ", ")));
  }
  const std::string head = fmt::format("read_crop<{}, {}>(at, {})", op.interpolation == ir::Interpolation::linear,
                                       width, fmt::join(arguments, ", "));
  return only({map_kernel(std::move(writer), epilogue, width, "detection.cuh", head)});
}

}  // namespace hotgraph::cuda
