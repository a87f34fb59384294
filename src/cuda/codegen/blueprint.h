// A program as plain data. Making one needs no GPU, so its kernels can be compiled and tested on any machine.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "cuda/codegen/target.h"
#include "plan/schedule.h"

namespace hotgraph::cuda {

/// A place in one of the allocations that a launch is given.
struct Buffer {
  static constexpr size_t kTensors = 0;
  /// Holds nothing from one step to the next.
  static constexpr size_t kWorkspace = 1;
  /// A word that kernels set if a narrowed value overflows.
  static constexpr size_t kAlarm = 2;
  static constexpr size_t kFirstWeight = 3;

  size_t allocation;
  size_t offset;
  DType dtype;
  /// Whether it holds float32 values as float16.
  bool is_narrowed = false;
};

/// A tensor for the copy engine, which fills boxes whose rows are swizzled and gives zeros beyond the edges.
struct TensorMapSpec {
  /// How the corners of windows step over the axes x and y.
  struct Windows {
    std::vector<int> first_corner;
    std::vector<int> last_corner;  ///< Counted from the last pixel.
    std::vector<int> steps;
  };

  Buffer buffer;
  Dims dims;                       ///< Innermost first.
  Dims strides;                    ///< In elements, for all axes but the innermost.
  Dims box;                        ///< The same way round.
  std::optional<Windows> windows;  ///< If set, a box's rows are one tap of consecutive windows.
};

/// A member of the struct that is a kernel's one parameter.
struct Argument {
  size_t offset;
  std::variant<std::vector<std::byte>, Buffer, TensorMapSpec> value;
};

struct Grid {
  int64_t blocks;
  int splits = 1;  ///< The grid's second axis.
  int threads;
  int shared_bytes = 0;
  bool clustered = false;    ///< The splits of a block form a cluster.
  int siblings = 1;          ///< The third axis.
  bool persistent = false;   ///< Blocks loop over the work, so only as many are launched as can run at once.
  bool cooperative = false;  ///< Blocks wait for each other, so all must run at once.
};

/// A kernel's part in control flow. All but plain ones take, as their first argument, the handle of a condition.
enum class Flow {
  plain,
  opens_branch,  ///< The kernels up to the matching `closes` run once if this one sets the condition.
  opens_loop,    ///< They run while the condition is set, which the closing kernel decides anew.
  closes,
};

struct Kernel {
  /// Depends on types and structure but not on extents, so many layers and shapes share it.
  std::string source;
  std::vector<Argument> arguments;
  size_t parameter_bytes;
  Grid grid;
  Flow flow = Flow::plain;
  /// Where in the parameters a Lookahead is, if the kernel has one.
  std::optional<size_t> lookahead;
};

/// One way to compute a step.
struct Tactic {
  std::string name;
  /// A step's tactics of one variant differ only in their arguments, and not in their code.
  std::string variant;
  /// Between them, a step's staples suit every batch and image size fairly well.
  bool is_staple = false;
  double estimated_us = 0;
  size_t workspace_bytes = 0;
  std::function<std::vector<Kernel>()> write;
};

/// One fusion group, or a few that run as one kernel.
struct Step {
  /// Steps with the same problem are tuned once. It is empty where there is only one tactic.
  std::string problem;
  /// The most promising first.
  std::vector<Tactic> tactics;
  /// What it computes. The steps that only steer a branch or a loop have none.
  std::vector<plan::Group> groups;
};

/// A step that may run in place of `count` others, from number `first` on.
struct Fusion {
  size_t first;
  size_t count;
  Step step;
};

struct Weight {
  Tensor source;
  /// Names the form that `packer` gives it; empty if it is uploaded as it is.
  std::string layout;
  size_t bytes;
  /// Writes to the start of the tensors from the start of the workspace, which holds `source`.
  std::function<Kernel()> packer;
};

struct Blueprint {
  std::vector<Weight> weights;
  std::vector<Step> steps;
  /// In the order of their steps, which they do not share.
  std::vector<Fusion> fusions;
  std::vector<Buffer> inputs;
  std::vector<Buffer> outputs;
  /// Inputs, intermediate results and outputs.
  size_t tensor_bytes = 0;
  /// Where each result lies among them.
  std::unordered_map<const ir::Value*, size_t> offsets;
  bool has_control_flow = false;
  bool offers_fusions = true;

  std::vector<const Step*> steps_and_fusions() const;
};

/// Whether there is a kernel for this node, whose shapes are static, and for all in its regions.
bool has_kernel(const ir::Node& node, const Target& target);

/// The blueprint refers to the graph.
Blueprint draft(const ir::Graph& graph, const Target& target, bool offers_fusions = true);

/// Tells each kernel that can look ahead which weights the next such kernel reads.
void foresee_weights(std::span<Kernel> kernels);

}  // namespace hotgraph::cuda
