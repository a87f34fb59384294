#include "serve/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace hotgraph::serve {
namespace {

using prometheus::Family;

const std::vector<double> kSeconds = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10};
const std::vector<double> kCounts = {1, 2, 4, 8, 16, 32, 64, 128};

double in_seconds(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

struct Metrics::Families {
  template <class Metric>
  Family<Metric>& add(prometheus::detail::Builder<Metric> builder, const std::string& name, const std::string& help) {
    return builder.Name("hotgraph_" + name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  Family<prometheus::Counter>& requests =
      add(prometheus::BuildCounter(), "requests_total", "Predict requests, by outcome.");
  Family<prometheus::Histogram>& request_seconds =
      add(prometheus::BuildHistogram(), "request_seconds", "From a request's arrival to its answer.");
  Family<prometheus::Histogram>& batch_requests =
      add(prometheus::BuildHistogram(), "batch_requests", "The requests in one call of an engine.");
  Family<prometheus::Histogram>& batch_seconds =
      add(prometheus::BuildHistogram(), "batch_seconds", "The time of one call of an engine.");
  Family<prometheus::Counter>& loads =
      add(prometheus::BuildCounter(), "loads_total", "Attempts to load a version, by outcome.");
  Family<prometheus::Gauge>& queue_length =
      add(prometheus::BuildGauge(), "queue_length", "The requests that wait for a context.");
  prometheus::Gauge& pending_bytes =
      add(prometheus::BuildGauge(), "pending_bytes", "The memory that requests in progress hold.").Add({});
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}
Metrics::~Metrics() = default;

void Metrics::count_request(const std::string& model, const std::string& protocol, Code code, Clock::time_point start) {
  families_->requests.Add({{"model", model}, {"protocol", protocol}, {"code", code_name(code)}}).Increment();
  // Quick refusals would make an overloaded server look fast.
  if (code != Code::ok) return;
  families_->request_seconds.Add({{"model", model}, {"protocol", protocol}}, kSeconds)
      .Observe(in_seconds(Clock::now() - start));
}

void Metrics::count_batch(const std::string& model, size_t requests, Clock::duration taken) {
  families_->batch_requests.Add({{"model", model}}, kCounts).Observe(requests);
  families_->batch_seconds.Add({{"model", model}}, kSeconds).Observe(in_seconds(taken));
}

void Metrics::change_queue_length(const std::string& model, int64_t by) {
  families_->queue_length.Add({{"model", model}}).Increment(by);
}

void Metrics::count_load(const std::string& model, bool succeeded) {
  families_->loads.Add({{"model", model}, {"outcome", succeeded ? "loaded" : "failed"}}).Increment();
}

std::string Metrics::text(size_t pending_bytes) const {
  families_->pending_bytes.Set(pending_bytes);
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

}  // namespace hotgraph::serve
