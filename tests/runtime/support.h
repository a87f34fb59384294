#pragma once

#include <atomic>
#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>
#include <unistd.h>

#include "base/file.h"
#include "host/evaluate.h"
#include "ir/builder.h"
#include "runtime/core.h"

namespace hotgraph::runtime {

inline Tensor floats(const std::vector<float>& values) { return Tensor::of<float>({std::ssize(values)}, values); }

/// What `work` throws.
inline std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

#define EXPECT_ERROR(statement, text) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, ::hotgraph::runtime::error_of([&] { statement; }))

/// A file that is removed at the end of the test.
struct ScratchFile {
  ~ScratchFile() { std::remove(path.c_str()); }

  std::string read() const { return std::string(MappedFile::open(path)->text()); }
  void write(std::string_view bytes) const { std::ofstream(path, std::ios::binary) << bytes; }

  std::filesystem::path path = std::filesystem::temp_directory_path() / ("runtime_test_" + std::to_string(getpid()));
};

/// An accelerator that computes on the host, takes anything but `abs`, and counts what it is asked for.
class FakeBackend final : public plan::Backend {
 public:
  std::string description() const override { return "fake"; }
  bool is_accelerator() const override { return true; }
  bool supports(const ir::Node& node) const override { return !ir::is_formula(node.op(), ir::Formula::abs); }
  plan::Tuning tuning() const override { return {{"tuned", std::to_string(tuned)}}; }

  std::unique_ptr<plan::Program> compile(const ir::Graph& graph, const plan::CompileOptions& options) override {
    ++compiled;
    if (options.tune) ++tuned;
    return std::make_unique<Program>(graph, instantiated);
  }

  std::atomic<int> compiled = 0;
  std::atomic<int> tuned = 0;
  std::atomic<int> instantiated = 0;

 private:
  struct Execution final : plan::Execution {
    explicit Execution(const ir::Graph& graph) : graph(graph) {}

    std::vector<Tensor> run_deferring(std::span<const Tensor> inputs, const std::set<size_t>& deferred) override {
      EXPECT_FALSE(busy.exchange(true)) << "two threads share an execution";
      std::vector<Tensor> results = held = host::evaluate(graph, inputs);
      for (const size_t index : deferred) results[index] = {};
      busy = false;
      return results;
    }
    bool fetch(std::map<size_t, Tensor>& results) override {
      for (auto& [index, result] : results) std::copy_n(held[index].data(), result.byte_size(), result.mutable_data());
      return true;
    }
    bool has_overflowed() const override {
      const auto is_narrow = [](const ir::Node& node) { return node.precision == Precision::fp16; };
      return std::ranges::any_of(graph.nodes(), is_narrow) && std::ranges::max(held[0].values<float>()) > 65504;
    }
    double time_compute(std::span<const Tensor> /*inputs*/) override { return 1; }

    const ir::Graph& graph;
    std::vector<Tensor> held;
    std::atomic<bool> busy = false;
  };

  struct Program final : plan::Program {
    Program(const ir::Graph& graph, std::atomic<int>& instantiated) : graph(graph), instantiated(instantiated) {}

    std::unique_ptr<plan::Execution> instantiate() const override {
      ++instantiated;
      return std::make_unique<Execution>(graph);
    }
    size_t kernel_count() const override { return 1; }
    size_t buffer_bytes() const override {
      size_t bytes = 0;
      for (const ir::Value* output : graph.outputs()) bytes += element_count(output->dims()) * size_of(output->dtype());
      return bytes;
    }

    const ir::Graph& graph;
    std::atomic<int>& instantiated;
  };
};

using Body = std::function<ir::Value*(ir::Builder&, ir::Value* x)>;

/// A model from a float32 vector "x" to "y".
inline Contents model_of(const Body& body) {
  ir::Graph graph;
  ir::Builder builder(graph);
  graph.set_outputs({body(builder, graph.add_input({DType::float32, {kUnknown}}))});
  Contents contents;
  contents.signatures.push_back({"serving_default", {"x"}, {"y"}, std::move(graph)});
  return contents;
}

}  // namespace hotgraph::runtime
