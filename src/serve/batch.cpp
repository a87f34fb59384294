#include "serve/batch.h"

#include <bit>
#include <set>

namespace hotgraph::serve {
namespace {

Dims with_rows(Dims shape, int64_t rows) {
  shape[0] = rows;
  return shape;
}

}  // namespace

void copy_into(Tensor& whole, int64_t at, const Tensor& part) {
  if (part.dtype() == DType::string) {
    std::ranges::copy(part.values<std::string>(), whole.mutable_values<std::string>().begin() + at);
  } else {
    std::copy_n(part.data(), part.byte_size(), whole.mutable_data() + at * size_of(part.dtype()));
  }
}

bool has_rows(const TensorSpec& input) {
  return input.shape.has_rank() && input.shape.rank() > 0 && input.shape[0] == kUnknown;
}

int64_t rows_of(const Signature& signature, const NamedTensors& inputs) {
  std::set<int64_t> rows;
  for (const TensorSpec& input : signature.inputs) {
    const auto found = inputs.find(input.name);
    if (found == inputs.end()) return 0;
    const Tensor& tensor = found->second;
    if (tensor.dtype() != input.dtype || !input.shape.is_compatible_with(tensor.shape())) return 0;
    if (has_rows(input)) rows.insert(tensor.shape()[0]);
  }
  return rows.size() == 1 ? *rows.begin() : 0;
}

bool can_join(const Job& first, const Job& second) {
  if (first.rows == 0 || second.rows == 0 || first.signature != second.signature) return false;
  return std::ranges::all_of(first.signature->inputs, [&](const TensorSpec& input) {
    const Tensor& ours = first.inputs.at(input.name);
    const Tensor& theirs = second.inputs.at(input.name);
    if (!has_rows(input)) return ours == theirs;
    return std::ranges::equal(std::span(ours.shape()).subspan(1), std::span(theirs.shape()).subspan(1));
  });
}

NamedTensors Joiner::join(std::span<const Job> jobs) {
  int64_t rows = 0;
  for (const Job& job : jobs) rows += job.rows;
  NamedTensors joined = jobs.front().inputs;
  for (const TensorSpec& input : jobs.front().signature->inputs) {
    if (!has_rows(input)) continue;
    Tensor& whole = joined.at(input.name);
    whole = room_for(input.name, input.dtype, with_rows(whole.shape(), rows));
    for (int64_t filled = 0; const Job& job : jobs) {
      const Tensor& part = job.inputs.at(input.name);
      copy_into(whole, filled, part);
      filled += part.size();
    }
  }
  return joined;
}

Tensor Joiner::room_for(const std::string& name, DType dtype, const Dims& shape) {
  if (dtype == DType::string) return {dtype, shape};
  const size_t bytes = element_count(shape) * size_of(dtype);
  Tensor& buffer = buffers_[name];
  // Pinning takes milliseconds, so the buffer grows by doubling.
  if (buffer.byte_size() < bytes) {
    buffer = engine_.pinned_tensor(DType::uint8, {static_cast<int64_t>(std::bit_ceil(bytes))});
  }
  return Tensor::view(dtype, shape, buffer.data());
}

NamedTensors slice_rows(const NamedTensors& tensors, int64_t first, int64_t rows) {
  NamedTensors slices;
  for (const auto& [name, whole] : tensors) {
    const std::byte* start = whole.data() + whole.byte_size() / whole.shape()[0] * first;
    slices[name] = Tensor::view(whole.dtype(), with_rows(whole.shape(), rows), start, std::make_shared<Tensor>(whole));
  }
  return slices;
}

}  // namespace hotgraph::serve
