#include "cuda/tuner.h"

#include <limits>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "base/stopwatch.h"

namespace hotgraph::cuda {
namespace {

/// A tactic that the cost model puts this far behind the best is not worth compiling.
constexpr double kHopelessRatio = 1.7;

constexpr std::string_view kOverlapping = "overlap";
constexpr std::string_view kInTurn = "in turn";
/// The winner of a fusion that lost to its separate steps.
constexpr std::string_view kApart = "apart";

std::span<const Step> parts_of(const Blueprint& blueprint, const Fusion& fusion) {
  return std::span(blueprint.steps).subspan(fusion.first, fusion.count);
}

/// Steps that have nothing to choose from have no estimate either, but take at least a launch.
double estimate_us(std::span<const Tuner::Choice> choices) {
  constexpr double kLeastUs = 2;
  double total = 0;
  for (const Tuner::Choice& choice : choices) total += std::max(choice.tactic->estimated_us, kLeastUs);
  return total;
}

/// Whether the cost model knows all of a fusion's parts, and puts them well ahead of it.
bool is_hopeless(const Step& fusion, std::span<const Step> parts) {
  constexpr double kRatio = 1.3;
  double apart = 0;
  for (const Step& part : parts) {
    if (part.tactics[0].estimated_us == 0) return false;
    apart += part.tactics[0].estimated_us;
  }
  return fusion.tactics[0].estimated_us > kRatio * apart;
}

std::vector<Kernel> kernels_of(std::span<const Tuner::Choice> choices) {
  std::vector<Kernel> kernels;
  for (const Tuner::Choice& choice : choices) std::ranges::move(choice.tactic->write(), std::back_inserter(kernels));
  return kernels;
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

/// The tactics of a step that are worth timing.
std::vector<const Tactic*> candidates(const Step& step) {
  // Compiling a variant takes far longer than timing a tactic.
  const size_t most_variants = step.groups.size() > 1 ? 4 : 5;
  constexpr int kMostOfEach = 5;
  std::map<std::string_view, int> counts;
  std::vector<const Tactic*> found;
  for (const Tactic& tactic : step.tactics) {
    if (tactic.estimated_us > step.tactics[0].estimated_us * kHopelessRatio) break;
    if ((counts.size() < most_variants || counts.contains(tactic.variant)) && ++counts[tactic.variant] <= kMostOfEach)
      found.push_back(&tactic);
  }
  return found;
}

/// Names the question of whether a whole program's kernels should overlap.
std::string overlap_problem(const Blueprint& blueprint) {
  std::string problems;
  for (const Step& step : blueprint.steps) problems += step.problem + '\n';
  return "program " + digest(problems);
}

}  // namespace

Tuner::Tuner(Gpu& gpu, Library& library, DiskCache cache)
    : gpu_(gpu),
      library_(library),
      cache_(std::move(cache)),
      context_(fmt::format("{} {:.8}: ", gpu.name(), library.fingerprint())) {}

void Tuner::tune(const Blueprint& blueprint, const Weights& weights, const Progress& progress) {
  // Fusions come last, as they race their steps' winners.
  std::vector<std::pair<const Step*, std::span<const Step>>> questions;
  std::set<std::string> seen;
  std::vector<Choice> needed;
  const auto ask = [&](const Step& step, std::span<const Step> parts) {
    if (const Tactic* known = parts.empty() ? winner(step) : recalled(step)) return needed.push_back({&step, known});
    if (recall(step.problem) == kApart) return;
    if (!parts.empty() && is_hopeless(step, parts)) return remember(step.problem, std::string(kApart));
    // Steps with one problem share a winner, but not always its code.
    if (seen.insert(step.problem).second) questions.emplace_back(&step, parts);
    for (const Tactic* tactic : candidates(step)) needed.push_back({&step, tactic});
  };
  for (const Step& step : blueprint.steps) ask(step, {});
  for (const Fusion& fusion : blueprint.fusions) ask(fusion.step, parts_of(blueprint, fusion));
  // A whole program is not timed if it has a loop, which might never end on made-up data.
  const bool asks_overlap =
      gpu_.target().can_overlap() && !blueprint.has_control_flow && !recall(overlap_problem(blueprint));
  if (questions.empty() && !asks_overlap) return;

  library_.load(kernels_of(needed), progress);
  size_t workspace_bytes = 0;
  for (const Step* step : blueprint.steps_and_fusions()) {
    for (const Tactic& tactic : step->tactics) workspace_bytes = std::max(workspace_bytes, tactic.workspace_bytes);
  }
  const TestBench bench(gpu_, library_, weights, blueprint.tensor_bytes, workspace_bytes);
  std::vector<Rival> rivals;
  for (int64_t done = 0; const auto& [step, parts] : questions) {
    std::ranges::move(race(*step, parts, bench), std::back_inserter(rivals));
    if (progress) progress("timing kernels", ++done, std::ssize(questions));
  }
  if (blueprint.has_control_flow) return;
  if (asks_overlap) {
    remember(overlap_problem(blueprint), std::string(kOverlapping));
    rivals.push_back({overlap_problem(blueprint), std::string(kInTurn), std::numeric_limits<double>::infinity()});
  }
  challenge(blueprint, std::move(rivals), bench);
}

std::vector<Tuner::Rival> Tuner::race(const Step& step, std::span<const Step> parts, const TestBench& bench) {
  constexpr size_t kMostRivals = 4;
  constexpr double kCloseRatio = 1.15;
  std::vector<std::string> names;
  std::vector<std::vector<Kernel>> ways;
  for (const Tactic* tactic : candidates(step)) {
    names.push_back(tactic->name);
    ways.push_back(tactic->write());
  }
  if (!parts.empty()) {
    names.emplace_back(kApart);
    ways.push_back(kernels_of(choose_each(parts)));
  }
  std::multimap<double, std::string> ranking;
  for (size_t way = 0; const double time : bench.time_each(ways, step.tactics[0].estimated_us))
    ranking.emplace(time, names[way++]);

  const auto& [best, winner] = *ranking.begin();
  remember(step.problem, winner);
  std::vector<Rival> rivals;
  for (const auto& [time, name] : ranking | std::views::drop(1)) {
    // To be fused or not matters most, and is hardest to judge alone.
    const bool is_other_kind = name == kApart || (winner == kApart && rivals.empty());
    if (time < best * kCloseRatio && (rivals.size() < kMostRivals || is_other_kind))
      rivals.push_back({step.problem, name, is_other_kind ? best : best / static_cast<double>(rivals.size() + 1)});
  }
  return rivals;
}

void Tuner::challenge(const Blueprint& blueprint, std::vector<Rival> rivals, const TestBench& bench) {
  constexpr double kMostMs = 1500;
  const std::vector<const Step*> steps = blueprint.steps_and_fusions();
  for (Rival& rival : rivals)
    rival.stake *= std::max<double>(std::ranges::count(steps, rival.problem, &Step::problem), 1);
  std::ranges::stable_sort(rivals, std::greater(), &Rival::stake);

  std::map<const Tactic*, std::vector<Kernel>> written;
  const auto prepare = [&](const Choices& choices) {
    std::vector<Kernel> kernels;
    for (const Choice& choice : choices.steps) {
      if (!written.contains(choice.tactic)) written[choice.tactic] = choice.tactic->write();
      std::ranges::copy(written[choice.tactic], std::back_inserter(kernels));
    }
    foresee_weights(kernels);
    return bench.prepare(kernels, choices.overlap);
  };
  Choices held = choose(blueprint);
  Recording holder = prepare(held);
  const Stopwatch elapsed;
  for (const Rival& rival : rivals) {
    if (elapsed.milliseconds() > kMostMs) break;
    const std::string winner = recall(rival.problem).value_or("");
    suppose(rival.problem, rival.name);
    // A step that a fusion has replaced changes nothing.
    if (const Choices choices = choose(blueprint); choices != held) {
      if (Recording challenger = prepare(choices); bench.beats(challenger, holder)) {
        remember(rival.problem, rival.name);
        held = choices;
        holder = std::move(challenger);
        continue;
      }
    }
    suppose(rival.problem, winner);
  }
}

Tuner::Choices Tuner::choose(const Blueprint& blueprint) {
  Choices choices{choose_each(blueprint.steps),
                  gpu_.target().can_overlap() && recall(overlap_problem(blueprint)) != kInTurn};
  for (const auto& [first, count, step] : blueprint.fusions | std::views::reverse) {
    if (recall(step.problem) == kApart) continue;
    const std::span parts = std::span(choices.steps).subspan(first, count);
    const Tactic* known = recalled(step);
    const Tactic* tactic = known ? known : &best_loaded(step, library_);
    if (!known && tactic->estimated_us >= estimate_us(parts)) continue;
    parts[0] = {&step, tactic};
    choices.steps.erase(choices.steps.begin() + first + 1, choices.steps.begin() + first + count);
  }
  return choices;
}

std::vector<Tuner::Choice> Tuner::choose_each(std::span<const Step> steps) {
  std::vector<Choice> choices;
  for (const Step& step : steps) {
    const Tactic* known = winner(step);
    choices.push_back({&step, known ? known : &best_loaded(step, library_)});
  }
  return choices;
}

const Tactic* Tuner::winner(const Step& step) {
  return step.tactics.size() == 1 ? step.tactics.data() : recalled(step);
}

const Tactic* Tuner::recalled(const Step& step) {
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
  suppose(problem, winner);
}

void Tuner::suppose(const std::string& problem, const std::string& winner) {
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
