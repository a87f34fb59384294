#include <cstdio>

#include <fmt/format.h>

#include "hotgraph/inspect.h"
#include "options.h"
#include "terminal.h"

namespace hotgraph::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_model_options(command, arguments);
  return command;
}

void expect_one_shape(const Arguments& arguments, const std::string& command) {
  if (arguments.shapes.size() > 1 || arguments.batches.size() > 1) {
    throw CLI::ValidationError(command + " takes one --batch, and one --shape for each input");
  }
}

void add_inspect(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "inspect", "Show a model's signatures and ops", arguments);
  command.add_flag("--graph", arguments.graph, "Print the optimized graph instead")->excludes("--json");
  command.callback([&] { inspect_command(arguments); });
}

void add_run(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "run", "Run a model once, and save its outputs", arguments);
  add_device_options(command, arguments.runtime);
  command.add_option("--inputs", arguments.inputs, "The inputs, by name")->type_name("IN.npz");
  command.add_option("--save", arguments.output, "Where the outputs go")->type_name("OUT.npz")->required();
  add_accuracy_options(command, arguments);
  add_data_options(command, arguments.eval.data);
  command.callback([&] { run_command(arguments); });
}

void add_build(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "build", "Compile and tune a model, and save it as an engine file", arguments);
  add_device_options(command, arguments.runtime);
  add_shape_options(command, arguments, "1,8");
  command.add_option("-o,--output", arguments.output, "The engine file")->type_name("OUT.hotgraph")->required();
  add_accuracy_options(command, arguments);
  command.add_option("--save-calibration", arguments.saved_calibration, "Where INT8's ranges go, for --calibration")
      ->type_name("FILE");
  add_data_options(command, arguments.eval.data);
  command.callback([&] { build_command(arguments); });
}

void add_timing_options(CLI::App& command, Arguments& arguments, const std::string& batch_type) {
  add_device_options(command, arguments.runtime);
  add_shape_options(command, arguments, batch_type);
  command.add_option("--inputs", arguments.inputs, "Real inputs, in place of random ones")
      ->type_name("IN.npz")
      ->excludes("--shape", "--batch");
  command.add_option("--seconds", arguments.seconds, "How long to time it; by default 1.5")
      ->type_name("S")
      ->check(CLI::Range(0.0, 3600.0).description(""));
  add_accuracy_options(command, arguments);
  add_data_options(command, arguments.eval.data);
}

void add_bench(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      add_command(app, "bench", "Tune a model and time it, or compare precisions and batch sizes", arguments);
  command.remove_option(command.get_option("--precision"));
  add_parsed(command, "--precision", "fp32,tf32,fp16,bf16,int8", "One, or several to compare; by default fp32",
             [&](const std::string& text) { arguments.precisions.push_back(precision_named(text)); })
      ->take_all()
      ->delimiter(',');
  add_timing_options(command, arguments, "1,8");
  command.callback([&] {
    if (arguments.shapes.size() > 1) throw CLI::ValidationError("bench takes one --shape for each input");
    bench_command(arguments);
  });
}

void add_profile(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "profile", "Tune a model and time each of its layers", arguments);
  command.add_option("--timeline", arguments.output, "Where a trace goes, in Chrome's format")->type_name("T.json");
  add_path(command, "--report", "R.html", "Where a page goes, with plots of time, memory and error", arguments.report);
  add_path(command, "--reference", "MODEL", "What an engine file was built from, for its layers' errors",
           arguments.eval.reference)
      ->needs("--report");
  add_timing_options(command, arguments, "N");
  command.callback([&] {
    expect_one_shape(arguments, "profile");
    profile_command(arguments);
  });
}

void add_eval(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "eval", "Measure a model's accuracy on a data set", arguments);
  add_device_options(command, arguments.runtime);
  add_shape_options(command, arguments, "N");
  add_scoring_options(command, arguments.eval);
  add_accuracy_options(command, arguments);
  add_data_options(command, arguments.eval.data);
  command.callback([&] {
    expect_one_shape(arguments, "eval");
    eval_command(arguments);
  });
}

void add_ops(CLI::App& app, Arguments& /*arguments*/) {
  app.add_subcommand("ops", "List the TensorFlow ops that are supported")->callback([] {
    for (const std::string& op : supported_ops()) fmt::println("{}", op);
  });
}

int complain(int status, std::string_view message) {
  end_progress();
  std::fflush(stdout);
  fmt::println(stderr, "hotgraph: {}", printable_lines(message));
  return status;
}

int execute(int argc, char** argv) {
  CLI::App app("Compiles TensorFlow models into fast engines for an NVIDIA GPU or a CPU.", "hotgraph");
  app.set_version_flag("--version", "hotgraph " HOTGRAPH_VERSION);
  app.require_subcommand(1);
  Arguments arguments;
  arguments.runtime.progress = show_progress;
  for (const auto add : {add_inspect, add_run, add_build, add_bench, add_profile, add_eval, add_serve, add_ops})
    add(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const char* cause = app.get_subcommands().empty()
                            ? "expected a command: inspect, run, build, bench, profile, eval, serve or ops"
                            : error.what();
    return complain(kWrongUsage, fmt::format("{}\nRun with --help for the usage.", cause));
  } catch (const std::bad_alloc&) {
    return complain(kFailure, "out of host memory");
  } catch (const std::exception& error) {
    return complain(kFailure, error.what());
  }
  return std::fflush(stdout) == 0 ? 0 : complain(kFailure, "cannot write to standard output");
}

}  // namespace
}  // namespace hotgraph::cli

int main(int argc, char** argv) { return hotgraph::cli::execute(argc, argv); }
