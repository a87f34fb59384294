#pragma once

#include <functional>

#include "plan/backend.h"
#include "plan/stages.h"
#include "runtime/profiler.h"

namespace hotgraph::runtime {

using Tensors = std::vector<Tensor>;

/// What one call did.
struct Tally {
  size_t kernels = 0;
  size_t waits = 0;                ///< For the back end.
  std::set<std::string> host_ops;  ///< The types of the ops that ran outside it.
  bool has_overflowed = false;     ///< Whether it had to start again in float32.
  Profiler* profiler = nullptr;    ///< If there is one, it is shown each stage that runs.
};

/// Thrown when float16 has overflowed in a program. It is not an Error, because the call starts again in float32.
struct Overflow : std::exception {};

/// A stage that is not one program, made ready to run. Threads share it.
class Step {
 public:
  virtual ~Step() = default;

  /// Results may share their elements with the operands or with weights. `tally` may be null.
  virtual Tensors run(std::span<const Tensor> operands, Tally* tally) = 0;
  /// The back end's buffers that it holds.
  virtual size_t bytes() const { return 0; }
  /// Adds its kernels, buffers and slow paths.
  virtual void add_to(Outline& outline) const = 0;
};

/// The step must outlive neither the stage nor the back end.
std::unique_ptr<Step> make_step(const plan::Stage& stage, plan::Backend& backend, const plan::CompileOptions& options);

}  // namespace hotgraph::runtime
