#pragma once

#include "passes/precision/embeddings.h"
#include "passes/precision/marks.h"
#include "passes/precision/quantizer.h"

namespace hotgraph::passes {

/// How one layer computes.
struct Choice {
  Precision precision;
  /// Whether it keeps its FP16 weights even in a compact copy.
  bool is_spared = false;

  bool operator==(const Choice&) const = default;
};

/// For each of layers_of() a graph.
using Choices = std::vector<Choice>;

int64_t count_in(Precision precision, const Choices& choices);

/// Whether a compact copy gives the layer 8-bit weights in place of FP16 ones.
bool can_be_compact(const ir::Node& layer);

/// Makes copies of a graph whose layers are narrow. The copies share their weights. The graph must outlive it.
class Lowering {
 public:
  explicit Lowering(const ir::Graph& graph, Ranges ranges = {});

  /// `precision` for each layer that can take it, and for any other the nearest wider one that it can.
  Choices narrowest(Precision precision);
  /// In the copies that follow, large FP16 layers and embeddings have 8-bit weights, or no longer do.
  void set_compact(bool is_compact) { is_compact_ = is_compact; }
  bool is_compact() const { return is_compact_; }
  ir::Graph lower(const Choices& choices);
  /// The same, but beside INT8, the huge weights of FP16 layers are left for the device to round. A trial then holds no
  /// third copy of them.
  ir::Graph lower_for_trial(const Choices& choices);

 private:
  /// What one copy is to be.
  struct Order {
    Marks marks;
    std::unordered_set<const ir::Node*> compact;
    int64_t most_rounded;
  };

  Precision narrowest_for(const ir::Node& layer, Precision precision);
  ir::Graph lower(const Choices& choices, int64_t most_rounded);
  ir::Graph lower(const ir::Graph& graph, Order& order);
  ir::Value* add_lookup(ir::Builder& builder, const ir::Node& lookup, ir::Value* indices, Precision precision);
  ir::Value* add_compact_layer(ir::Builder& builder, const ir::Node& layer, ir::Value* x);
  Tensor rounded(const Tensor& weights, Precision precision);

  const ir::Graph& graph_;
  bool is_calibrated_;
  bool is_compact_ = false;
  Quantizer quantizer_;
  std::map<const ir::Node*, IntegerWeights> compact_weights_;
  std::map<std::tuple<const std::byte*, int64_t, Precision>, Tensor> rounded_;
  std::map<const ir::Value*, IntegerTable> tables_;
};

}  // namespace hotgraph::passes
