// The options that several commands share, and how their values are read.
#pragma once

#include <CLI/CLI.hpp>

#include "commands.h"

namespace hotgraph::cli {

/// An option whose value goes through `parse`. What that throws is wrong usage.
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                        const std::function<void(const std::string&)>& parse);

/// It refuses an empty path, as from an unset variable, which would mean that the option was not given.
CLI::Option* add_path(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                      std::filesystem::path& path);

void add_model_options(CLI::App& command, Arguments& arguments);
void add_device_options(CLI::App& command, RuntimeOptions& runtime);
void add_shape_options(CLI::App& command, Arguments& arguments, const std::string& batch_type);
void add_accuracy_options(CLI::App& command, Arguments& arguments);
void add_data_options(CLI::App& command, DataOptions& data);
void add_scoring_options(CLI::App& command, EvalOptions& eval);

/// The whole command `serve`, which shares no option with the others.
void add_serve(CLI::App& app, Arguments& arguments);

}  // namespace hotgraph::cli
