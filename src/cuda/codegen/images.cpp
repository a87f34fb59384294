#include "base/error.h"
#include "cuda/codegen/lowerings.h"
#include "ir/ops/detection.h"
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

}  // namespace

Step lower_resize(const Job& job) {
  const ir::Resize& op = *job.head().as<ir::Resize>();
  KernelWriter writer;
  const auto axis = [&](int index) {
    return writer.value("formula::ResampledAxis",
                        formula::ResampledAxis::of(job.operand_dims(0)[index], job.result_dims()[index],
                                                   op.align_corners, op.half_pixel_centers));
  };
  const std::array arguments = {writer.input(job.operand(0)), resampling(writer, job), axis(1), axis(2)};
  const Epilogue epilogue = job.epilogue();
  const int width = widest_access(job.operand(0), {epilogue.access(), epilogue.columns()});
  const std::string head = fmt::format("read_resized<{}, {}>({}, at)", op.interpolation == ir::Interpolation::linear,
                                       width, fmt::join(arguments, ", "));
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
