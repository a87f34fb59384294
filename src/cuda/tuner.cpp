#include "cuda/tuner.h"

#include <limits>
#include <set>

#include "base/error.h"
#include "base/hash.h"

namespace hotgraph::cuda {
namespace {

constexpr size_t kMostCandidates = 24;
/// A tactic that the cost model puts this far behind the best is not worth compiling.
constexpr double kHopelessRatio = 2;

constexpr std::string_view kOverlapping = "overlap";
constexpr std::string_view kInTurn = "in turn";

std::span<const Tactic> candidates(const Step& step) {
  const auto is_close = [&](const Tactic& tactic) {
    return tactic.estimated_us <= step.tactics[0].estimated_us * kHopelessRatio;
  };
  return std::span(step.tactics)
      .first(std::min<size_t>(std::ranges::count_if(step.tactics, is_close), kMostCandidates));
}

/// The most promising tactic that needs no compiling, if there is one.
const Tactic& best_loaded(const Step& step, const Library& library) {
  std::set<std::string_view> tried;
  for (const Tactic& tactic : step.tactics) {
    if (tried.insert(tactic.variant).second &&
        std::ranges::all_of(tactic.write(), [&](const Kernel& kernel) { return library.has(kernel); })) {
      return tactic;
    }
  }
  return step.tactics[0];
}

/// Names the question of whether a whole program's kernels should overlap.
std::string overlap_problem(const Blueprint& blueprint) {
  std::string problems;
  for (const Step& step : blueprint.steps) problems += step.problem + '\n';
  return "program " + digest(problems);
}

/// Runs kernels on memory of its own, to time them.
class TestBench {
 public:
  TestBench(Gpu& gpu, const Library& library, const Weights& weights, size_t tensor_bytes, size_t workspace_bytes)
      : target_(gpu.target()),
        library_(library),
        memory_(gpu, tensor_bytes + workspace_bytes),
        alarm_(gpu, sizeof(int)),
        addresses_(addresses_of(memory_, tensor_bytes, alarm_.address(), weights)),
        stream_(gpu) {
    // As any float, these bytes are an ordinary number. Zeros would run faster than real data.
    constexpr unsigned char kPattern = 0x35;
    driver().fill_bytes(memory_.address(), kPattern, memory_.bytes(), stream_.get());
  }

  /// The least time of `kernels` run `repeats` times in a row, as they would run in a program.
  double time_ms(std::span<const Kernel> kernels, int repeats, bool overlap) const {
    constexpr int kTrials = 3;
    std::vector<Launch> launches;
    for (const Kernel& kernel : kernels) launches.emplace_back(kernel, library_, target_, addresses_);
    for (size_t index = 0; launches.size() < repeats * kernels.size(); ++index)
      launches.push_back(Launch(launches[index]));
    const Recording recording = record(launches, overlap);
    stream_.replay(recording);
    double least = std::numeric_limits<double>::infinity();
    for (int trial = 0; trial < kTrials; ++trial) least = std::min(least, stream_.time(recording));
    return least / repeats;
  }

  const Tactic& fastest(std::span<const Tactic> tactics) const {
    // Short kernels are repeated until the cost of starting a graph no longer hides their differences.
    constexpr double kTrialUs = 150;
    const int repeats = std::clamp(static_cast<int>(kTrialUs / tactics[0].estimated_us), 1, 24);
    std::vector<double> times;
    for (const Tactic& tactic : tactics) times.push_back(time_ms(tactic.write(), repeats, target_.can_overlap()));
    return tactics[std::ranges::min_element(times) - times.begin()];
  }

 private:
  Target target_;
  const Library& library_;
  Allocation memory_;
  /// On the GPU, since made-up data overflows all the time, and each write to the host would be timed.
  Allocation alarm_;
  std::vector<CUdeviceptr> addresses_;
  Stream stream_;
};

}  // namespace

Tuner::Tuner(Gpu& gpu, Library& library, DiskCache cache)
    : gpu_(gpu),
      library_(library),
      cache_(std::move(cache)),
      context_(fmt::format("{} {:.8}: ", gpu.name(), library.fingerprint())) {}

void Tuner::tune(const Blueprint& blueprint, const Weights& weights, const Progress& progress) {
  std::vector<const Step*> open_steps;
  std::set<std::string> seen;
  std::vector<Kernel> kernels;
  size_t workspace_bytes = 0;
  for (const Step& step : blueprint.steps) {
    const Tactic* known = winner(step);
    if (!known && seen.insert(step.problem).second) open_steps.push_back(&step);
    for (const Tactic& tactic : known ? std::span(known, 1) : candidates(step)) {
      std::ranges::move(tactic.write(), std::back_inserter(kernels));
      workspace_bytes = std::max(workspace_bytes, tactic.workspace_bytes);
    }
  }
  // A loop might never end on made-up data.
  const bool asks_overlap =
      gpu_.target().can_overlap() && !blueprint.has_control_flow && !recall(overlap_problem(blueprint));
  if (open_steps.empty() && !asks_overlap) return;

  library_.load(kernels, progress);
  const TestBench bench(gpu_, library_, weights, blueprint.tensor_bytes, workspace_bytes);
  for (int64_t done = 0; const Step* step : open_steps) {
    remember(step->problem, bench.fastest(candidates(*step)).name);
    if (progress) progress("timing kernels", ++done, std::ssize(open_steps));
  }
  if (asks_overlap) {
    kernels.clear();
    for (const Tactic* tactic : choose(blueprint).tactics)
      std::ranges::move(tactic->write(), std::back_inserter(kernels));
    const bool pays = bench.time_ms(kernels, 1, true) <= bench.time_ms(kernels, 1, false);
    remember(overlap_problem(blueprint), std::string(pays ? kOverlapping : kInTurn));
  }
}

Tuner::Choices Tuner::choose(const Blueprint& blueprint) {
  Choices choices{.overlap = gpu_.target().can_overlap() && recall(overlap_problem(blueprint)) != kInTurn};
  for (const Step& step : blueprint.steps) {
    const Tactic* known = winner(step);
    choices.tactics.push_back(known ? known : &best_loaded(step, library_));
  }
  return choices;
}

const Tactic* Tuner::winner(const Step& step) {
  if (step.tactics.size() == 1) return step.tactics.data();
  const auto named = std::ranges::find(step.tactics, recall(step.problem).value_or(""), &Tactic::name);
  return named == step.tactics.end() ? nullptr : &*named;
}

std::optional<std::string> Tuner::recall(const std::string& problem) {
  const std::string key = context_ + problem;
  const std::scoped_lock lock(mutex_);
  if (const auto known = winners_.find(key); known != winners_.end()) return known->second;
  auto stored = cache_.find(key);
  if (stored) winners_[key] = *stored;
  return stored;
}

void Tuner::remember(const std::string& problem, const std::string& winner) {
  cache_.store(context_ + problem, winner);
  const std::scoped_lock lock(mutex_);
  winners_[context_ + problem] = winner;
}

plan::Tuning Tuner::winners() const {
  const std::scoped_lock lock(mutex_);
  return winners_;
}

void Tuner::adopt(const plan::Tuning& winners) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, winner] : winners) winners_[key] = winner;
}

}  // namespace hotgraph::cuda
