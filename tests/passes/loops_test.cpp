#include "ir/loop_state.h"
#include "ir/ops/checks.h"
#include "ir/ops/lists.h"
#include "ir/ops/random.h"
#include "ir/recurrence.h"
#include "passes/fixture.h"

namespace hotgraph::passes {
namespace {

struct Loops : PassTest {
  using Step = std::function<Values(Sketch& body, Value* index, const Values& state)>;

  /// The state after `step` for each index below the int64 `count`.
  Values repeat(Value* count, Values state, const Step& step) {
    state.insert(state.begin(), {scalar(DType::int64, 0), count});
    Sketch condition;
    Sketch body;
    for (const Value* value : state) {
      condition.input(value->shape(), value->dtype());
      body.input(value->shape(), value->dtype());
    }
    const Values& last = body.drawn.inputs();
    Values next = step(body, last[0], {last.begin() + 2, last.end()});
    next.insert(next.begin(), {body.plus(last[0], body.scalar(DType::int64, 1)), last[1]});
    Value* goes_on = condition.apply(Formula::less, {condition.drawn.inputs()[0], condition.drawn.inputs()[1]});
    const Values results = with_regions(While{}, state, condition.returning({goes_on}), body.returning(next)).outputs();
    return {results.begin() + 2, results.end()};
  }

  static Value* any_shape(Sketch& sketch) { return sketch.scalar(DType::int64, kAny); }

  /// map_fn(relu, x), as TensorFlow spells it.
  Value* mapped(Value* x) {
    Value* count = reshape(extent(x, 0), {});
    const Values lists = {add(ListOf{}, {x}), add(ListNew{}, {count, any_shape(*this)})};
    const Values last = repeat(count, lists, [](Sketch& body, Value* index, const Values& state) -> Values {
      Value* row = body.relu(body.add(ListRead{}, {state[0], any_shape(body), index}));
      return {state[0], body.add(ListWrite{}, {state[1], index, row})};
    });
    return add(ListRead{}, {last[1], any_shape(*this)});
  }

  /// h = tanh([x[t], h] w), as TensorFlow 1's cells spell it.
  Value* recurred(Value* x) {
    const Tensor kernel = *constant_of(weights({3 + 5, 5}));
    const auto step = [&](Sketch& body, Value* index, const Values& state) -> Values {
      Value* joined = body.add(Concat{1}, {body.add(Gather{}, {state[0], index}), state[1]});
      return {state[0], body.apply(Formula::tanh, {body.add(MatMul{}, {joined, body.constant(kernel)})})};
    };
    return repeat(scalar(DType::int64, x->dims()[0]), {x, weights({2, 5})}, step)[1];
  }

  static Value* all_below(Sketch& sketch, Value* x, double limit) {
    return sketch.apply(Formula::less,
                        {sketch.add(Reduce{Reduction::max}, {x, sketch.ints({0})}), sketch.number(limit)});
  }
};

TEST_F(Loops, ListsOfOneShapeBecomeTensorsThatAreUpdatedInPlace) {
  const std::string ops = specialized({mapped(mapped(input({kAny, kAny})))}, {{100, 3}});
  EXPECT_EQ(ops.find("list"), std::string::npos) << ops;
  EXPECT_EQ(result.outputs()[0]->dims(), (Dims{100, 3}));
  EXPECT_NE(in_place_update(first<While>().regions()[1], first<While>().inputs().size() - 1), nullptr);
}

TEST_F(Loops, AShortLoopUnrollsIntoViewsAndAConcat) {
  EXPECT_EQ(specialized({mapped(input({kAny, kAny}))}, {{2, 3}}),
            "slice relu slice relu expand_dims expand_dims concat");
}

TEST_F(Loops, AMovingIndexBecomesAGather) {
  Value* x = input({kAny, 3});
  const auto step = [](Sketch& body, Value* index, const Values& state) -> Values {
    Value* begin = body.reshape(index, {1});
    return {state[0], body.plus(state[1], body.add(Slice{.index = 1}, {state[0], begin, begin, body.ints({1})}))};
  };
  specialized({repeat(reshape(extent(x, 0), {}), {x, weights({3})}, step)[1]}, {{100, 3}});
  for (const Node& node : first<While>().regions()[1].nodes()) {
    EXPECT_TRUE(!node.as<Slice>() || constant_of(node.input(1)));
  }
}

TEST_F(Loops, AllStepsAreProjectedAtOnce) {
  EXPECT_EQ(specialized({recurred(input({100, 2, 3}))}, {{100, 2, 3}}),
            "matmul while{less}{gather matmul add tanh add}");
  const auto recurrence = Recurrence::of(first<While>());
  ASSERT_TRUE(recurrence);
  EXPECT_EQ(recurrence->units, 5);
  EXPECT_EQ(recurrence->most_steps, 100);
}

TEST_F(Loops, AShortRecurrenceStaysALoopOnlyIfAsked) {
  const std::vector<Dims> shapes = {{4, 2, 3}};
  EXPECT_EQ(specialized({recurred(input({4, 2, 3}))}, shapes).find("while"), std::string::npos);
  const Graph kept = specialize(drawn, shapes, true);
  EXPECT_TRUE(ops_of(kept).starts_with("matmul while")) << ops_of(kept);
  expect_same_answers(drawn, kept, shapes);
}

TEST_F(Loops, AnAssertLeavesItsLoop) {
  const auto step = [](Sketch& body, Value* /*index*/, const Values& state) -> Values {
    body.add_node(Assert{}, {all_below(body, state[0], 5), state[0]});
    return {body.relu(state[0])};
  };
  specialized(repeat(scalar(DType::int64, 100), {input({kAny})}, step), {{9}});
  EXPECT_FALSE(first<While>().has_effects());
  EXPECT_EQ(first<Assert>().input(1)->dims(), Dims{4});
}

TEST_F(Loops, AnAssertOfShapesCostsNothing) {
  Value* x = input({kAny});
  add_node(Assert{}, {apply(Formula::less, {reshape(extent(x, 0), {}), scalar(DType::int64, 10)}), x});
  EXPECT_EQ(specialized({relu(x)}, {{9}}), "relu");
}

TEST_F(Loops, DropoutThatKeepsAllFoldsAway) {
  Value* x = input({kAny});
  Value* shape = shape_of(x);
  const Values stream = add_node(RandomStream{}, {shape}).outputs();
  Value* noise = add(Random{}, {shape, stream[0], stream[1]});
  Value* kept = apply(Formula::less_equal, {number(0), noise});
  EXPECT_EQ(optimized({relu(times(x, apply(Formula::floor, {plus(number(1), noise)})))}), "relu");
  EXPECT_EQ(optimized({relu(times(x, cast(kept, DType::float32)))}), "relu");
  EXPECT_EQ(optimized({relu(apply(Formula::select, {kept, x, number(0)}))}), "relu");
}

}  // namespace
}  // namespace hotgraph::passes
