// The only file that includes cpp-httplib, which is slow to compile.
#define CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_ZLIB_SUPPORT
#define CPPHTTPLIB_LISTEN_BACKLOG SOMAXCONN
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 100'000
#include <httplib.h>

#include "serve/json.h"
#include "serve/rest.h"

namespace hotgraph::serve {
namespace {

using Handling = httplib::Server::HandlerResponse;

/// With the usual limit of 1024 open files, this leaves some for gRPC and for loading models.
constexpr size_t kMaxConnections = 768;
/// Longer than proxies keep an idle connection, so that they never send on one that is being closed.
constexpr std::chrono::seconds kIdleTimeout{75};

/// A thread for each connection. In the library's pool, a new one can wait behind others that are only idle.
class ConnectionThreads final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> connection) override try {
    std::erase_if(running_,
                  [](const auto& each) { return each.wait_for(Clock::duration()) == std::future_status::ready; });
    if (running_.size() >= kMaxConnections) return false;
    running_.push_back(std::async(std::launch::async, std::move(connection)));
    return true;
  } catch (const std::system_error&) {
    return false;
  }

  void shutdown() override { running_.clear(); }

 private:
  std::vector<std::future<void>> running_;
};

void send(Reply reply, httplib::Response& response) {
  response.status = reply.status;
  response.set_content(std::move(reply.body), reply.content_type);
}

Refusal too_large(size_t limit) {
  return {Code::resource_exhausted,
          fmt::format("the request is more than the {} bytes that --max-request allows", limit)};
}

std::string read_body(const httplib::Request& request, const httplib::ContentReader& reader, size_t limit,
                      Claim& claim) {
  require(!request.is_multipart_form_data(), "the body must be JSON, and not a form");
  if (request.get_header_value_u64("Content-Length") > limit) throw too_large(limit);
  std::string body;
  std::exception_ptr error;
  // A chunked or compressed body shows its size only as it comes.
  const bool is_whole = reader([&](const char* piece, size_t size) {
    try {
      if (body.size() + size > limit) throw too_large(limit);
      claim.grow(size);
      body.append(piece, size);
    } catch (const std::exception&) {
      error = std::current_exception();
    }
    return !error;
  });
  if (error) std::rethrow_exception(error);
  require(is_whole, "the body was cut short, or its encoding is damaged or is not gzip");
  return body;
}

std::unique_ptr<httplib::Server> make_server(const std::optional<Tls>& tls) {
  if (!tls) return std::make_unique<httplib::Server>();
  const std::string& authorities = tls->client_authorities;
  return std::make_unique<httplib::SSLServer>(
      httplib::SSLServer::PemMemory{tls->certificate.data(), tls->certificate.size(), tls->key.data(), tls->key.size(),
                                    authorities.empty() ? nullptr : authorities.data(), authorities.size()});
}

class HttpListener final : public Listener {
 public:
  HttpListener(const Service& service, const std::optional<Tls>& tls) : service_(service), server_(make_server(tls)) {
    add_routes();
    bind(service.options.host, *service.options.rest_port);
    thread_ = std::jthread([this] { server_->listen_after_bind(); });
    server_->wait_until_ready();
  }

  ~HttpListener() override {
    is_stopping_ = true;
    server_->stop();
  }

  int port() const override { return port_; }

 private:
  void add_routes() {
    const size_t limit = service_.options.max_request_bytes;
    // The library reads on to this length after a refusal, so that a client that is still sending gets to hear it.
    server_->set_payload_max_length(2 * limit + (64 << 20));
    server_->set_expect_100_continue_handler([limit](const httplib::Request& request, httplib::Response& response) {
      if (request.get_header_value_u64("Content-Length") <= limit) return 100;
      send(reply_to(too_large(limit)), response);
      response.set_header("Content-Length", std::to_string(response.body.size()));
      return response.status;
    });
    server_->set_pre_routing_handler(std::bind_front(&HttpListener::answer_all_but_posts, this));
    server_->Post(".*", [this, limit](const httplib::Request& request, httplib::Response& response,
                                      const httplib::ContentReader& reader) {
      const auto claim = std::make_shared<Claim>(service_.allowance);
      const auto body = [&] { return read_body(request, reader, limit, *claim); };
      send(answer_post(service_, {request.path, body, request.is_connection_closed}, *claim), response);
      // The reply counts too, until the client has taken it.
      claim->add(response.body.size());
      response.user_data.set("claim", claim);
    });
    // For what the library refuses by itself.
    server_->set_error_handler([](const httplib::Request& /*request*/, httplib::Response& response) {
      if (!response.body.empty()) return Handling::Unhandled;
      send({response.status, write_error(httplib::status_message(response.status))}, response);
      return Handling::Handled;
    });
  }

  Handling answer_all_but_posts(const httplib::Request& request, httplib::Response& response) const {
    // Many clients accept gzip unasked, and compressing takes longer than most models do.
    const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
    if (is_stopping_) {
      send(reply_to({Code::unavailable, "the server is stopping"}), response);
    } else if (request.method == "GET" || request.method == "HEAD") {
      send(answer_get(service_, request.path), response);
    } else if (request.method != "POST") {
      send(reply_to({Code::invalid_argument, "the method must be GET or POST"}), response);
    } else {
      return Handling::Unhandled;
    }
    return Handling::Handled;
  }

  void bind(const std::string& host, int port) {
    server_->new_task_queue = [] { return new ConnectionThreads; };
    server_->set_tcp_nodelay(true).set_keep_alive_timeout(kIdleTimeout).set_keep_alive_max_count(10'000);
    // The default would let a second server start on the same port, and take half the clients.
    server_->set_socket_options([](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
    port_ = port == 0 ? server_->bind_to_any_port(host) : server_->bind_to_port(host, port) ? port : -1;
    require(port_ > 0, "cannot listen for REST on {}: the port is taken, or the address is not this machine's",
            address_of(host, port));
  }

  const Service& service_;
  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Listener> listen_for_http(const Service& service, const std::optional<Tls>& tls) {
  return std::make_unique<HttpListener>(service, tls);
}

}  // namespace hotgraph::serve
