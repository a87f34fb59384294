#include "base/parallel.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <fstream>
#include <optional>
#include <thread>

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/parallel_quota.h"
#include "hotgraph/error.h"

namespace hotgraph {
namespace {

constexpr int64_t kCostly = 1 << 20;

bool visits_each_item_once(int64_t count) {
  std::vector<std::atomic<int>> visits(count);
  const int threads = thread_count();
  parallel_for(count, kCostly, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) visits[item] += thread_index() < threads ? 1 : 2;
  });
  return std::ranges::all_of(visits, [](const auto& times) { return times == 1; });
}

TEST(Parallel, VisitsEachItemOnceOnEitherKindOfThreads) {
  for (const bool on_openmp : {false, true}) {
    std::optional<OpenMpScope> scope;
    if (on_openmp) scope.emplace();
    for (const int threads : {5, 1, 2}) {
      const ThreadLimit limit(threads);
      for (const int64_t count : {0, 1, 2, 7, 1000})
        EXPECT_TRUE(visits_each_item_once(count)) << threads << " " << count;
    }
  }
}

TEST(Parallel, EachThreadHasItsOwnIndexAndKeepsInnerLoops) {
  const ThreadLimit limit(3);
  std::array<std::atomic<int>, 3> arrivals{};
  parallel_for(3, kCostly, [&](int64_t /*begin*/, int64_t /*end*/) {
    ++arrivals.at(thread_index());
    while (arrivals[0] + arrivals[1] + arrivals[2] < 3) std::this_thread::yield();
    const std::thread::id own = std::this_thread::get_id();
    parallel_for(100, kCostly, [&](int64_t, int64_t) { EXPECT_EQ(std::this_thread::get_id(), own); });
  });
  for (const auto& count : arrivals) EXPECT_EQ(count, 1);
}

TEST(Parallel, GoesOnAfterAnError) {
  const ThreadLimit limit(3);
  EXPECT_THROW(parallel_for(100, kCostly, [](int64_t, int64_t) { throw Error("no"); }), Error);
  EXPECT_TRUE(visits_each_item_once(100));
}

TEST(Parallel, EndsThoughNoHelperComes) {
  const ThreadLimit limit(3);
  ASSERT_TRUE(visits_each_item_once(100));
  // The child of a fork has lost the helpers.
  const pid_t child = fork();
  if (child == 0) _exit(visits_each_item_once(100) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Parallel, ReadsAContainersQuota) {
  const auto folder = std::filesystem::path(testing::TempDir()) / ("cgroup" + std::to_string(getpid()));
  std::filesystem::create_directories(folder / "cpu");
  const auto quota_with = [&](const char* file, const char* text) {
    std::ofstream(folder / file) << text;
    return cpu_quota(folder);
  };
  EXPECT_EQ(quota_with("cpu/cpu.cfs_period_us", "100000\n"), std::nullopt);
  EXPECT_EQ(quota_with("cpu/cpu.cfs_quota_us", "-1\n"), std::nullopt);
  EXPECT_EQ(quota_with("cpu/cpu.cfs_quota_us", "400000\n"), 4);
  EXPECT_EQ(quota_with("cpu.max", "max 100000\n"), std::nullopt);
  EXPECT_EQ(quota_with("cpu.max", "150000 100000\n"), 2);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace hotgraph
