#pragma once

#include <map>

#include "cuda/codegen/lowerings.h"
#include "ir/recurrence.h"

namespace hotgraph::cuda {

/// Where all that a recurrent loop's kernel reads and writes lies.
struct LoopBuffers {
  LoopBuffers(const ir::Recurrence& recurrence, const Job& job);

  /// By the constant, or by the input of either region that starts from it.
  std::map<const ir::Value*, Buffer> sources;
  /// By the entry of the state, if anything reads its final value.
  std::map<size_t, Buffer> results;
};

/// The statements with which one `cell` of device/recurrence.cuh runs the whole loop. They expect a ResidentProduct for
/// each of the loop's products, named `product0` and so on.
std::string write_cell(const ir::Recurrence& recurrence, const LoopBuffers& buffers, KernelWriter& writer);

/// One kernel for the whole of a While, if that is a Recurrence whose weights fit in the GPU's registers.
std::optional<Step> lower_recurrence(const Job& job);

}  // namespace hotgraph::cuda
