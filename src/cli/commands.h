#pragma once

#include "hotgraph/eval.h"

namespace hotgraph::cli {

/// The command line. Each command reads the members that it has options for.
struct Arguments {
  std::filesystem::path model;
  ModelOptions options;
  RuntimeOptions runtime;
  std::filesystem::path inputs;
  std::filesystem::path output;
  std::filesystem::path report;
  std::filesystem::path calibration_data;
  std::optional<int64_t> calibration_limit;
  std::filesystem::path saved_calibration;
  /// Its `data` also says how to read `calibration_data`.
  EvalOptions eval;
  /// The nth --shape of each input is in the nth set.
  std::vector<NamedShapes> shapes;
  std::vector<int64_t> batches;
  /// Those that `bench` compares, in place of the one in `options`.
  std::vector<Precision> precisions;
  double seconds = 1.5;
  bool graph = false;
  bool json = false;
};

void inspect_command(const Arguments& arguments);
void run_command(const Arguments& arguments);
void build_command(const Arguments& arguments);
void bench_command(const Arguments& arguments);
void profile_command(const Arguments& arguments);
void eval_command(const Arguments& arguments);

}  // namespace hotgraph::cli
