#include "serve/version.h"

#include <ranges>

#include "serve/any_shape.h"

namespace hotgraph::serve {
namespace {

/// Beside a call that is shorter than this, the time to wake a context counts.
constexpr std::chrono::milliseconds kQuickCall{1};

void cancel(const Job& job) {
  job.finish({}, std::make_exception_ptr(Refusal(Code::cancelled, "the client has stopped waiting")));
}

/// Jobs of one kind take about as long as each other.
size_t kind_of(const Job& job) {
  size_t kind = std::hash<const Signature*>()(job.signature);
  for (const Tensor& input : std::views::values(job.inputs)) kind = 31 * kind + input.byte_size();
  return kind;
}

}  // namespace

Version::Version(std::string model, int64_t number, std::vector<Replica> replicas, const ServeOptions& options,
                 Metrics& metrics)
    : model_(std::move(model)),
      number_(number),
      replicas_(std::move(replicas)),
      metrics_(metrics),
      queue_(options.max_queue, options.max_batch) {
  for (const Signature& signature : signatures()) {
    if (options.max_batch > 1 && engine().has_independent_rows(signature.name)) batched_.insert(signature.name);
  }
  for (const Replica& replica : replicas_) {
    for (int context = 0; context < replica.contexts; ++context) {
      contexts_.emplace_back([this, &replica](const std::stop_token& closing) { work(closing, replica.engine); });
    }
  }
}

const Signature& Version::signature(const std::string& name) const {
  if (name.empty()) return signatures().size() == 1 ? signatures().front() : signature("serving_default");
  const auto found = std::ranges::find(signatures(), name, &Signature::name);
  if (found != signatures().end()) return *found;
  if (const auto reason = engine().left_out().find(name); reason != engine().left_out().end()) {
    refuse(Code::failed_precondition, "signature '{}' could not be converted: {}", name, reason->second);
  }
  refuse(Code::failed_precondition, "there is no signature '{}'; the model has: {}", name,
         fmt::join(signatures() | std::views::transform(&Signature::name), ", "));
}

std::string Version::description() const {
  std::vector<std::string> places;
  for (const Replica& replica : replicas_) {
    places.push_back(fmt::format("{} x {}", replica.contexts, replica.engine.device()));
  }
  return fmt::format("in {} on {}, batching {}", to_string(engine().precision()), fmt::join(places, " and "),
                     batched_.empty() ? "nothing" : fmt::to_string(fmt::join(batched_, ", ")));
}

void Version::submit(Job job) {
  if (batched_.contains(job.signature->name)) job.rows = rows_of(*job.signature, job.inputs);
  if (job.rows == 1 && run_if_idle(job)) return;
  if (const std::optional<Job> displaced = queue_.add(std::move(job))) return cancel(*displaced);
  metrics_.change_queue_length(model_, 1);
}

bool Version::run_if_idle(Job& job) {
  int none = 0;
  if (kind_of(job) != quick_kind_ || replicas_.front().has_team || !calls_.compare_exchange_strong(none, 1))
    return false;
  Joiner unused(engine());
  run({&job, 1}, engine(), unused);
  --calls_;
  return true;
}

void Version::work(const std::stop_token& closing, const Engine& engine) {
  Joiner joiner(engine);
  while (true) {
    std::vector<Job> taken = queue_.take(closing);
    if (taken.empty()) return;
    metrics_.change_queue_length(model_, -std::ssize(taken));
    std::vector<Job> wanted;
    for (Job& job : taken) {
      if (job.is_abandoned()) {
        cancel(job);
      } else {
        wanted.push_back(std::move(job));
      }
    }
    if (wanted.empty()) continue;
    ++calls_;
    run(wanted, engine, joiner);
    --calls_;
  }
}

void Version::run(std::span<Job> jobs, const Engine& engine, Joiner& joiner) {
  const bool is_alone = jobs.size() == 1;
  const Clock::time_point start = Clock::now();
  NamedTensors outputs;
  try {
    outputs = run_on_any_shape(engine, *jobs.front().signature, is_alone ? jobs.front().inputs : joiner.join(jobs));
  } catch (const std::exception&) {
    if (is_alone) return jobs.front().finish({}, std::current_exception());
    // One job's values may have failed them all. A batched signature has no effects, so it is safe to run again.
    for (Job& job : jobs) run({&job, 1}, engine, joiner);
    return;
  }
  const Clock::duration taken = Clock::now() - start;
  if (is_alone) quick_kind_ = taken < kQuickCall ? kind_of(jobs.front()) : 0;
  for (int64_t first = 0; Job& job : jobs) {
    job.finish(is_alone ? outputs : slice_rows(outputs, first, job.rows), nullptr);
    first += job.rows;
  }
  metrics_.count_batch(model_, jobs.size(), taken);
}

}  // namespace hotgraph::serve
