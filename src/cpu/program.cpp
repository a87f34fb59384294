#include "cpu/program.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/stopwatch.h"
#include "cpu/sequence.h"
#include "cpu/timekeeper.h"

namespace hotgraph::cpu {
namespace {

/// The threads that a program runs on.
struct Threads {
  int count;
  bool are_openmp;

  class Scope {
   public:
    explicit Scope(const Threads& threads) : limit_(threads.count) {
      if (threads.are_openmp) openmp_.emplace();
    }

   private:
    ThreadLimit limit_;
    std::optional<OpenMpScope> openmp_;
  };
};

class Execution final : public plan::Execution {
 public:
  Execution(const Sequence& sequence, Threads threads) : bound_(sequence), threads_(threads) {}

  std::vector<Tensor> run_deferring(std::span<const Tensor> inputs, const std::set<size_t>& deferred) override {
    const Threads::Scope scope(threads_);
    require(inputs.size() == bound_.inputs.size(), "expected {} inputs, found {}", bound_.inputs.size(), inputs.size());
    for (size_t index = 0; index < inputs.size(); ++index) {
      if (inputs[index].dtype() != bound_.inputs[index].dtype() ||
          inputs[index].shape() != bound_.inputs[index].shape()) {
        fail("input {} must be {}, found {}", index, ir::type_of(bound_.inputs[index]), ir::type_of(inputs[index]));
      }
      copy(inputs[index], bound_.inputs[index]);
    }
    bound_();
    std::vector<Tensor> results(bound_.outputs.size());
    for (size_t index = 0; index < results.size(); ++index) {
      if (deferred.contains(index)) continue;
      results[index] = Tensor(bound_.outputs[index].dtype(), bound_.outputs[index].shape());
      copy(bound_.outputs[index], results[index]);
    }
    return results;
  }

  bool fetch(std::map<size_t, Tensor>& results) override {
    const Threads::Scope scope(threads_);
    for (auto& [index, result] : results) copy(bound_.outputs[index], result);
    return false;
  }

  double time_compute(std::span<const Tensor> /*inputs*/) override {
    const Threads::Scope scope(threads_);
    return milliseconds_of(std::cref(bound_));
  }

  std::vector<StepProfile> profile(double seconds) override {
    const Threads::Scope scope(threads_);
    Timekeeper timekeeper;
    repeat_for(seconds, [&] {
      timekeeper.begin_call();
      bound_();
    });
    return timekeeper.steps();
  }

 private:
  Sequence::Bound bound_;
  Threads threads_;
};

class Program final : public plan::Program {
 public:
  Program(ir::Graph graph, Device& device, const Progress& progress)
      : graph_(std::move(graph)),
        sequence_(graph_, device, progress),
        threads_{device.threads, sequence_.uses_openmp()} {}

  std::unique_ptr<plan::Execution> instantiate() const override {
    const Threads::Scope scope(threads_);
    return std::make_unique<Execution>(sequence_, threads_);
  }

  size_t kernel_count() const override { return sequence_.kernel_count(); }
  size_t buffer_bytes() const override { return sequence_.buffer_bytes(); }
  std::span<const StepProfile> outline() const override { return sequence_.steps(); }

  /// With one execution, if no other program holds its weights.
  size_t total_bytes() const {
    size_t total = buffer_bytes() + sequence_.held_bytes();
    for (const ir::Value* input : graph_.inputs()) total += element_count(input->dims()) * size_of(input->dtype());
    return total;
  }

 private:
  ir::Graph graph_;
  Sequence sequence_;
  Threads threads_;
};

}  // namespace

std::unique_ptr<plan::Program> compile_program(ir::Graph graph, Device& device, const plan::Budget& budget,
                                               const Progress& progress) {
  // A kernel's work is divided among threads when it is made.
  const ThreadLimit limit(device.threads);
  auto program = std::make_unique<Program>(std::move(graph), device, progress);
  budget.expect_to_fit(program->total_bytes());
  return program;
}

}  // namespace hotgraph::cpu
