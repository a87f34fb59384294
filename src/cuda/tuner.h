#pragma once

#include "cuda/test_bench.h"

namespace hotgraph::cuda {

/// Chooses each step's tactic, and remembers the winners of its timings here and on disk. Threads may share it.
class Tuner {
 public:
  Tuner(Gpu& gpu, Library& library, DiskCache cache);

  struct Choice {
    const Step* step;
    const Tactic* tactic;

    bool operator==(const Choice&) const = default;
  };
  struct Choices {
    /// In turn, with the fusions that pay in place of their steps.
    std::vector<Choice> steps;
    bool overlap;

    bool operator==(const Choices&) const = default;
  };

  /// Times the candidates of each step and fusion that has no winner yet.
  void tune(const Blueprint& blueprint, const Weights& weights, const Progress& progress);
  /// A step's winner; or else the most promising tactic that needs no compiling; or else the most promising one.
  Choices choose(const Blueprint& blueprint);

  plan::Tuning winners() const;
  void adopt(const plan::Tuning& winners);

 private:
  /// An answer that came close to a problem's winner.
  struct Rival {
    std::string problem;
    std::string name;
    /// Goes with the time that it might save.
    double stake;
  };

  /// Times a step's candidates by themselves, and a fusion's `parts` too, and remembers the winner.
  std::vector<Rival> race(const Step& step, std::span<const Step> parts, const TestBench& bench);
  /// Tries each rival in the whole program, where the cache and the neighbouring kernels are as in a call.
  void challenge(const Blueprint& blueprint, std::vector<Rival> rivals, const TestBench& bench);
  std::vector<Choice> choose_each(std::span<const Step> steps);
  const Tactic* winner(const Step& step);
  const Tactic* recalled(const Step& step);
  std::optional<std::string> recall(const std::string& problem);
  void remember(const std::string& problem, const std::string& winner);
  /// The same, but not on disk.
  void suppose(const std::string& problem, const std::string& winner);

  Gpu& gpu_;
  Library& library_;
  DiskCache cache_;
  /// Starts every key: a winner means nothing to another GPU, or to other kernels.
  std::string context_;
  mutable std::mutex mutex_;
  plan::Tuning winners_;
};

}  // namespace hotgraph::cuda
