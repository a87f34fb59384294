#include "hotgraph/serve.h"

#include "serve/service.h"

namespace hotgraph::serve {
namespace {

void check(const ServeOptions& options) {
  require(options.model_path.empty() != options.config_file.empty(), "name either a model or a config file");
  require(options.grpc_port || options.rest_port, "both gRPC and REST are turned off");
  require(options.contexts >= 0 && options.max_batch > 0 && options.max_queue > 0,
          "the contexts, the batch and the queue must each be at least 1");
  require(options.max_request_bytes <= INT32_MAX, "a request cannot be 2 GiB or more");
}

void wait_for(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stop, [] { return false; });
}

void run(const ServeOptions& options, const std::stop_token& stop) {
  check(options);
  const std::optional<Tls> tls = read_tls(options.tls);
  Metrics metrics;
  Allowance allowance(options.max_pending_bytes);
  // As with Serving, an open port means that the models are ready.
  Catalog catalog(options, metrics, stop);
  if (stop.stop_requested()) return;

  const Service service{options, catalog, metrics, allowance};
  std::unique_ptr<Listener> grpc = options.grpc_port ? listen_for_grpc(service, tls) : nullptr;
  std::unique_ptr<Listener> http = options.rest_port ? listen_for_http(service, tls) : nullptr;
  std::vector<std::string> places;
  if (grpc) places.push_back("gRPC on " + address_of(options.host, grpc->port()));
  if (http) places.push_back("REST on " + address_of(options.host, http->port()));
  options.log(fmt::format("listening for {}{}", fmt::join(places, " and "), tls ? ", with TLS" : ""));

  wait_for(stop);
  options.log("stopping once the requests in progress are answered");
  // Neither may go on taking requests while the other finishes its own.
  const std::jthread other([&] { http.reset(); });
  grpc.reset();
}

}  // namespace
}  // namespace hotgraph::serve

void hotgraph::hotgraph_serve(const ServeOptions& options, const std::stop_token& stop) {
  std::mutex log_mutex;
  ServeOptions in_turn = options;
  in_turn.log = [&](std::string_view line) {
    const std::scoped_lock lock(log_mutex);
    options.log(line);
  };
  serve::run(in_turn, stop);
}
