// A server with TensorFlow Serving's protocol. It is a library of its own, hotgraph::serve, so that only a program
// that serves loads gRPC.
#pragma once

#include <chrono>
#include <stop_token>

#include "hotgraph/engine.h"

namespace hotgraph {

/// PEM files. With no certificate there is no TLS.
struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
  /// If given, clients need a certificate that one of these authorities signed.
  std::filesystem::path client_authorities;
};

struct ServeOptions {
  /// One model, or a folder of numbered versions of it.
  std::filesystem::path model_path;
  std::string model_name = "default";
  /// In place of those two, a list of models in Serving's text format.
  std::filesystem::path config_file;
  /// How often to look for new versions, and to read `config_file` again. 0 is never.
  std::chrono::seconds version_poll{1};
  std::chrono::seconds config_poll{0};

  ModelOptions model;
  /// Its `device` is not used. Its `threads` are shared out among a CPU's contexts.
  RuntimeOptions runtime;
  /// Each holds a copy of every version that has no state. By default all GPUs, or else the CPU.
  std::vector<Device> devices;
  /// The calls that a version runs at once on each device. 0 is three on a GPU, and one for every 8 threads of a CPU.
  int contexts = 0;
  /// The most rows that requests are joined into. 1 joins none.
  int64_t max_batch = 32;
  /// To warm the default signature up with, where it leaves more than the batch open.
  std::vector<NamedShapes> shapes;

  std::string host = "127.0.0.1";
  /// 0 is any free port, and nothing turns the protocol off.
  std::optional<uint16_t> grpc_port = 8500;
  std::optional<uint16_t> rest_port = 8501;
  TlsFiles tls;

  size_t max_request_bytes = size_t{64} << 20;
  /// What the requests in progress may hold, all together.
  size_t max_pending_bytes = size_t{2} << 30;
  /// The requests that may wait for each version.
  size_t max_queue = 256;

  /// Told what the server does, a line at a time. Never called by two threads at once.
  std::function<void(std::string_view)> log = [](std::string_view) {};
};

/// Loads the models, and answers requests until it is asked to stop and has finished those that it took.
/// Throws if it cannot start. Its name is plain so that dlsym() can find it.
extern "C" void hotgraph_serve(const ServeOptions& options, const std::stop_token& stop);

}  // namespace hotgraph
