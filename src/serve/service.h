#pragma once

#include "serve/allowance.h"
#include "serve/catalog.h"
#include "serve/tls.h"

namespace hotgraph::serve {

/// What the two protocols share.
struct Service {
  const ServeOptions& options;
  Catalog& catalog;
  Metrics& metrics;
  Allowance& allowance;
};

/// Answers one protocol from its construction on. Its destructor stops listening, and finishes what it has taken.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual int port() const = 0;
};

/// These throw if they cannot listen.
std::unique_ptr<Listener> listen_for_grpc(const Service& service, const std::optional<Tls>& tls);
std::unique_ptr<Listener> listen_for_http(const Service& service, const std::optional<Tls>& tls);

/// Such as "127.0.0.1:8500" or "[::1]:8500".
inline std::string address_of(const std::string& host, int port) {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

}  // namespace hotgraph::serve
