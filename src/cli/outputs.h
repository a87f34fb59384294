#pragma once

#include "commands.h"

namespace hotgraph::cli {

/// Throws if a file that the command will write cannot be written, or is one that it reads.
void check_outputs(const Arguments& arguments);

/// The same for the timeline and the report, if they are asked for.
void check_profile_outputs(const Arguments& arguments);

/// The contents of each file.
using Texts = std::map<std::filesystem::path, std::string>;
/// Replaces no file until all are written.
void write_texts(const Texts& files);

/// Writes the engine file and its calibration, if that is asked for: both or neither.
void save_outputs(const Engine& engine, const Arguments& arguments);

}  // namespace hotgraph::cli
