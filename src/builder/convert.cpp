#include "builder/convert.h"

#include "base/error.h"
#include "builder/inner_engines.h"
#include "builder/narrowing.h"
#include "builder/share_weights.h"
#include "passes/passes.h"

namespace hotgraph::builder {
namespace {

/// The tags that the importer goes by.
std::vector<std::string> tags_of(const tensorflow::Survey& survey, const ModelOptions& options) {
  if (!options.tags.empty() || survey.tag_sets.empty()) return options.tags;
  return survey.tag_sets.size() == 1 ? survey.tag_sets.front() : std::vector<std::string>{"serve"};
}

class Converter {
 public:
  Converter(const tensorflow::Model& model, const RuntimeOptions& runtime, std::shared_ptr<plan::Backend> backend,
            runtime::Contents& contents)
      : model_(model), runtime_(runtime), backend_(std::move(backend)), contents_(contents) {}

  ir::Graph& add(const tensorflow::Selection& selection, std::optional<Precision> asked,
                 const AccuracyOptions& options) {
    const std::string task = selection.signature.empty() ? "converting" : "converting " + selection.signature;
    report(task, 0);
    InnerEngines inner(contents_.variables);
    ir::Signature signature = model_.import(selection, &contents_.variables, std::ref(inner));
    report(task, 1);
    if (inner.precision() != Precision::fp32) {
      // They are final: a pass that ran again could change their answers.
      inner.expect_built_as(asked, options);
      contents_.precision = inner.precision();
      contents_.accuracies[signature.name] = inner.accuracy();
      return contents_.signatures.emplace_back(std::move(signature)).graph;
    }
    const Precision precision = asked.value_or(Precision::fp32);
    const ir::Graph original = precision == Precision::fp32 ? ir::Graph() : signature.graph.clone();
    passes::optimize(signature.graph);
    report(task, 2);
    if (precision != Precision::fp32) {
      Rig rig(backend_, runtime_, contents_.variables, signature.input_names);
      auto [accuracy, calibration] = narrow(signature, original, precision, options, rig);
      contents_.accuracies[signature.name] = std::move(accuracy);
      if (calibration) contents_.calibration = std::move(calibration);
    }
    return contents_.signatures.emplace_back(std::move(signature)).graph;
  }

  /// Gives the first signature another name. The two share their weights and their precisions.
  void add_alias(const std::string& name) {
    const ir::Signature& first = contents_.signatures.front();
    if (contents_.accuracies.contains(first.name)) contents_.accuracies[name] = contents_.accuracies.at(first.name);
    contents_.signatures.push_back({name, first.input_names, first.output_names, first.graph.clone()});
  }

 private:
  void report(std::string_view task, int64_t done) const {
    if (runtime_.progress) runtime_.progress(task, done, 2);
  }

  const tensorflow::Model& model_;
  const RuntimeOptions& runtime_;
  std::shared_ptr<plan::Backend> backend_;
  runtime::Contents& contents_;
};

}  // namespace

tensorflow::Selection selection_of(const ModelOptions& options) {
  return {options.tags, options.signature, options.feeds, options.outputs};
}

bool names_a_part(const ModelOptions& options) {
  return !options.signature.empty() || !options.feeds.empty() || !options.outputs.empty();
}

ModelOptions options_for(const Signature& signature, const ModelOptions& like) {
  ModelOptions options{.tags = like.tags, .feeds = like.feeds};
  if (signature.name != "serving_default") options.signature = signature.name;
  for (const TensorSpec& input : signature.inputs) options.available_inputs.push_back(input.name);
  for (const TensorSpec& output : signature.outputs) options.outputs.push_back(output.name);
  return options;
}

runtime::Contents convert(const std::filesystem::path& path, const ModelOptions& options, const RuntimeOptions& runtime,
                          const std::shared_ptr<plan::Backend>& backend) {
  const tensorflow::Model model(path);
  tensorflow::Selection selection = selection_of(options);
  const tensorflow::Survey survey = model.survey(selection);
  if (survey.format.find("SavedModel") == std::string::npos && selection.feeds.empty())
    selection.feeds = options.available_inputs;

  runtime::Contents contents{options.precision.value_or(Precision::fp32), tags_of(survey, options)};
  contents.model_nodes = 0;
  for (const tensorflow::Survey::OpCount& op : survey.ops) *contents.model_nodes += op.count;
  selection.is_one_of_all = options.every_signature && !names_a_part(options) && survey.signatures.size() > 1;
  if (selection.is_one_of_all && options.allows_no_default) selection.signature = survey.signatures.front();
  require(contents.precision != Precision::fp32 || (!options.accuracy.samples && options.accuracy.calibration.empty()),
          "fp32 has no use for samples or a calibration; choose a narrower precision, such as int8");
  Converter converter(model, runtime, backend, contents);
  converter.add(selection, options.precision, options.accuracy);
  if (!selection.is_one_of_all) return contents;

  // The samples are for the default signature alone.
  const Precision others = contents.precision == Precision::int8 ? Precision::fp16 : contents.precision;
  // Sharing after each signature frees its copies before the next one makes more.
  WeightPool pool;
  pool.share(contents.signatures.front().graph);
  for (const std::string& name : std::span(survey.signatures).subspan(1)) {
    if (std::ranges::count(survey.aliases, name) > 0) {
      converter.add_alias(name);
      continue;
    }
    try {
      selection.signature = name;
      pool.share(converter.add(selection, others, {.max_error = options.accuracy.max_error}));
    } catch (const Error& error) {
      contents.left_out[name] = error.what();
    }
  }
  return contents;
}

}  // namespace hotgraph::builder
