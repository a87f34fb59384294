// Loads a server with gRPC requests of one row, and prints their rate and latency:
//
//   serve_load HOST:PORT MODEL SECONDS LOAD...
//
// A LOAD of `32` is that many clients, each of which waits for its answer. One of `12000/s` sends at that rate whatever
// the server does, and counts each latency from when the request was due. Either may end in `@N` connections.
#include <chrono>
#include <future>
#include <span>
#include <thread>

#include <fmt/format.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <serving.grpc.pb.h>

namespace {

namespace api = tensorflow::serving;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr int kDefaultConnections = 8;
/// Answers in this first part of a run are left out, as connections are still being made.
constexpr Seconds kSettling{0.25};
const gpr_timespec kNow = gpr_inf_past(GPR_CLOCK_MONOTONIC);
const gpr_timespec kForever = gpr_inf_future(GPR_CLOCK_MONOTONIC);

std::shared_ptr<grpc::Channel> connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  // Channels would otherwise share one connection.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

/// Serialized once, so that the client takes as little as it can of the cores that it shares with the server.
grpc::Slice request_for(const std::string& address, const std::string& model) {
  api::GetModelMetadataRequest question;
  question.mutable_model_spec()->set_name(model);
  question.add_metadata_field("signature_def");
  api::GetModelMetadataResponse answer;
  grpc::ClientContext context;
  const grpc::Status status =
      api::PredictionService::NewStub(connect(address))->GetModelMetadata(&context, question, &answer);
  api::SignatureDefMap signatures;
  if (!status.ok() || !answer.metadata().at("signature_def").UnpackTo(&signatures)) {
    throw std::runtime_error(status.error_message());
  }

  api::PredictRequest request;
  *request.mutable_model_spec() = question.model_spec();
  for (const auto& [name, input] : signatures.signature_def().at("serving_default").inputs()) {
    if (input.dtype() != api::DT_UINT8 && input.dtype() != api::DT_FLOAT) {
      throw std::runtime_error(fmt::format("input '{}' is neither uint8 nor float32", name));
    }
    api::TensorProto& tensor = (*request.mutable_inputs())[name];
    tensor.set_dtype(input.dtype());
    size_t bytes = input.dtype() == api::DT_UINT8 ? 1 : sizeof(float);
    for (const auto& dim : input.tensor_shape().dim()) {
      tensor.mutable_tensor_shape()->add_dim()->set_size(std::abs(dim.size()));
      bytes *= std::abs(dim.size());
    }
    // Any four of these bytes make a float of modest size.
    for (size_t at = 0; at < bytes; ++at) tensor.mutable_tensor_content()->push_back(static_cast<char>(at * at % 61));
  }
  return {request.SerializeAsString()};
}

struct Tally {
  std::vector<double> latencies_ms;
  size_t refused = 0;
  size_t failed = 0;
};

/// One connection, with one thread that sends on it.
class Sender {
 public:
  Sender(const std::string& address, const grpc::Slice& request, Seconds length)
      : stub_(connect(address)), request_(&request, 1), end_(start_ + kSettling + length) {}

  Tally keep_in_flight(int clients) {
    for (int client = 0; client < clients; ++client) send(Clock::now());
    while (in_flight_ > 0) {
      if (receive(kForever) && Clock::now() < end_) send(Clock::now());
    }
    return tally_;
  }

  /// `phase`, from 0 to 1, keeps the senders out of step.
  Tally send_at(double rate, double phase) {
    for (Time due = start_ + Seconds(phase / rate); due < end_; due += Seconds(1 / rate)) {
      for (bool got_one = true; got_one || Clock::now() < due; got_one = receive(kNow)) {
        // gRPC's timers are too coarse to wait on.
        if (!got_one) std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
      send(due);
    }
    while (in_flight_ > 0) receive(kForever);
    return tally_;
  }

 private:
  using Time = std::chrono::time_point<Clock, Seconds>;

  struct Call {
    Time due;
    grpc::ClientContext context;
    grpc::ByteBuffer answer;
    grpc::Status status;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
  };

  void send(Time due) {
    auto* call = new Call{due};
    call->reader =
        stub_.PrepareUnaryCall(&call->context, "/tensorflow.serving.PredictionService/Predict", request_, &queue_);
    call->reader->StartCall();
    call->reader->Finish(&call->answer, &call->status, call);
    ++in_flight_;
  }

  bool receive(gpr_timespec deadline) {
    void* tag = nullptr;
    bool is_ok = false;
    if (queue_.AsyncNext(&tag, &is_ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
    const std::unique_ptr<Call> call(static_cast<Call*>(tag));
    --in_flight_;
    if (call->due < start_ + kSettling) return true;
    if (call->status.ok()) {
      tally_.latencies_ms.push_back(1000 * Seconds(Clock::now() - call->due).count());
    } else {
      ++(call->status.error_code() == grpc::StatusCode::UNAVAILABLE ? tally_.refused : tally_.failed);
    }
    return true;
  }

  grpc::GenericStub stub_;
  grpc::ByteBuffer request_;
  grpc::CompletionQueue queue_;
  Time start_ = Clock::now();
  Time end_;
  int in_flight_ = 0;
  Tally tally_;
};

void measure(const std::string& address, const grpc::Slice& request, Seconds length, const std::string& load) {
  const int amount = std::stoi(load);
  const size_t at = load.find('@');
  const int connections =
      std::min(amount, at == std::string::npos ? kDefaultConnections : std::stoi(load.substr(at + 1)));
  const Clock::time_point start = Clock::now();
  std::vector<std::future<Tally>> tallies;
  for (int index = 0; index < connections; ++index) {
    tallies.push_back(std::async(std::launch::async, [&, index] {
      Sender sender(address, request, length);
      if (load.find("/s") != std::string::npos)
        return sender.send_at(1.0 * amount / connections, 1.0 * index / connections);
      return sender.keep_in_flight((amount + index) / connections);
    }));
  }
  Tally all;
  for (auto& each : tallies) {
    const Tally tally = each.get();
    all.latencies_ms.insert(all.latencies_ms.end(), tally.latencies_ms.begin(), tally.latencies_ms.end());
    all.refused += tally.refused;
    all.failed += tally.failed;
  }
  const double seconds = Seconds(Clock::now() - start - kSettling).count();
  std::vector<double>& ms = all.latencies_ms;
  std::ranges::sort(ms);
  const auto percentile = [&](double share) { return ms.empty() ? 0 : ms[share * (ms.size() - 1)]; };
  fmt::println("{:>11}: {:6.0f} answers/s, median {:.3f} ms, p99 {:.3f} ms, worst {:.1f} ms; {} refused, {} failed",
               load, ms.size() / seconds, percentile(0.5), percentile(0.99), percentile(1), all.refused, all.failed);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5) throw std::runtime_error("usage: serve_load HOST:PORT MODEL SECONDS LOAD...");
  const grpc::Slice request = request_for(argv[1], argv[2]);
  for (const char* load : std::span(argv + 4, argc - 4)) measure(argv[1], request, Seconds(std::stod(argv[3])), load);
} catch (const std::exception& error) {
  fmt::println(stderr, "serve_load: {}", error.what());
  return 1;
}
