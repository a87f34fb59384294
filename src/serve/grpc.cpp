#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <serving.grpc.pb.h>

#include "serve/inputs.h"
#include "serve/messages.h"
#include "serve/service.h"

namespace hotgraph::serve {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

/// Kubernetes waits 30 seconds for a process to stop.
constexpr std::chrono::seconds kGrace{25};
/// One connection may send this many requests more than a queue holds, so that its excess is refused and not held up.
constexpr int kSpareStreams = 128;

grpc::Status status_of(const std::exception_ptr& error) {
  if (!error) return grpc::Status::OK;
  const Refusal refusal = Refusal::of(error);
  return {static_cast<grpc::StatusCode>(refusal.code()), refusal.what()};
}

/// Returns what it throws, or null.
std::exception_ptr attempt(const std::function<void()>& work) {
  try {
    work();
    return nullptr;
  } catch (const std::exception&) {
    return std::current_exception();
  }
}

Reactor* answer_now(Context* context, const std::function<void()>& work) {
  Reactor* reactor = context->DefaultReactor();
  reactor->Finish(status_of(attempt(work)));
  return reactor;
}

/// One Predict, from its arrival until gRPC has sent its answer.
class Prediction final : public Reactor {
 public:
  Prediction(const Service& service, const api::PredictRequest& request, api::PredictResponse& response)
      : service_(service), request_(request), response_(response), claim_(service.allowance) {
    if (const std::exception_ptr error = attempt([this] { submit(); })) finish(error);
  }

 private:
  void submit() {
    const std::shared_ptr<Version> version = service_.catalog.find(to_spec(request_.model_spec()));
    *response_.mutable_model_spec() = spec_of(*version);
    const Signature& signature = version->signature(request_.model_spec().signature_name());
    response_.mutable_model_spec()->set_signature_name(signature.name);
    check_filter(signature);
    claim_.grow(request_.ByteSizeLong());
    version->submit({&signature, read_inputs(signature), [this] { return is_cancelled_.load(); },
                     [this](const NamedTensors& outputs, const std::exception_ptr& error) {
                       finish(error ? error : attempt([&] { write_outputs(outputs); }));
                     }});
  }

  void check_filter(const Signature& signature) const {
    for (const std::string& name : request_.output_filter()) {
      require(std::ranges::count(signature.outputs, name, &TensorSpec::name) > 0,
              "there is no output '{:.200}'; the model gives: {}", name, names_of(signature.outputs));
    }
  }

  NamedTensors read_inputs(const Signature& signature) {
    NamedTensors inputs;
    for (const auto& [name, message] : request_.inputs()) {
      const TensorSpec& input = input_named(signature, name);
      inputs[name] = of_input(input, [&] { return to_tensor(message, service_.options.max_request_bytes, claim_); });
    }
    return inputs;
  }

  void write_outputs(const NamedTensors& outputs) {
    const auto& filter = request_.output_filter();
    for (const auto& [name, tensor] : outputs) {
      if (!filter.empty() && std::ranges::count(filter, name) == 0) continue;
      claim_.add(tensor.byte_size());
      (*response_.mutable_outputs())[name] = to_message(tensor);
    }
  }

  void finish(const std::exception_ptr& error) {
    const grpc::Status status = status_of(error);
    code_ = static_cast<Code>(status.error_code());
    Finish(status);
  }

  void OnCancel() override { is_cancelled_ = true; }
  void OnDone() override {
    service_.metrics.count_request(response_.model_spec().name(), "grpc", code_, start_);
    delete this;
  }

  const Service& service_;
  const api::PredictRequest& request_;
  api::PredictResponse& response_;
  Claim claim_;
  Clock::time_point start_ = Clock::now();
  Code code_ = Code::ok;
  std::atomic<bool> is_cancelled_ = false;
};

class Predictions final : public api::PredictionService::CallbackService {
 public:
  explicit Predictions(const serve::Service& service) : service_(service) {}

 private:
  Reactor* Predict(Context* /*context*/, const api::PredictRequest* request, api::PredictResponse* response) override {
    return new Prediction(service_, *request, *response);
  }

  Reactor* GetModelMetadata(Context* context, const api::GetModelMetadataRequest* request,
                            api::GetModelMetadataResponse* response) override {
    return answer_now(context, [&] {
      const auto& fields = request->metadata_field();
      require(!fields.empty() && std::ranges::count(fields, kSignatures) == fields.size(),
              "metadata_field must be '{}'", kSignatures);
      const std::shared_ptr<Version> version = service_.catalog.find(to_spec(request->model_spec()));
      *response->mutable_model_spec() = spec_of(*version);
      std::ignore = (*response->mutable_metadata())[kSignatures].PackFrom(signatures_of(*version));
    });
  }

  const serve::Service& service_;
};

class Models final : public api::ModelService::CallbackService {
 public:
  explicit Models(const Catalog& catalog) : catalog_(catalog) {}

 private:
  Reactor* GetModelStatus(Context* context, const api::GetModelStatusRequest* request,
                          api::GetModelStatusResponse* response) override {
    return answer_now(context, [&] { *response = to_message(catalog_.statuses(to_spec(request->model_spec()))); });
  }

  const Catalog& catalog_;
};

std::shared_ptr<grpc::ServerCredentials> credentials_of(const std::optional<Tls>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(tls->client_authorities.empty()
                                                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_key_cert_pairs.push_back({tls->key, tls->certificate});
  options.pem_root_certs = tls->client_authorities;
  return grpc::SslServerCredentials(options);
}

class GrpcListener final : public Listener {
 public:
  GrpcListener(const Service& service, const std::optional<Tls>& tls)
      : predictions_(service), models_(service.catalog) {
    const ServeOptions& options = service.options;
    const std::string address = address_of(options.host, *options.grpc_port);
    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, credentials_of(tls), &port_);
    builder.RegisterService(&predictions_).RegisterService(&models_);
    builder.SetMaxReceiveMessageSize(static_cast<int>(options.max_request_bytes));
    // These two bound the messages that are still arriving, and so have no Claim yet.
    builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, static_cast<int>(options.max_queue) + kSpareStreams);
    builder.SetResourceQuota(grpc::ResourceQuota().Resize(options.max_pending_bytes));
    // A second server on the same port would otherwise start, and take half the clients.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    server_ = builder.BuildAndStart();
    require(server_ != nullptr, "cannot listen for gRPC on {}: the port is taken, or the address is not this machine's",
            address);
  }

  ~GrpcListener() override {
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + kGrace);
  }

  int port() const override { return port_; }

 private:
  Predictions predictions_;
  Models models_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

std::unique_ptr<Listener> listen_for_grpc(const Service& service, const std::optional<Tls>& tls) {
  return std::make_unique<GrpcListener>(service, tls);
}

}  // namespace hotgraph::serve
