// What each command has to say, and the two ways to say it.
#pragma once

#include "hotgraph/eval.h"
#include "hotgraph/inspect.h"

namespace hotgraph::cli {

/// A reason for each signature's name.
using Reasons = std::map<std::string, std::string>;

/// Where an engine runs, and how precisely.
struct Setup {
  std::string device;
  Precision precision;
  Precision arithmetic;
  Accuracy accuracy;
};

struct RunReport {
  std::string path;
  Setup setup;
  std::vector<TensorSpec> outputs;
};

struct BuildReport {
  struct Tuned {
    std::string signature;
    NamedShapes shapes;
    Outline outline;
  };

  std::string path;
  Setup setup;
  std::vector<Signature> signatures;
  Reasons left_out;
  GraphSize size;
  std::vector<Tuned> tuned;
  Reasons not_tuned;
  std::string calibration;  ///< Where it was saved, if it was.
  size_t bytes = 0;
  double build_s = 0;
};

/// In milliseconds.
struct Latency {
  double median = 0;
  double p90 = 0;
  double p99 = 0;
  size_t samples = 0;
};

struct BenchReport {
  Setup setup;
  std::string signature;
  NamedShapes shapes;
  int64_t batch = 0;
  double load_s = 0;
  Timing timing;
  Latency compute;
  Latency end_to_end;
  double items_per_s = 0;
};

struct BenchComparison {
  struct Row {
    BenchReport bench;
    double speedup;        ///< In throughput, over the first precision at this batch size.
    double batch_speedup;  ///< The same, over the first batch size in this precision.
  };

  std::vector<Row> rows;  ///< By batch size, and then by precision.
};

struct ProfileReport {
  std::string model;  ///< Without its folders.
  Setup setup;
  std::string signature;
  NamedShapes shapes;
  GraphSize size;
  std::optional<LayerErrors> layers;
  Outline outline;
  Profile profile;
};

struct EvalReport {
  Setup setup;
  Evaluation evaluation;
  Latency latency;
};

void print_text(const Inspection& report);
void print_text(const RunReport& report);
void print_text(const BuildReport& report);
void print_text(const BenchReport& report);
void print_text(const BenchComparison& report);
void print_text(const ProfileReport& report);
void print_text(const EvalReport& report);

void print_json(const Inspection& report);
void print_json(const RunReport& report);
void print_json(const BuildReport& report);
void print_json(const BenchReport& report);
void print_json(const BenchComparison& report);
void print_json(const ProfileReport& report);
void print_json(const EvalReport& report);

/// A row for each step, and then one for each kind of step.
void print_steps(const Profile& profile);

/// In Chrome's trace format.
std::string timeline_of(const ProfileReport& report);
/// An HTML file that needs no other.
std::string page_of(const ProfileReport& report);

}  // namespace hotgraph::cli
