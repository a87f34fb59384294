// The steps that several commands share.
#pragma once

#include <chrono>

#include "commands.h"
#include "reports.h"
#include "terminal.h"

namespace hotgraph::cli {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start);

template <class Report>
void show(const Report& report, const Arguments& arguments) {
  end_progress();
  arguments.json ? print_json(report) : print_text(report);
}

DataOptions data_options(const Arguments& arguments);
ModelOptions model_options(const Arguments& arguments);
/// A narrow build is checked on `inputs`, and a frozen graph is fed them.
Engine compile_for(const NamedTensors& inputs, const Arguments& arguments);
Setup setup_of(const Engine& engine);
/// There are none without --inputs.
NamedTensors read_inputs(const Arguments& arguments);
/// Each set of --shape at each --batch.
std::vector<NamedShapes> requested_shapes(const Signature& signature, const Arguments& arguments);
Latency summarize(std::vector<double> samples);

}  // namespace hotgraph::cli
