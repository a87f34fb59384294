#pragma once

#include <filesystem>
#include <future>
#include <memory>
#include <string_view>

#include "hotgraph/accuracy.h"
#include "hotgraph/profile.h"

namespace hotgraph {

/// Such as "fp16".
std::string to_string(Precision precision);
/// The precision of that name. Throws if there is none.
Precision precision_named(std::string_view name);

struct Device {
  /// `automatic` is the first GPU where there is one, and otherwise the CPU.
  enum class Kind : uint8_t { automatic, cpu, cuda };

  /// From "auto", "cpu", "cuda" or "cuda:N". Throws on anything else.
  static Device named(std::string_view name);

  Kind kind = Kind::automatic;
  int ordinal = 0;
};

/// The GPUs that this process sees: none without a working driver.
int gpu_count();
/// The threads that an engine uses by default: the process's CPUs, within its container's quota.
int default_threads();

/// Thrown when the device fails or runs out of memory, and not because an input is wrong.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Where and how an engine runs. None of it is saved in an engine file.
struct RuntimeOptions {
  Device device;
  /// The CPU threads of one call; 0 is every CPU that the process is allowed.
  int threads = 0;
  /// How many sets of input shapes keep their plan. The least recently used one makes way.
  size_t max_plans = 16;
  /// It also makes way while the plans' buffers take more than this. Weights are shared, and do not count.
  size_t max_plan_bytes = size_t{4} << 30;
  /// The most bytes of the device that weights and buffers may take, in a build too. 0 is all that it has free.
  size_t memory_limit = 0;
  /// Makes a CPU round values to FP16, BF16 or TF32 where a GPU would. It is slower, and is for measuring accuracy.
  bool simulate_rounding = false;
  /// The engine keeps this, and calls it whenever it makes a plan.
  Progress progress;
};

/// What to make of a model. Whatever is left empty is found in it.
struct ModelOptions {
  std::vector<std::string> tags;
  std::string signature;
  /// With no signature, feeds or outputs named, keep every signature that converts, not only the default one.
  bool every_signature = false;
  /// Then a model with several and no default one is not an error, and its first stands in.
  bool allows_no_default = false;
  /// The tensors to feed and to fetch. `x` means `x:0`.
  std::vector<std::string> feeds;
  std::vector<std::string> outputs;
  /// The inputs that the caller has at hand. A frozen graph with no `feeds` is fed these; other models ignore them.
  std::vector<std::string> available_inputs;
  /// By default fp32 for a model, and its own for an engine file.
  std::optional<Precision> precision;
  /// An engine file has been calibrated and checked already.
  AccuracyOptions accuracy;
};

/// What Engine::time() measured.
struct Timing {
  std::vector<double> compute_ms;     ///< Of each call, with its data already on the device.
  std::vector<double> end_to_end_ms;  ///< Of each call, from host memory to host memory.
  size_t kernels = 0;                 ///< Launched by one call.
  std::vector<std::string> host_ops;  ///< The op types that a GPU's plan runs on the CPU.
  size_t host_syncs = 0;              ///< Waits for the GPU in one call, the last one included.
  size_t peak_device_bytes = 0;
};

namespace runtime {
class Core;
}

/// A compiled model on one device. Any number of threads may use it at once, and copies share everything.
/// That includes the variables that its signatures assign, which keep their values from call to call.
/// An empty signature name means the default signature.
class Engine {
 public:
  /// For compile() and load().
  explicit Engine(std::shared_ptr<runtime::Core> core) : core_(std::move(core)) {}

  /// The default one first.
  const std::vector<Signature>& signatures() const;
  const Signature& signature(std::string_view name = {}) const;
  /// The signatures that `every_signature` could not convert, each with the reason.
  const std::map<std::string, std::string>& left_out() const;
  Precision precision() const;
  /// What this device computes the engine's narrowest layers in: precision(), or the nearest wider one that it has.
  Precision arithmetic() const;
  const Accuracy& accuracy(std::string_view signature = {}) const;
  /// Of the default signature.
  GraphSize graph_size() const;
  /// Such as "cpu (16 threads)".
  std::string device() const;
  /// Whether a signature assigns variables or tables, so that two engines of this model would drift apart.
  bool has_state() const;
  /// Whether it is proven that calls may be joined along the first axis of the inputs that leave it open, if their
  /// other inputs are equal. Each output then has a row for each of those rows, which depends on no other.
  bool has_independent_rows(std::string_view signature = {}) const;
  /// Whether there is one input, and each element of the outputs comes from the same one of it, by one formula.
  bool is_elementwise(std::string_view signature = {}) const;

  /// The first call with new shapes makes a plan for them, without tuning. The results own their elements.
  /// Calls that assign variables take turns, and one that throws changes none.
  NamedTensors run(const NamedTensors& inputs, std::string_view signature = {}) const;

  /// The same, but it returns at once. On a GPU, the copies of one call then overlap with the computing of another.
  /// The inputs' elements must stay as they are until the result is ready. An engine with variables takes such calls
  /// one by one, in order. The last copy of an engine waits for them when it is destroyed.
  std::future<NamedTensors> submit(NamedTensors inputs, std::string_view signature = {}) const;

  /// An uninitialized tensor for inputs, in memory that a GPU reads without the CPU's help. It is slow to make, so use
  /// it for many calls. It may outlive the engine. On a CPU, and for strings, it is an ordinary one.
  Tensor pinned_tensor(DType dtype, Dims shape) const;

  /// Tunes and makes the plan for these shapes, unless they have one already. See complete_shapes().
  void warm_up(const NamedShapes& shapes, std::string_view signature = {}) const;

  /// Warms up, then times calls on `inputs` for about this long. What they assign is discarded.
  Timing time(const NamedTensors& inputs, std::string_view signature = {}, double seconds = 1.5) const;

  /// The same, but it times each step of a call.
  Profile profile(const NamedTensors& inputs, std::string_view signature = {}, double seconds = 1) const;

  /// Warms up, and describes the plan for these shapes without running it.
  Outline outline(const NamedShapes& shapes, std::string_view signature = {}) const;

  /// Each layer's precision, and its error on the first two rows of `inputs`. They run on the CPU, which rounds as a
  /// GPU would. `model` is what the engine was built from, with the tags and feeds in `options`. Throws if it is
  /// another.
  LayerErrors measure_layers(const NamedTensors& inputs, const std::filesystem::path& model,
                             const ModelOptions& options = {}, std::string_view signature = {}) const;

  /// Writes an engine file, which runs on any device. A file already there is replaced only by a whole new one.
  /// It holds the variables' present values.
  void save(const std::filesystem::path& path) const;

  /// Writes an INT8 engine's ranges and raised layers, for AccuracyOptions::calibration. Throws if it has none.
  void save_calibration(const std::filesystem::path& path) const;

 private:
  std::shared_ptr<runtime::Core> core_;
};

/// Compiles a SavedModel folder, a .pb, a .pbtxt or a TF1 checkpoint.
/// It takes an engine file too, if `options` agree with it.
Engine compile(const std::filesystem::path& model, const ModelOptions& options = {},
               const RuntimeOptions& runtime = {});

/// Opens an engine file. Its weights are mapped, so it must not be written in place while the engine lives.
Engine load(const std::filesystem::path& path, const RuntimeOptions& runtime = {});

/// Throws what saving to `path` would, so that a caller can learn it before long work. It leaves no file.
void check_writable(const std::filesystem::path& path);

}  // namespace hotgraph
