#include "cuda/codegen/writer.h"

#include <array>
#include <bit>
#include <numeric>

#include "base/dims.h"
#include "base/error.h"
#include "cuda/device/hopper_geometry.h"

namespace hotgraph::cuda {
namespace {

constexpr std::string_view kSource = R"(#include "cuda/device/{header}"

using namespace hotgraph;
using namespace hotgraph::cuda;

struct Parameters {{
{members}}};
static_assert(sizeof(Parameters) == {size});

{declarations}
extern "C" __global__ void __launch_bounds__({threads}, {resident}) kernel(const __grid_constant__ Parameters p) {{
  {call};
}}
)";

}  // namespace

std::string_view stored_type(DType dtype) {
  static constexpr std::array<std::string_view, 13> kNames = {
      "bool",     "signed char",        "short", "int",      "long long", "unsigned char", "unsigned short",
      "unsigned", "unsigned long long", "Half",  "BFloat16", "float",     "double"};
  return kNames.at(static_cast<size_t>(dtype));
}

DType wide_dtype(DType dtype) { return is_float(dtype) && size_of(dtype) == 2 ? DType::float32 : dtype; }

int widest_access(const Buffer& buffer, std::initializer_list<int64_t> multiples) {
  auto width = std::gcd<int64_t>(8, buffer.offset / size_of(buffer.dtype));
  for (const int64_t multiple : multiples) width = std::gcd(width, multiple);
  return static_cast<int>(width);
}

int lanes_for(int64_t wanted) {
  return static_cast<int>(std::bit_ceil<uint64_t>(std::min<int64_t>(wanted, kBlockThreads)));
}

Grid grid_for(int64_t teams, const Team& team) {
  return {.blocks = ceil_div(teams, kBlockThreads / team.lanes), .threads = kBlockThreads};
}

Walk to_walk(const ir::View& view) {
  require(view.dims.size() <= kMaxRank, "a GPU kernel can walk {} axes, not {}", kMaxRank, view.dims.size());
  Walk walk{.offset = static_cast<int>(view.offset)};
  std::ranges::copy(view.dims, walk.dims);
  std::ranges::copy(view.strides, walk.strides);
  return walk;
}

std::string KernelWriter::input(const Buffer& buffer) {
  return add(fmt::format("const {}*", stored_type(buffer.dtype)), sizeof(void*), alignof(void*), buffer);
}

std::string KernelWriter::output(const Buffer& buffer) {
  return add(fmt::format("{}*", stored_type(buffer.dtype)), sizeof(void*), alignof(void*), buffer);
}

std::string KernelWriter::tensor_map(TensorMapSpec spec) {
  return add("TensorMap", sizeof(TensorMap), alignof(TensorMap), std::move(spec));
}

std::string KernelWriter::lookahead() {
  const std::string name = value("Lookahead", Lookahead{});
  lookahead_ = arguments_.back().offset;
  return name;
}

std::string KernelWriter::scalar(const Tensor& tensor) {
  return fmt::format("widen({})",
                     bytes(stored_type(tensor.dtype()), {tensor.data(), tensor.byte_size()}, tensor.byte_size()));
}

std::string KernelWriter::walk(const ir::View& view) { return value("Walk", to_walk(view)); }

std::string KernelWriter::bytes(std::string_view type, std::span<const std::byte> bytes, size_t alignment) {
  return add(type, bytes.size(), alignment, std::vector(bytes.begin(), bytes.end()));
}

std::string KernelWriter::add(std::string_view type, size_t size, size_t alignment, decltype(Argument::value) value) {
  const size_t index = arguments_.size();
  arguments_.push_back({static_cast<size_t>(round_up(size_, alignment)), std::move(value)});
  size_ = arguments_.back().offset + size;
  alignment_ = std::max(alignment_, alignment);
  members_ += fmt::format("  {} a{};\n", type, index);
  return fmt::format("p.a{}", index);
}

Kernel KernelWriter::finish(std::string_view header, std::string_view call, Grid grid, int resident) && {
  const size_t size = round_up(size_, alignment_);
  return {fmt::format(kSource, fmt::arg("header", header), fmt::arg("members", members_), fmt::arg("size", size),
                      fmt::arg("declarations", declarations_), fmt::arg("threads", grid.threads),
                      fmt::arg("resident", resident), fmt::arg("call", call)),
          std::move(arguments_),
          size,
          grid,
          Flow::plain,
          lookahead_};
}

}  // namespace hotgraph::cuda
