#include "plan/occupancy.h"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>

namespace hotgraph::plan {
namespace {

struct Placed {
  size_t bytes;
  size_t first;
  size_t last;
  size_t offset = 0;

  bool meets(const Placed& other) const {
    return first <= other.last && other.first <= last && offset < other.offset + other.bytes &&
           other.offset < offset + bytes;
  }
};

TEST(Occupancy, FindsTheLowestGap) {
  std::mt19937 random(1);
  for (const size_t steps : {1, 2, 13, 64}) {
    Occupancy occupancy(steps);
    std::vector<Placed> placed;
    while (placed.size() < 100) {
      const size_t first = random() % steps;
      Placed next{1 + random() % 9, first, first + random() % (steps - first)};
      while (std::ranges::any_of(placed, [&](const Placed& other) { return next.meets(other); })) ++next.offset;
      ASSERT_EQ(occupancy.place(next.bytes, next.first, next.last), next.offset);
      placed.push_back(next);
    }
  }
}

}  // namespace
}  // namespace hotgraph::plan
