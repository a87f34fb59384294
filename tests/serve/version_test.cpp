// Batching. Each test holds the version's one context while jobs pile up, so that no timing decides what it sees.
#include "serve/version.h"

#include <latch>

#include "formats/scratch.h"

namespace hotgraph::serve {
namespace {

using testing::IsSubstring;

/// y = table[index] + bias, with an index for each row. The running sum mixes the rows.
constexpr std::string_view kGraph = R"(
  node { name: 'index' op: 'Placeholder' attr { key: 'dtype' value { type: DT_INT32 } }
         attr { key: 'shape' value { shape { dim { size: -1 } dim { size: -1 } } } } }
  node { name: 'bias' op: 'Placeholder' attr { key: 'dtype' value { type: DT_INT32 } }
         attr { key: 'shape' value { shape {} } } }
  node { name: 'table' op: 'Const' attr { key: 'dtype' value { type: DT_INT32 } } attr { key: 'value' value {
         tensor { dtype: DT_INT32 tensor_shape { dim { size: 4 } } int_val: [0, 10, 20, 30] } } } }
  node { name: 'zero' op: 'Const' attr { key: 'dtype' value { type: DT_INT32 } }
         attr { key: 'value' value { tensor { dtype: DT_INT32 } } } }
  node { name: 'found' op: 'GatherV2' input: ['table', 'index', 'zero'] }
  node { name: 'y' op: 'AddV2' input: ['found', 'bias'] }
  node { name: 'running_sum' op: 'Cumsum' input: ['y', 'zero'] }
  versions { producer: 1000 }
)";

Tensor column(const std::vector<int32_t>& values) { return Tensor::of<int32_t>({std::ssize(values), 1}, values); }

class Batching : public ScratchTest {
 protected:
  void start(const std::string& output = "y") {
    options.model.outputs = {output};
    options.devices = {Device::named("cpu")};
    options.contexts = 1;
    version.emplace("m", 1, load_replicas(write("m.pbtxt", std::string(kGraph)), options, {}), options, metrics);
    version->submit({&version->signature(""),
                     {},
                     [] { return false; },
                     [this](const auto&, const auto&) {
                       is_held.count_down();
                       is_released.wait();
                     }});
    is_held.wait();
  }

  std::future<Tensor> submit(const Tensor& index, int32_t bias = 0, bool is_abandoned = false) {
    const auto promise = std::make_shared<std::promise<Tensor>>();
    std::future<Tensor> result = promise->get_future();
    version->submit({&version->signature(""),
                     {{"index", index}, {"bias", Tensor::scalar(bias)}},
                     [=] { return is_abandoned; },
                     [=](const NamedTensors& outputs, const std::exception_ptr& error) {
                       error ? promise->set_exception(error) : promise->set_value(outputs.begin()->second);
                     }});
    return result;
  }

  /// Lets the jobs run, unloads the version, and returns how many calls of the engine succeeded.
  int finish() {
    is_released.count_down();
    version.reset();
    const std::string text = metrics.text(0);
    const std::string series = "hotgraph_batch_requests_count{model=\"m\"}";
    return std::stoi(text.substr(text.find(series) + series.size()));
  }

  ServeOptions options;
  Metrics metrics;
  std::latch is_held{1};
  std::latch is_released{1};
  std::optional<Version> version;
};

Refusal refusal_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error&) {
    return Refusal::of(std::current_exception());
  }
  return {Code::ok, ""};
}

TEST_F(Batching, JoinsWaitingJobsAndGivesEachItsOwnRows) {
  start();
  auto first = submit(column({3}));
  auto second = submit(column({1, 2}));
  auto third = submit(column({0}));
  EXPECT_EQ(finish(), 1);
  EXPECT_EQ(first.get(), column({30}));
  EXPECT_EQ(second.get(), column({10, 20}));
  EXPECT_EQ(third.get(), column({0}));
}

TEST_F(Batching, JoinsOnlyJobsThatAreAlike) {
  start();
  auto first = submit(column({1}));
  auto other_bias = submit(column({1}), 5);
  auto wider = submit(Tensor::of<int32_t>({1, 2}, {2, 3}));
  auto empty = submit(column({}));
  auto like_the_first = submit(column({2}));
  EXPECT_EQ(finish(), 4);
  EXPECT_EQ(first.get(), column({10}));
  EXPECT_EQ(other_bias.get(), column({15}));
  EXPECT_EQ(wider.get(), Tensor::of<int32_t>({1, 2}, {20, 30}));
  EXPECT_EQ(empty.get(), column({}));
  EXPECT_EQ(like_the_first.get(), column({20}));
}

TEST_F(Batching, JoinsNothingIfRowsDependOnEachOther) {
  start("running_sum");
  auto first = submit(column({1, 2}));
  auto second = submit(column({3, 1}));
  EXPECT_EQ(finish(), 2);
  EXPECT_EQ(first.get(), column({10, 30}));
  EXPECT_EQ(second.get(), column({30, 40}));
}

TEST_F(Batching, KeepsToTheLargestBatchAndToWarmSizes) {
  options.max_batch = 6;
  start();
  auto oversized = submit(column({1, 1, 1, 1, 1, 1, 1}));
  for (int job = 0; job < 11; ++job) submit(column({1}));
  EXPECT_EQ(finish(), 4) << "7 rows, and then 6, 4 and 1";
  EXPECT_EQ(oversized.get().shape(), Dims({7, 1}));
}

TEST_F(Batching, LetsAMalformedJobFailAlone) {
  start();
  auto before = submit(column({1}));
  auto out_of_range = submit(column({99}));
  auto wrong_type = submit(Tensor::of<float>({1, 1}, {1}));
  auto after = submit(column({2, 3}));
  finish();
  EXPECT_EQ(before.get(), column({10}));
  EXPECT_EQ(after.get(), column({20, 30}));
  EXPECT_PRED_FORMAT2(IsSubstring, "99", refusal_of([&] { out_of_range.get(); }).what());
  EXPECT_EQ(refusal_of([&] { wrong_type.get(); }).code(), Code::invalid_argument);
}

TEST_F(Batching, RefusesWhatDoesNotFitInTheQueue) {
  options.max_queue = 2;
  start();
  submit(column({1}));
  auto last = submit(column({2}));
  EXPECT_EQ(refusal_of([&] { submit(column({3})); }).code(), Code::unavailable);
  finish();
  EXPECT_EQ(last.get(), column({20}));
}

TEST_F(Batching, MakesRoomByDroppingAnAbandonedJob) {
  options.max_queue = 1;
  start();
  auto abandoned = submit(column({1}), 0, true);
  auto wanted = submit(column({2}));
  EXPECT_EQ(refusal_of([&] { abandoned.get(); }).code(), Code::cancelled);
  finish();
  EXPECT_EQ(wanted.get(), column({20}));
}

TEST_F(Batching, DoesNotRunForAClientThatHasGone) {
  start();
  auto abandoned = submit(column({1}), 0, true);
  auto wanted = submit(column({2}));
  finish();
  EXPECT_EQ(refusal_of([&] { abandoned.get(); }).code(), Code::cancelled);
  EXPECT_EQ(wanted.get(), column({20}));
}

}  // namespace
}  // namespace hotgraph::serve
