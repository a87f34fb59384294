#include "cpu/backend.h"

#include <fstream>

#include "base/error.h"
#include "base/parallel.h"
#include "cpu/primitive.h"
#include "cpu/program.h"
#include "cpu/rates.h"
#include "passes/passes.h"
#include "plan/storage.h"

namespace hotgraph::cpu {
namespace {

/// What the system could give without swapping.
size_t available_bytes() {
  std::ifstream lines("/proc/meminfo");
  size_t kibibytes = 0;
  for (std::string word; lines >> word;) {
    if (word == "MemAvailable:" && lines >> kibibytes) return kibibytes << 10;
  }
  return std::numeric_limits<size_t>::max();
}

class Backend final : public plan::Backend {
 public:
  Backend(int threads, size_t memory_limit) : plan::Backend(memory_limit), device_{threads, Ledger(budget())} {}

  std::string description() const override {
    return fmt::format("cpu ({} thread{})", device_.threads, device_.threads == 1 ? "" : "s");
  }
  bool is_accelerator() const override { return false; }
  Precision arithmetic_for(Precision precision) const override {
    return precision == Precision::int8 && has_exact_integer_products() ? precision : Precision::fp32;
  }

  Rates attainable_rates() override {
    const ThreadLimit limit(device_.threads);
    return measure_rates();
  }

  bool supports(const ir::Node& /*node*/) const override { return true; }

  std::unique_ptr<plan::Program> compile(const ir::Graph& graph, const plan::CompileOptions& options) override {
    ir::Graph own = graph.clone();
    if (options.simulate_rounding) plan::simulate_rounding(own);
    if (!has_exact_integer_products()) passes::widen_integer_layers(own);
    return compile_program(std::move(own), device_, budget(), options.progress);
  }

 private:
  Device device_;
};

}  // namespace

std::unique_ptr<plan::Backend> make_backend(int threads, size_t memory_limit) {
  require(threads >= 0, "the number of threads must not be negative, found {}", threads);
  return std::make_unique<Backend>(threads == 0 ? thread_count() : threads,
                                   memory_limit == 0 ? available_bytes() : memory_limit);
}

}  // namespace hotgraph::cpu
