#include "cuda/recording.h"

#include "base/trace.h"

namespace hotgraph::cuda {
namespace {

/// A stream whose launches are added to a graph, and not run.
class Capture {
 public:
  /// Into `body`, which a conditional node owns, or else into a new graph.
  explicit Capture(CUgraph body = nullptr) : owns_graph_(body == nullptr) {
    constexpr CUstreamCaptureMode kMode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
    if (body) {
      conditional_driver().begin_capture_into(stream_.get(), body, nullptr, nullptr, 0, kMode);
    } else {
      driver().begin_capture(stream_.get(), kMode);
    }
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    if (!graph_) driver().end_capture.unchecked(stream_.get(), &graph_);
    if (graph_ && owns_graph_) driver().destroy_graph.unchecked(graph_);
  }

  /// Takes launches from the front, up to the one that closes the region which `condition` controls.
  CUgraph add(std::span<const Launch>& launches, bool overlap, std::span<const char* const> names,
              CUgraphConditionalHandle condition = 0) {
    bool follows_kernel = false;
    while (!launches.empty()) {
      const TraceRange range(names.empty() ? "kernel" : names.last(launches.size()).front());
      const Launch& launch = launches.front();
      launches = launches.subspan(1);
      const bool overlaps = overlap && std::exchange(follows_kernel, launch.flow() == Flow::plain);
      if (launch.flow() == Flow::plain) {
        launch.enqueue(stream_.get(), overlaps);
      } else if (launch.flow() == Flow::closes) {
        launch.steering(condition).enqueue(stream_.get(), overlaps);
        break;
      } else {
        const auto [body, inner_condition] = open_region(launch, overlaps);
        Capture(body).add(launches, overlap, names, inner_condition);
      }
    }
    driver().end_capture(stream_.get(), &graph_);
    return graph_;
  }

 private:
  struct Frontier {
    CUgraph graph = nullptr;
    const CUgraphNode* nodes = nullptr;
    const CUgraphEdgeData* edges = nullptr;
    size_t count = 0;
  };

  Frontier frontier() const {
    Frontier at;
    CUstreamCaptureStatus status{};
    conditional_driver().capture_info(stream_.get(), &status, nullptr, &at.graph, &at.nodes, &at.edges, &at.count);
    return at;
  }

  /// Adds the kernel that sets a new condition, then the node that obeys it. Returns that node's empty body.
  std::pair<CUgraph, CUgraphConditionalHandle> open_region(const Launch& opener, bool overlaps) const {
    const ConditionalDriver& calls = conditional_driver();
    CUgraphNodeParams parameters{.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};
    CUDA_CONDITIONAL_NODE_PARAMS& region = parameters.conditional;
    region.type = opener.flow() == Flow::opens_loop ? CU_GRAPH_COND_TYPE_WHILE : CU_GRAPH_COND_TYPE_IF;
    region.size = 1;
    driver().current_context(&region.ctx);
    calls.create_condition(&region.handle, frontier().graph, region.ctx, 0, 0);
    opener.steering(region.handle).enqueue(stream_.get(), overlaps);

    const Frontier after = frontier();
    CUgraphNode node = nullptr;
    calls.add_node(&node, after.graph, after.nodes, nullptr, after.count, &parameters);
    calls.continue_after(stream_.get(), &node, nullptr, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    return {region.phGraph_out[0], region.handle};
  }

  StreamHandle stream_ = make_stream();
  bool owns_graph_;
  CUgraph graph_ = nullptr;
};

}  // namespace

Recording record(std::span<const Launch> launches, bool overlap, std::span<const char* const> names) {
  Capture capture;
  CUgraph graph = capture.add(launches, overlap, names);
  return Recording([&](CUgraphExec* instance) { driver().instantiate(instance, graph, 0); });
}

}  // namespace hotgraph::cuda
