#pragma once

#include <limits>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hotgraph/profile.h"
#include "ir/graph.h"
#include "plan/budget.h"

namespace hotgraph::plan {

/// A program's buffers and stream. One thread at a time may use it.
class Execution {
 public:
  virtual ~Execution() = default;

  /// From host memory to host memory. The results own their elements.
  std::vector<Tensor> run(std::span<const Tensor> inputs) { return run_deferring(inputs, {}); }
  /// The same, but the `deferred` results stay on the device, and come back empty.
  virtual std::vector<Tensor> run_deferring(std::span<const Tensor> inputs, const std::set<size_t>& deferred) = 0;
  /// Fills each tensor with the first elements of that result of the last run, in one wait at most.
  /// Returns whether it had to wait.
  virtual bool fetch(std::map<size_t, Tensor>& results) = 0;

  /// Computes again on `inputs`, which run() has just been given and so are on the device, and leaves the results
  /// there. Returns the milliseconds that it took.
  virtual double time_compute(std::span<const Tensor> inputs) = 0;

  /// The same, again and again for about this long, to time each step. Floors are left for the caller to fill in.
  virtual std::vector<StepProfile> profile(double /*seconds*/) { return {}; }

  /// Whether, in the last run, a value that was stored in float16 to save time came out infinite or NaN.
  virtual bool has_overflowed() const { return false; }
};

/// A graph compiled for fixed shapes. It never changes, and threads share it.
class Program {
 public:
  virtual ~Program() = default;

  virtual std::unique_ptr<Execution> instantiate() const = 0;
  /// The kernels or primitives that one run launches.
  virtual size_t kernel_count() const = 0;
  /// The memory that each execution holds.
  virtual size_t buffer_bytes() const = 0;
  /// Its steps, with no times.
  virtual std::span<const StepProfile> outline() const { return {}; }
};

struct CompileOptions {
  /// Whether to time candidate kernels. Otherwise earlier timings or a cost model choose.
  bool tune = false;
  Progress progress;
  /// For measuring accuracy: a device that lacks a precision rounds as one that has it, and a GPU fuses no layers.
  bool simulate_rounding = false;
};

/// The kernel that won for each problem. Only a cache: keys include the device, and unknown entries are ignored.
using Tuning = std::map<std::string, std::string>;

/// One device, for one engine. Its programs share their weights. All of it is thread-safe.
class Backend {
 public:
  explicit Backend(size_t memory_limit = std::numeric_limits<size_t>::max()) : budget_(memory_limit) {}
  virtual ~Backend() = default;

  /// Such as "cpu (16 threads)" or "cuda:0 (NVIDIA H100 80GB HBM3)".
  virtual std::string description() const = 0;
  /// Whether the device has memory of its own, so that handing a value to the host means a wait.
  virtual bool is_accelerator() const = 0;

  /// What it computes layers of this precision in: that one, or the nearest wider one that the device has.
  virtual Precision arithmetic_for(Precision precision) const { return precision; }

  virtual Rates attainable_rates() { return {}; }

  /// Whether compile() takes this node, whose operands and results all have static shapes.
  virtual bool supports(const ir::Node& node) const = 0;
  /// Every shape in `graph` is static. The program may outlive neither the back end nor the graph.
  /// This and instantiate() throw OutOfMemory.
  virtual std::unique_ptr<Program> compile(const ir::Graph& graph, const CompileOptions& options) = 0;

  /// A caller's input, where the host can read it. A program takes one in the device's own memory as it is.
  virtual Tensor on_host(const Tensor& input) { return input; }

  /// Host memory that the device reads fastest.
  virtual Tensor pinned_tensor(DType dtype, Dims shape) { return {dtype, std::move(shape)}; }

  /// Of weights and buffers.
  Budget& budget() { return budget_; }

  virtual Tuning tuning() const { return {}; }
  virtual void adopt(const Tuning& /*tuning*/) {}

 private:
  Budget budget_;
};

}  // namespace hotgraph::plan
