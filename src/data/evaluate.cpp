#include <set>

#include "base/error.h"
#include "base/stopwatch.h"
#include "builder/convert.h"
#include "data/metrics.h"
#include "data/reader.h"
#include "data/verdict.h"
#include "runtime/engine_file.h"

namespace hotgraph {
namespace data {
namespace {

namespace fs = std::filesystem;

/// Times an engine's calls. The first with each set of shapes makes a plan, and is kept apart.
class Timer {
 public:
  NamedTensors run(const Engine& engine, const Batch& batch) {
    const NamedTensors inputs = batch.inputs();
    NamedShapes shapes;
    for (const auto& [name, tensor] : inputs) shapes[name] = tensor.shape();
    Calls& calls = seen_.insert(shapes).second ? first_ : later_;
    const Stopwatch stopwatch;
    NamedTensors outputs = in_context([&] { return batch.samples[0].origin; }, [&] { return engine.run(inputs); });
    calls.total_ms += calls.each_ms.emplace_back(stopwatch.milliseconds());
    calls.samples += batch.size();
    return outputs;
  }

  void report(Evaluation& evaluation) const {
    const Calls& calls = later_.samples > 0 ? later_ : first_;
    evaluation.latency_ms = calls.each_ms;
    evaluation.items_per_s = 1000 * static_cast<double>(calls.samples) / calls.total_ms;
  }

 private:
  struct Calls {
    std::vector<double> each_ms;
    double total_ms = 0;
    int64_t samples = 0;
  };

  std::set<NamedShapes> seen_;
  Calls first_;
  Calls later_;
};

/// Runs an engine on one batch after another, and its reference if one is called for.
class Evaluator {
 public:
  Evaluator(const Engine& engine, const EvalOptions& options, std::function<Engine()> make_reference,
            int64_t class_folders)
      : result_{engine}, options_(options), make_reference_(std::move(make_reference)), class_folders_(class_folders) {}

  void add(const Batch& batch) {
    const NamedTensors outputs = timer_.run(result_.engine, batch);
    if (result_.samples == 0) choose_measures(outputs, batch);
    result_.samples += batch.size();
    result_.batch = std::max(result_.batch, batch.row_count());
    const std::vector<Prediction> predictions = score(outputs, batch, scorer_);
    if (!reference_) return;
    const NamedTensors expected = reference_->run(batch.inputs());
    comparer_.add(outputs, expected, batch);
    for (size_t at = 0; const Prediction& other : score(expected, batch, reference_scorer_))
      comparer_.add(predictions[at++], other);
  }

  int64_t samples() const { return result_.samples; }

  Evaluation finish() {
    result_.scores = scorer_.scores();
    require(!has_labels_ || result_.scores.top1 || result_.scores.mean_iou, "every pixel has the ignored label, {}",
            options_.ignored_label);
    if (reference_) result_.comparison.emplace(comparer_.comparison()).scores = reference_scorer_.scores();
    if (options_.expected || options_.tolerance) result_.verdict = judge(result_, options_);
    timer_.report(result_);
    return result_;
  }

 private:
  void choose_measures(const NamedTensors& outputs, Batch first) {
    std::optional<Tensor>& label = first.samples[0].label;
    // Folders are classes only if the model has as many.
    if (class_folders_ > 0 || options_.ignores_labels) label.reset();
    has_labels_ = label.has_value();
    result_.output = class_output(outputs, first).value_or("");
    if (class_folders_ > 0 && !result_.output.empty()) {
      const Prediction prediction = predictions_of(outputs.at(result_.output), first)[0];
      const int64_t count = prediction.class_count;
      has_labels_ =
          !prediction.ranking.empty() && (count == class_folders_ || (count == 1001 && class_folders_ == 1000));
    }
    const auto holds_floats = [](const auto& output) { return is_float(output.second.dtype()); };
    require(!result_.output.empty() || std::ranges::any_of(outputs, holds_floats),
            "no output holds classes or floats to compare; choose one with --outputs");
    if (!has_labels_ || !options_.reference.empty() || (options_.tolerance && !options_.expected))
      reference_ = make_reference_();
  }

  std::vector<Prediction> score(const NamedTensors& outputs, const Batch& batch, Scorer& scorer) const {
    if (result_.output.empty()) return {};
    std::vector<Prediction> predictions = predictions_of(outputs.at(result_.output), batch);
    for (int64_t at = 0; has_labels_ && at < batch.size(); ++at) scorer.add(batch.samples[at], predictions[at]);
    return predictions;
  }

  Evaluation result_;
  const EvalOptions& options_;
  std::function<Engine()> make_reference_;
  int64_t class_folders_;
  bool has_labels_ = false;
  std::optional<Engine> reference_;
  Timer timer_;
  Scorer scorer_{options_};
  Scorer reference_scorer_{options_};
  Comparer comparer_;
};

/// INT8 is left alone, as it would be calibrated on the very samples that score it.
ModelOptions with_samples(ModelOptions options, const fs::path& model, DataOptions data) {
  constexpr int64_t kChecked = 8;
  const Precision precision = options.precision.value_or(Precision::fp32);
  const bool is_checked =
      precision != Precision::fp32 && precision != Precision::int8 && !runtime::is_engine_file(model);
  if (!is_checked || options.accuracy.samples || options.accuracy.example) return options;
  data.batch.reset();
  data.limit = std::min(data.limit.value_or(kChecked), kChecked);
  options.accuracy.samples = read_samples(data);
  return options;
}

/// In FP32, with the engine's own inputs and outputs.
Engine compile_reference(const fs::path& path, const Signature& signature, const ModelOptions& like,
                         RuntimeOptions runtime) {
  ModelOptions options = builder::options_for(signature, like);
  options.precision = Precision::fp32;
  runtime.memory_limit = 0;
  return in_context([] { return "the reference"; }, [&] { return compile(path, options, runtime); });
}

}  // namespace
}  // namespace data

Evaluation evaluate(const std::filesystem::path& model, const EvalOptions& options, const ModelOptions& model_options,
                    const RuntimeOptions& runtime) {
  data::Request request{
      .files = data::find_files(options.data.path), .options = options.data, .wants_labels = !options.ignores_labels};
  if (!options.labels.empty()) request.labels.emplace(options.labels);
  const Engine engine = compile(model, data::with_samples(model_options, model, options.data), runtime);
  request.signature = engine.signature();
  const auto make_reference = [&] {
    require(!options.reference.empty() || !runtime::is_engine_file(model),
            "an engine file holds no FP32 model to compare with; pass --reference MODEL, or else --labels, with "
            "--expect for a tolerance");
    const auto& path = options.reference.empty() ? model : options.reference;
    return data::compile_reference(path, engine.signature(), model_options, runtime);
  };

  const Stopwatch stopwatch;
  data::Reader reader(std::move(request));
  data::Evaluator evaluator(engine, options, make_reference, reader.source().class_folders);
  while (const std::optional<data::Batch> batch = reader.next()) {
    evaluator.add(*batch);
    if (runtime.progress) runtime.progress("evaluating", evaluator.samples(), reader.source().samples);
  }
  Evaluation evaluation = evaluator.finish();
  evaluation.total_s = stopwatch.milliseconds() / 1000;
  return evaluation;
}

}  // namespace hotgraph
