#include "cuda/program.h"

#include "base/dims.h"
#include "cuda/mailbox.h"
#include "cuda/profiler.h"

namespace hotgraph::cuda {
namespace {

std::vector<size_t> result_bytes(const Program& program) {
  std::vector<size_t> bytes;
  for (const Buffer& output : program.outputs)
    bytes.push_back(element_count(program.output_shapes[bytes.size()]) * size_of(output.dtype));
  return bytes;
}

std::vector<const char*> kernel_names(const Program& program) {
  std::vector<const char*> names;
  for (const StepProfile& step : program.steps) names.insert(names.end(), step.kernels, step.name.c_str());
  return names;
}

bool is_small(const Tensor& result) { return result.byte_size() <= Mailbox::kSlotBytes; }

class Execution final : public plan::Execution {
 public:
  explicit Execution(const Program& program)
      : program_(program),
        memory_(program.gpu, program.tensor_bytes + program.workspace_bytes),
        addresses_(addresses_of(memory_, program.tensor_bytes, alarm_.address(), program.weights)),
        mailbox_(result_bytes(program)),
        stream_(program.gpu),
        recording_(record(launches(), program.overlap, kernel_names(program))) {}

  std::vector<Tensor> run_deferring(std::span<const Tensor> inputs, const std::set<size_t>& deferred) override {
    const Gpu::Scope scope(program_.gpu);
    for (size_t index = 0; index < inputs.size(); ++index)
      stream_.upload(inputs[index], address_of(program_.inputs[index]));
    alarm_.reset();
    stream_.replay(recording_);
    std::vector<Tensor> outputs(program_.outputs.size());
    for (size_t index = 0; index < outputs.size(); ++index) {
      const Buffer& source = program_.outputs[index];
      // A deferred result stays empty. What is fetched of it later is most often in the mailbox.
      if (!deferred.contains(index)) outputs[index] = Tensor(source.dtype, program_.output_shapes[index]);
      if (is_small(outputs[index])) mailbox_.request(index, address_of(source), stream_);
    }
    for (size_t index = 0; index < outputs.size(); ++index) {
      if (!is_small(outputs[index])) stream_.download(address_of(program_.outputs[index]), outputs[index]);
    }
    stream_.wait();
    for (size_t index = 0; index < outputs.size(); ++index) {
      if (is_small(outputs[index])) mailbox_.deliver(index, outputs[index]);
    }
    return outputs;
  }

  bool fetch(std::map<size_t, Tensor>& results) override {
    const Gpu::Scope scope(program_.gpu);
    bool must_wait = false;
    for (auto& [index, result] : results) {
      is_small(result) ? mailbox_.deliver(index, result)
                       : stream_.download(address_of(program_.outputs[index]), result);
      must_wait |= !is_small(result);
    }
    if (must_wait) stream_.wait();
    return must_wait;
  }

  double time_compute(std::span<const Tensor> /*inputs*/) override {
    const Gpu::Scope scope(program_.gpu);
    return stream_.time(recording_);
  }

  std::vector<StepProfile> profile(double seconds) override {
    const Gpu::Scope scope(program_.gpu);
    return profile_steps(program_, launches(), stream_, seconds);
  }

  bool has_overflowed() const override { return alarm_.is_set(); }

 private:
  CUdeviceptr address_of(const Buffer& buffer) const { return addresses_[buffer.allocation] + buffer.offset; }

  std::vector<Launch> launches() const {
    std::vector<Launch> launches;
    for (const Kernel& kernel : program_.kernels)
      launches.emplace_back(kernel, program_.library, program_.gpu.target(), addresses_);
    return launches;
  }

  const Program& program_;
  Allocation memory_;
  Alarm alarm_;
  std::vector<CUdeviceptr> addresses_;
  Mailbox mailbox_;
  Stream stream_;
  Recording recording_;
};

}  // namespace

std::vector<CUdeviceptr> addresses_of(const Allocation& own, size_t tensor_bytes, CUdeviceptr alarm,
                                      const Weights& weights) {
  std::vector addresses = {own.address(), own.address() + tensor_bytes, alarm};
  for (const auto& weight : weights) addresses.push_back(weight->address());
  return addresses;
}

std::unique_ptr<plan::Execution> Program::instantiate() const {
  const Gpu::Scope scope(gpu);
  return std::make_unique<Execution>(*this);
}

}  // namespace hotgraph::cuda
