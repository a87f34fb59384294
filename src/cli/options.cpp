#include "options.h"

#include "values.h"

namespace hotgraph::cli {
namespace {

void add_list(CLI::App& command, const std::string& name, std::vector<std::string>& list, const std::string& help) {
  command.add_option(name, list, help)->type_name("A,B")->delimiter(',')->allow_extra_args(false);
}

}  // namespace

CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                        const std::function<void(const std::string&)>& parse) {
  const auto parse_each = [name, parse](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) parse(value);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
    return true;
  };
  return command.add_option(name, parse_each, help)->type_name(type);
}

CLI::Option* add_path(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                      std::filesystem::path& path) {
  return add_parsed(command, name, type, help, [&](const std::string& text) {
    if (text.empty()) throw Error("the path is empty");
    path = text;
  });
}

void add_model_options(CLI::App& command, Arguments& arguments) {
  ModelOptions& options = arguments.options;
  command
      .add_option("MODEL", arguments.model, "A SavedModel folder, a .pb, a .pbtxt, a TF1 checkpoint or an engine file")
      ->type_name("")
      ->required();
  command.add_option("--signature", options.signature, "A SavedModel's signature")->type_name("NAME");
  add_list(command, "--tags", options.tags, "The tags of a SavedModel's graph");
  add_list(command, "--feeds", options.feeds, "The tensors to feed; by default the placeholders");
  add_list(command, "--outputs", options.outputs, "The tensors to fetch; by default they are found");
  add_parsed(command, "--precision", "fp32|tf32|fp16|bf16|int8",
             "The narrowest numbers to compute with; by default fp32",
             [&](const std::string& text) { options.precision = precision_named(text); });
  command.add_flag("--json", arguments.json, "Print JSON");
}

void add_device_options(CLI::App& command, RuntimeOptions& runtime) {
  add_parsed(command, "--device", "auto|cpu|cuda[:N]", "By default a GPU if there is one, and otherwise the CPU",
             [&](const std::string& text) { runtime.device = Device::named(text); });
  command.add_option("--threads", runtime.threads, "CPU threads; by default all")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  add_parsed(command, "--memory-limit", "1GiB", "The most device memory to take; by default all that is free",
             [&](const std::string& text) { runtime.memory_limit = parse_size(text); });
  command.add_flag("--simulate-rounding", runtime.simulate_rounding,
                   "On a CPU, round to FP16, BF16 or TF32 as a GPU would");
}

void add_shape_options(CLI::App& command, Arguments& arguments, const std::string& batch_type) {
  add_parsed(command, "--shape", "NAME=1x224x224x3", "An input's shape; repeat it for other inputs",
             [&](const std::string& text) { add_shape(text, arguments.shapes); })
      ->take_all();
  add_parsed(command, "--batch", batch_type, "The first extent of inputs that leave it open; by default 1",
             [&](const std::string& text) { arguments.batches.push_back(parse_integer(text, 1)); })
      ->take_all()
      ->delimiter(',');
}

void add_accuracy_options(CLI::App& command, Arguments& arguments) {
  AccuracyOptions& accuracy = arguments.options.accuracy;
  command.option_defaults()->group("Reduced precision");
  add_path(command, "--calibrate", "DATA", "Samples to calibrate INT8 on, and to check any narrow precision on",
           arguments.calibration_data);
  add_parsed(command, "--calibrate-limit", "N", "The most samples to take from it; by default all",
             [&](const std::string& text) { arguments.calibration_limit = parse_integer(text, 1); })
      ->needs("--calibrate");
  add_path(command, "--calibration", "FILE", "Ranges from --save-calibration, or from an INT8 engine file",
           accuracy.calibration);
  add_parsed(command, "--ranges", "mse|entropy|percentile|minmax", "How calibration clips; by default mse",
             [&](const std::string& text) { accuracy.ranges = range_method_named(text); });
  add_parsed(command, "--max-error", "X|none", "The largest relative L2 error against FP32; none widens no layer",
             [&](const std::string& text) { accuracy.max_error = parse_max_error(text); });
}

void add_data_options(CLI::App& command, DataOptions& data) {
  command.option_defaults()->group("Reading DATA");
  add_parsed(command, "--preprocess", "vgg|caffe|inception|torch|plain", "How images are resized and normalized",
             [&](const std::string& text) { data.preprocess = preprocessing_named(text); });
  add_parsed(command, "--mean", "M|R,G,B", "A pixel from 0 to 255 becomes (pixel - mean) * scale",
             [&](const std::string& text) { data.mean = parse_numbers(text); });
  add_parsed(command, "--scale", "S|R,G,B", "Such as 1/255",
             [&](const std::string& text) { data.scale = parse_numbers(text); });
  command.add_option("--image-key", data.image_key, "The feature of a record that holds the image")->type_name("KEY");
  command.add_option("--label-key", data.label_key, "The feature or array that holds the label")->type_name("KEY");
  command.add_option("--shape-key", data.shape_key, "The feature that holds a raw image's shape")->type_name("KEY");
}

void add_scoring_options(CLI::App& command, EvalOptions& eval) {
  command.option_defaults()->group("Scoring");
  add_path(command, "--data", "DATA", "Images, .npz or .npy files, or TFRecords", eval.data.path)->required();
  add_parsed(command, "--limit", "N", "The most samples to take from it; by default all",
             [&](const std::string& text) { eval.data.limit = parse_integer(text, 1); });
  add_path(command, "--labels", "FILE|none", "A list, a .npy file or a folder of masks; by default the data's own",
           eval.labels);
  command
      .add_option("--label-offset", eval.label_offset, "Added to each class; by default what ImageNet's models need")
      ->type_name("N")
      ->check(CLI::Range(-1000000, 1000000).description(""));
  command.add_option("--ignore-label", eval.ignored_label, "Pixels with this label do not count; by default 255")
      ->type_name("N");
  add_path(command, "--reference", "MODEL", "A model to compare with, in FP32", eval.reference);
  add_parsed(command, "--tolerance", "1%", "Fail if the score falls short of FP32's by more",
             [&](const std::string& text) { eval.tolerance = parse_share(text); });
  add_parsed(command, "--expect", "76.1%", "The score to reach, in place of FP32's",
             [&](const std::string& text) { eval.expected = parse_share(text); });
}

}  // namespace hotgraph::cli
