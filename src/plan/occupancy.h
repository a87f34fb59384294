#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace hotgraph::plan {

/// Which bytes of an arena are taken at which steps. Placing a buffer takes about logarithmic time.
class Occupancy {
 public:
  explicit Occupancy(size_t steps);

  /// Takes the lowest bytes that are free from step `first` to step `last`, and returns their offset.
  size_t place(size_t bytes, size_t first, size_t last);

 private:
  /// The end of each run of bytes, by its start. Runs that touch are one.
  using Runs = std::map<size_t, size_t>;

  /// A node of a binary tree over the steps.
  struct Period {
    Runs throughout;
    Runs at_some_step;
  };

  /// Calls `visit(period, is_within)` on each period that meets the steps, down to those that lie within them.
  template <class Visit>
  void for_each_period(size_t first, size_t last, const Visit& visit, size_t index, size_t start, size_t length);

  size_t length_;
  std::vector<Period> periods_;
};

}  // namespace hotgraph::plan
