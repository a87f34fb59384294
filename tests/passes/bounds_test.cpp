#include "passes/bounds/bounds.h"

#include "base/dims.h"
#include "host/evaluate.h"
#include "ir/ops/detection.h"
#include "ir/ops/indexing.h"
#include "ir/print.h"
#include "passes/bounds/scope.h"
#include "passes/fixture.h"

namespace hotgraph::passes {
namespace {

using Tensors = std::vector<Tensor>;
using Answers = std::optional<Tensors>;

constexpr int64_t kRows = 6;
constexpr int64_t kColumns = 4;

Answers try_to_evaluate(const Graph& graph, const Tensors& inputs) {
  try {
    return host::evaluate(graph, inputs);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Answers cut_to_size(const Bounded& bounded, const Tensors& inputs) {
  Answers outputs = try_to_evaluate(bounded.graph, inputs);
  if (!outputs) return std::nullopt;
  const Dims sizes = to_ints(outputs->back());
  if (sizes[0] == 0) return std::nullopt;
  outputs->pop_back();
  for (auto next = sizes.begin() + 1; const auto& [index, rank] : bounded.padded) {
    Tensor& output = (*outputs)[index];
    output = Tensor::view(output.dtype(), Dims(next, next + rank), output.data()).clone();
    next += rank;
  }
  return outputs;
}

bool are_close(const Tensor& a, const Tensor& b) {
  if (a.dtype() != DType::float32 || type_of(a) != type_of(b)) return a == b;
  return std::ranges::equal(a.values<float>(), b.values<float>(), [](float x, float y) {
    return x == y || (std::isnan(x) && std::isnan(y)) || std::abs(x - y) <= 1e-5F * (1 + std::abs(x));
  });
}

/// Graphs of `x`, which is the first `n` rows of an input whose other rows are poison, and of a second count `m`.
struct Draft : Sketch {
  Value* integer(int64_t value) { return constant(Tensor::scalar(value)); }
  Value* list(const Values& scalars) {
    Values parts;
    for (Value* part : scalars) parts.push_back(reshape(part, {1}));
    return add(Concat{0}, parts);
  }
  Value* length(Value* value, int64_t axis = 0) { return reshape(extent(value, axis), {}); }
  Value* first(Value* value, Value* count) { return add(Slice{}, {value, ints({0}), list({count}), ints({1})}); }
  Value* column(Value* value, int64_t at) {
    return slice(value, {0, at}, {0, 0}, {.open_begin = 1, .open_end = 1, .index = 2});
  }
  Value* where(Value* condition) { return add(Where{}, {condition}); }
  Value* is_positive(Value* value) { return apply(Formula::less, {scalar(value->dtype(), 0), value}); }
  Value* gather(Value* value, Value* indices) { return add(Gather{}, {value, indices}); }
  Value* positive_rows(Value* value) { return gather(value, column(where(is_positive(column(value, 0))), 0)); }
  Value* pad_rows(Value* value, Value* before, Value* after, PadMode mode = PadMode::constant) {
    return add(Pad{mode}, {value, reshape(list({before, after}), {1, 2}), scalar(value->dtype(), 7)});
  }

  Tensors inputs_for(int64_t rows, int64_t other) {
    Tensor data(DType::float32, {kRows, kColumns});
    for (int64_t at = 0; float& element : data.mutable_values<float>()) {
      const std::array poisons = {NAN, 3e9F, -INFINITY};
      element = at++ < rows * kColumns ? static_cast<float>(random() % 7) - 3 : poisons[random() % 3];
    }
    return {data, Tensor::scalar(rows), Tensor::scalar(other)};
  }

  /// Compares the answers for many sizes. Counts the runs that have an answer, and those in which the bounds gave it.
  void compare(const Values& outputs) {
    const Graph original = specialize(returning(outputs), std::vector<Dims>{{kRows, kColumns}, {}, {}});
    bounded = bound(original);
    if (!bounded) return;
    for (int64_t run = 0; run < 2 * (kRows + 1); ++run) {
      const Tensors inputs = inputs_for(run / 2, static_cast<int64_t>(random() % 4));
      const Answers expected = try_to_evaluate(original, inputs);
      const Answers found = cut_to_size(*bounded, inputs);
      answerable += expected ? 1 : 0;
      if (!found) continue;
      ++answered;
      ASSERT_TRUE(expected && std::ranges::equal(*expected, *found, are_close))
          << "n = " << run / 2 << ", m = " << to_ints(inputs[2])[0] << (expected ? "\n" : ": an error is missed\n")
          << to_text(original) << to_text(bounded->graph);
    }
  }
  bool is_static() const { return bounded && std::ranges::all_of(bounded->graph.nodes(), bounds::is_fixed); }

  Value* all_rows = input({kRows, kColumns});
  Value* n = input(Shape::scalar(), DType::int64);
  Value* m = apply(Formula::minimum, {relu(input(Shape::scalar(), DType::int64)), integer(3)});
  Value* x = first(all_rows, n);

  std::optional<Bounded> bounded;
  int answerable = 0;
  int answered = 0;
};

/// A region whose inputs have these types but for their first extents.
struct Region : Draft {
  explicit Region(const Values& like) {
    drawn = {};
    for (const Value* value : like) {
      Dims dims = value->dims();
      if (!dims.empty()) dims[0] = kAny;
      in.push_back(input(dims, value->dtype()));
    }
  }

  Values in;
};

struct Bounds : testing::Test, Draft {
  void expect_always_bounded(const Values& outputs) {
    compare(outputs);
    ASSERT_TRUE(bounded);
    EXPECT_TRUE(is_static()) << to_text(bounded->graph);
    EXPECT_GT(answered, kRows);
    EXPECT_EQ(answered, answerable);
  }
};

TEST_F(Bounds, AStaticGraphIsLeftAlone) {
  compare({relu(all_rows)});
  EXPECT_FALSE(bounded);
}

TEST_F(Bounds, PaddingToAFixedLengthIsStaticAgain) {
  Value* kept = positive_rows(x);
  Value* missing = apply(Formula::maximum, {apply(Formula::sub, {integer(10), length(kept)}), integer(0)});
  expect_always_bounded({matmul(pad_rows(kept, integer(0), missing), weights({kColumns, 2}))});
  EXPECT_TRUE(bounded->padded.empty());
  EXPECT_EQ(bounded->graph.outputs()[0]->dims(), (Dims{10, 2}));
}

TEST_F(Bounds, ThePartsOfAPartitionAreNoLongerThanTheWhole) {
  Value* labels = add(ArgReduce{1}, {x});
  const auto part = [&](int64_t label) {
    return gather(x, column(where(apply(Formula::equal, {labels, integer(label)})), 0));
  };
  Value* first_part = part(0);
  expect_always_bounded(
      {add(Concat{0}, {first_part, part(1), part(3)}), add(Concat{0}, {first_part, part(0), part(2)})});
  EXPECT_EQ(bounded->graph.outputs()[0]->dims(), Dims{kRows * kColumns});
  EXPECT_EQ(bounded->graph.outputs()[1]->dims(), Dims{2 * kRows * kColumns});
}

TEST_F(Bounds, AnOutputWithPaddingInsideMovesByRows) {
  Value* wide = add(Tile{}, {x, ints({1, 1000})});
  expect_always_bounded({add(Broadcast{}, {wide, list({integer(2), length(x), integer(kColumns * 1000)})})});
  for (const Node& node : bounded->graph.nodes()) {
    if (node.as<Gather>()) {
      EXPECT_LE(element_count(node.input(1)->dims()), kColumns * 1000);
    }
  }
}

TEST_F(Bounds, AFailedAssumptionIsReported) {
  compare({plus(x, first(weights({kRows, kColumns}), m))});
  EXPECT_TRUE(cut_to_size(*bounded, inputs_for(2, 2)));
  EXPECT_FALSE(cut_to_size(*bounded, inputs_for(2, 1))) << "one row broadcasts";
  EXPECT_FALSE(cut_to_size(*bounded, inputs_for(2, 3)));
}

TEST_F(Bounds, WhatHasNoBoundStaysForTheHost) {
  compare({add(Range{}, {integer(0), n, integer(1)}), relu(x)});
  EXPECT_FALSE(is_static());
  EXPECT_EQ(bounded->padded, (std::map<size_t, int>{{1, 2}}));
  EXPECT_EQ(answered, answerable);
}

TEST_F(Bounds, SuppressesAndCrops) {
  const Node& picks = add_node(NonMaxSuppression{}, {reshape(x, {1, -1, 4}), reshape(column(x, 1), {1, -1}), m,
                                                     number(0.3), number(-INFINITY), number(0)});
  Value* kept = first(reshape(picks.output(0), {-1}), reshape(picks.output(2), {}));
  Value* boxes = times(gather(x, kept), number(0.3));
  Value* images = cast(is_positive(kept), DType::int32);
  Value* crops = add(CropAndResize{}, {weights({2, 5, 5, 2}), boxes, images, ints({3, 3})});
  expect_always_bounded({picks.output(1), kept, conv(crops, {2, 2, 2, 3})});
}

TEST_F(Bounds, FindsDistinctValuesAndCombinesSets) {
  Value* labels = add(ArgReduce{1}, {x});
  Values outputs = add_node(Unique{}, {labels}).outputs();
  Value* a = cast(x, DType::int32);
  for (const SetKind kind : {SetKind::set_union, SetKind::intersection, SetKind::difference}) {
    for (const Values& sets : {Values{a, slice(a, {0, 1}, {kRows, 3})}, Values{a, times(a, a)},
                               Values{reshape(a, {1, -1}), reshape(column(first(a, m), 0), {1, -1})}}) {
      std::ranges::copy(add_node(SetOperation{kind}, sets).outputs(), std::back_inserter(outputs));
    }
  }
  expect_always_bounded(outputs);
  EXPECT_EQ(bounded->graph.outputs()[0]->dims(), Dims{kColumns});
}

TEST_F(Bounds, BranchesMayReturnDifferentSizes) {
  Region all({x});
  Region some({x});
  Graph second = some.returning({some.add(Concat{0}, {some.positive_rows(some.in[0]), some.in[0]}), some.in[0]});
  const Node& chosen =
      with_regions(If{}, {is_positive(m), x}, all.returning({all.in[0], all.in[0]}), std::move(second));
  expect_always_bounded({chosen.output(0), plus(chosen.output(1), x)});
}

TEST_F(Bounds, ALoopsStateMayShrink) {
  const Values state = {integer(0), m, x};
  Region condition(state);
  Region body(state);
  Value* fewer = body.positive_rows(body.plus(body.in[2], body.number(-1)));
  const Node& loop = with_regions(
      While{}, state, condition.returning({condition.apply(Formula::less, {condition.in[0], condition.in[1]})}),
      body.returning({body.plus(body.in[0], body.integer(1)), body.in[1], fewer}));
  expect_always_bounded({loop.output(2)});
}

TEST_F(Bounds, AStateThatKeepsGrowingHasNoBound) {
  const Values state = {integer(0), m, x};
  Region condition(state);
  Region body(state);
  Value* doubled = body.add(Concat{0}, {body.in[2], body.in[2]});
  compare({with_regions(While{}, state,
                        condition.returning({condition.apply(Formula::less, {condition.in[0], condition.in[1]})}),
                        body.returning({body.plus(body.in[0], body.integer(1)), body.in[1], doubled}))
               .output(2)});
  EXPECT_FALSE(is_static());
  EXPECT_EQ(answered, answerable);
}

/// Every value in it is a float32 matrix.
struct RandomDraft : Draft {
  int64_t below(int64_t limit) { return static_cast<int64_t>(random() % limit); }
  bool coin() { return below(2) == 1; }
  Value* any() { return values[values.size() - 1 - below(std::min<int64_t>(std::ssize(values), 3))]; }
  Value* small() {
    const std::array choices = {integer(below(4)), m, length(any(), below(2))};
    return choices[below(3)];
  }
  Value* position() { return coin() ? small() : apply(Formula::sub, {small(), integer(2)}); }
  Value* as_row(Value* value) { return add(ExpandDims{{}, 0}, {cast(value, DType::float32)}); }

  Value* step(Value* a) {
    // clang-format off
    switch (below(20)) {
      case 0: return positive_rows(a);
      case 1: return transpose(a, {1, 0});
      case 2: return plus(a, coin() ? relu(a) : any());
      case 3: return add(Concat{below(2)}, {a, coin() ? a : any(), any()});
      case 4: return add(Slice{.open_begin = below(4), .open_end = below(4)}, {a, list({position(), position()}), list({position(), position()}), ints({coin() ? 1 : -1, coin() ? 2 : -2})});
      case 5: return as_row(add(Slice{.index = 1}, {a, list({position()}), ints({0}), ints({1})}));
      case 6: return pad_rows(a, position(), small(), static_cast<PadMode>(below(3)));
      case 7: return add(Reshape{}, {a, coin() ? list({small(), integer(-1)}) : list({integer(-1), small()})});
      case 8: return add(Reshape{}, {a, list({length(a, 1), length(a, 0)})});
      case 9: return add(Reduce{static_cast<Reduction>(below(5)), true}, {a, coin() ? ints({below(2)}) : ints({0, 1})});
      case 10: return as_row(add(ArgReduce{below(2), coin()}, {a}));
      case 11: return add(Scan{coin() ? Reduction::sum : Reduction::max, below(2), coin(), coin()}, {a});
      case 12: return add(MatMul{.transpose_a = true}, {a, coin() ? a : any()});
      case 13: return add(Tile{}, {a, list({small(), integer(1 + below(2))})});
      case 14: return cast(add_node(TopK{}, {a, small()}).output(below(2)), DType::float32);
      case 15: return as_row(add(GatherNd{}, {coin() ? a : any(), where(is_positive(a))}));
      case 16: return scattered(a, where(is_positive(a)));
      case 17: return add_node(Split{0, 2}, coin() ? Values{a} : Values{a, list({small(), integer(-1)})}).output(below(2));
      case 18: return as_row(add_node(Unique{}, {reshape(a, {-1})}).output(below(2)));
      default: return add(Broadcast{}, {as_row(add(Range{}, {position(), length(a, 1), integer(1 + below(2))})), list({small(), length(a, 1)})});
    }
    // clang-format on
  }
  Value* scattered(Value* a, Value* indices) {
    return add(Scatter{static_cast<ScatterMode>(below(5))}, {a, indices, cast(column(indices, 0), DType::float32)});
  }

  Values values = {x};
};

TEST(RandomBounds, GiveTheSameAnswersOrSayThatTheyFailed) {
  int graphs = 0;
  int static_graphs = 0;
  int answerable = 0;
  int answered = 0;
  for (int seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomDraft draft;
    draft.random.seed(seed);
    try {
      for (int step = 0; step <= seed % 4; ++step) draft.values.push_back(draft.step(draft.any()));
      draft.values.push_back(draft.add(Softmax{}, {draft.any()}));
      draft.compare(draft.values);
    } catch (const Error&) {
      continue;  // The shapes never fit.
    }
    if (draft.answerable == 0) continue;
    ++graphs;
    static_graphs += draft.is_static() ? 1 : 0;
    answerable += draft.answerable;
    answered += draft.answered;
  }
  EXPECT_GT(graphs, 600);
  EXPECT_GT(static_graphs, graphs * 9 / 10);
  EXPECT_GT(answered, answerable * 9 / 10);
}

}  // namespace
}  // namespace hotgraph::passes
