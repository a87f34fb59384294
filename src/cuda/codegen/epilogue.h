#pragma once

#include "cuda/codegen/placement.h"
#include "cuda/codegen/writer.h"

namespace hotgraph::cuda {

/// The pointwise nodes of a group and the stores of its results, which end every kernel. See device/map.cuh.
class Epilogue {
 public:
  /// A second node that is not pointwise, such as a pooling, counts as part of the head.
  /// `follower` runs in the same kernel, so nothing is stored for its sake.
  Epilogue(const plan::Group& group, Placement& placement, const plan::Group& follower = {});
  /// Does nothing.
  explicit Epilogue(Dims shape) : shape_(std::move(shape)) {}
  /// Only stores the head.
  Epilogue(const Buffer& result, const Dims& shape);

  /// Makes the device's `finish` return one of the group's values, or any other of its shape, as `dtype`.
  void hand_on(const ir::Value* value, DType dtype, Placement& placement);

  int64_t size() const { return element_count(shape_); }
  int64_t columns() const { return shape_.empty() ? 1 : shape_.back(); }
  /// The most elements that each of its loads and stores can move at once.
  int access() const;
  /// The bytes that it loads for each column, that it loads for each element, and that it moves for each element.
  int column_bytes() const { return operand_bytes(Reach::column); }
  int loaded_element_bytes() const { return operand_bytes(Reach::element) + operand_bytes(Reach::some_axes); }
  int element_bytes() const;
  /// About how many instructions it takes for each element.
  int instructions() const { return instructions_; }
  /// No less than the size of the device's struct Columns.
  int columns_struct_bytes(int width) const;
  /// Tells it from epilogues that may suit another tactic.
  std::string summary() const;

  /// Declares its struct. Returns the last two arguments of a device function: the Extents and the Epilogue.
  std::string write(KernelWriter& writer, int width, int access, std::string_view name = "Epilogue") const;

 private:
  /// What an operand's value depends on.
  enum class Reach { nothing, column, element, some_axes };

  struct Operand {
    std::string name;
    Reach reach;
    const Tensor* scalar = nullptr;
    Buffer buffer;
    ir::View view;
    /// Whether it is bytes that are read as floats.
    bool is_widened = false;
  };
  struct Result {
    std::string name;
    Buffer buffer;
    /// Whether `name` is a float that is still to be quantized.
    bool quantizes = false;
    /// Where it is a part of a concatenation: after each `run` elements come `gap` of the other parts.
    int64_t run = 0;
    int64_t gap = 0;
    /// The only pixels that will be read.
    std::optional<Lattice> lattice;
  };

  const std::string& variable_for(const ir::Value* value, Placement& placement);
  Result result_for(const ir::Value* value, const Buffer& buffer) const;
  void add_result(const ir::Value* value, std::span<const ir::Node* const> readers, Placement& placement);
  void add_parts_of(const ir::Node& concat, const plan::Group& group, Placement& placement);
  Operand operand_for(const ir::Value* value, std::string name, Placement& placement) const;
  int operand_bytes(Reach reach) const;

  Dims shape_;
  std::unordered_map<const ir::Value*, std::string> names_;
  std::vector<Operand> operands_;
  std::vector<std::string> statements_;
  std::vector<Result> results_;
  std::optional<Result> handed_;
  int instructions_ = 1;
};

/// The device's expression for a pointwise node.
std::string pointwise_expression(const ir::Node& node, const std::vector<std::string>& operands);

/// A kernel with a thread for each chunk of `width` elements. `head` is an expression of the Chunk `at`.
Kernel map_kernel(KernelWriter writer, const Epilogue& epilogue, int width, std::string_view header,
                  std::string_view head);

}  // namespace hotgraph::cuda
