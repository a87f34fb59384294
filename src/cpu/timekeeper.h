#pragma once

#include <unordered_map>

#include "cpu/kernel.h"
#include "hotgraph/profile.h"

namespace hotgraph::cpu {

/// While it lives, it times the steps that this thread runs, those in loops and branches too.
class Timekeeper {
 public:
  Timekeeper();
  Timekeeper(const Timekeeper&) = delete;
  Timekeeper& operator=(const Timekeeper&) = delete;
  ~Timekeeper();

  /// Null if there is none.
  static Timekeeper* current();

  /// Each call of the program must run the same steps.
  void begin_call();
  void time(const StepProfile& step, const Launch& launch);

  /// Of a typical call, in the order in which they first ran.
  std::vector<StepProfile> steps() const;

 private:
  struct Record {
    const StepProfile* step;
    size_t runs = 0;
    /// For each call.
    std::vector<double> ms;
  };

  std::vector<Record> records_;
  std::unordered_map<const StepProfile*, size_t> places_;
  size_t calls_ = 0;
  /// The time of all steps so far, by which a loop's own is told from that of its body.
  double total_ms_ = 0;
};

}  // namespace hotgraph::cpu
