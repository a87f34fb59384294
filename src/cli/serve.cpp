#include "hotgraph/serve.h"

#include <csignal>
#include <thread>

#include <dlfcn.h>
#include <fmt/format.h>

#include "options.h"
#include "terminal.h"
#include "values.h"

namespace hotgraph::cli {
namespace {

/// The first SIGINT or SIGTERM sets the token, and a second ends the process. Call it before any thread starts.
std::stop_token stop_on_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  const std::stop_source stop;
  std::thread([signals, stop] {
    int number = 0;
    sigwait(&signals, &number);
    stop.request_stop();
    sigwait(&signals, &number);
    std::_Exit(1);
  }).detach();
  return stop.get_token();
}

void serve_command(ServeOptions options) {
  const std::stop_token stop = stop_on_signal();
  // Linking to it would make every other command wait for gRPC to load.
  void* library = dlopen("libhotgraph_serve.so", RTLD_NOW);
  void* serve = library ? dlsym(library, "hotgraph_serve") : nullptr;
  if (!serve) throw Error(fmt::format("cannot load the server: {}", dlerror()));
  // A server goes on even if its log is closed, and fmt would throw.
  options.log = [](std::string_view line) { std::fprintf(stderr, "%s\n", printable_lines(line).c_str()); };
  reinterpret_cast<decltype(&hotgraph_serve)>(serve)(options, stop);
}

/// Serving's meaning of 0 is "off".
std::optional<uint16_t> parse_port(const std::string& text) {
  if (text == "auto") return 0;
  const int64_t port = parse_integer(text, 0);
  if (port > UINT16_MAX) throw Error(fmt::format("'{}' is not a port, which is at most 65535", text));
  return port == 0 ? std::nullopt : std::optional<uint16_t>(port);
}

template <class Number>
void add_number(CLI::App& command, const std::string& name, const std::string& help, Number& number, int least) {
  command.add_option(name, number, help)->type_name("N")->check(CLI::Range(least, 1'000'000).description(""));
}

void add_sources(CLI::App& command, ServeOptions& options) {
  command.add_option("MODELS", options.model_path, "A model, or a folder of numbered versions")->type_name("");
  command.add_option("--model_base_path", options.model_path, "The same, but its name is by default 'default'")
      ->type_name("PATH")
      ->excludes("MODELS");
  command.add_option("--model_name", options.model_name, "By default the last part of MODELS")->type_name("NAME");
  command.add_option("--model_config_file", options.config_file, "Several models, in Serving's format")
      ->type_name("FILE")
      ->excludes("MODELS", "--model_base_path", "--model_name");
  add_parsed(command, "--file_system_poll_wait_seconds", "S", "Between looks for new versions; by default 1",
             [&](const std::string& text) { options.version_poll = std::chrono::seconds(parse_integer(text, -1)); });
  add_parsed(command, "--model_config_file_poll_wait_seconds", "S", "Between reads of the config; by default never",
             [&](const std::string& text) { options.config_poll = std::chrono::seconds(parse_integer(text, -1)); });
}

void add_engines(CLI::App& command, ServeOptions& options) {
  command.option_defaults()->group("Engines");
  add_parsed(command, "--precision", "fp32|tf32|fp16|bf16", "By default fp32, or an engine file's own",
             [&](const std::string& text) { options.model.precision = precision_named(text); });
  add_parsed(command, "--max-error", "X|none", "The largest relative L2 error against FP32",
             [&](const std::string& text) { options.model.accuracy.max_error = parse_max_error(text); });
  command.add_option("--tags,--saved_model_tags", options.model.tags, "The tags of a SavedModel's graph")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_parsed(command, "--device", "auto|cpu|cuda:N,...", "By default every GPU, and otherwise the CPU",
             [&](const std::string& text) { options.devices.push_back(Device::named(text)); })
      ->take_all()
      ->delimiter(',');
  add_number(command, "--contexts", "Calls at once on each device; by default 3 on a GPU", options.contexts, 1);
  add_number(command, "--threads", "CPU threads; by default all", options.runtime.threads, 1);
  add_parsed(command, "--memory-limit", "1GiB", "The most device memory for each version",
             [&](const std::string& text) { options.runtime.memory_limit = parse_size(text); });
  add_number(command, "--max-batch", "The most rows to join requests into; by default 32", options.max_batch, 1);
  command.add_flag("--enable_batching", "On by default; =false joins no requests");
  add_parsed(command, "--shape", "NAME=1x224x224x3", "An input's shape to warm up; repeat it for others",
             [&](const std::string& text) { add_shape(text, options.shapes); })
      ->take_all();
}

void add_network(CLI::App& command, ServeOptions& options) {
  command.option_defaults()->group("Network");
  command.add_option("--host", options.host, "By default 127.0.0.1; 0.0.0.0 lets other machines in")
      ->type_name("ADDRESS");
  add_parsed(command, "--port", "N|auto", "For gRPC; by default 8500, and 0 is off",
             [&](const std::string& text) { options.grpc_port = parse_port(text); });
  add_parsed(command, "--rest_api_port", "N|auto", "For REST, health and metrics; by default 8501, and 0 is off",
             [&](const std::string& text) { options.rest_port = parse_port(text); });
  add_path(command, "--tls-cert", "PEM", "A certificate chain, which turns TLS on for both ports",
           options.tls.certificate);
  add_path(command, "--tls-key", "PEM", "Its private key", options.tls.key)->needs("--tls-cert");
  add_path(command, "--tls-client-ca", "PEM", "Admit only clients that it signed", options.tls.client_authorities)
      ->needs("--tls-cert");
  add_parsed(command, "--max-request", "64MiB", "The largest request",
             [&](const std::string& text) { options.max_request_bytes = parse_size(text); });
  add_parsed(command, "--max-pending", "2GiB", "The memory of all requests in progress",
             [&](const std::string& text) { options.max_pending_bytes = parse_size(text); });
  add_number(command, "--max-queue", "Requests that may wait for a version; by default 256", options.max_queue, 1);
}

/// Such as "resnet" for "models/resnet/" or "resnet.hotgraph".
std::string name_for(const std::filesystem::path& path) {
  const std::filesystem::path named = (absolute(path) / "").lexically_normal().parent_path();
  return is_directory(path) ? named.filename() : named.stem();
}

}  // namespace

void add_serve(CLI::App& app, Arguments& /*arguments*/) {
  CLI::App& command = *app.add_subcommand("serve", "Answer TensorFlow Serving's clients, over gRPC and REST");
  const auto options = std::make_shared<ServeOptions>();
  for (const auto add : {add_sources, add_engines, add_network}) add(command, *options);
  command.callback([&command, options] {
    if (options->model_path.empty() && options->config_file.empty()) {
      throw CLI::ValidationError("serve needs MODELS, --model_base_path or --model_config_file");
    }
    if (const CLI::Option& batching = *command["--enable_batching"]; batching && !batching.as<bool>()) {
      options->max_batch = 1;
    }
    if (command.count("MODELS") > 0 && command.count("--model_name") == 0) {
      options->model_name = name_for(options->model_path);
    }
    serve_command(*options);
  });
}

}  // namespace hotgraph::cli
