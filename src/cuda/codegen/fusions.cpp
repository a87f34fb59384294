#include "cuda/codegen/fusions.h"

#include <map>
#include <utility>

#include "base/dims.h"
#include "ir/known_values.h"
#include "ir/ops/elementwise.h"

namespace hotgraph::cuda {
namespace {

const std::array kPatterns = {&kSqueezeAndExcite, &kResizedChoice, &kStem,         &kPooledConv,
                              &kShortcutChain,    &kLayerChain,    &kSiblingLayers};

using Run = Runs::value_type;

class Bundler {
 public:
  explicit Bundler(const std::vector<plan::Group>& groups) {
    for (const plan::Group& group : groups) {
      bundles_[places_[&group] = places_.size()] = {{group}};
      for (const ir::Node* node : group.nodes) holders_[node] = &group;
      for (const ir::Value* input : group.inputs) readers_[plan::storage_of(input).root].push_back(&group);
      for (const ir::Value* output : group.outputs) writers_[output].push_back(&group);
    }
  }

  void offer(const plan::Group& first, const Pattern& pattern, const Target& target) {
    if (taken_.contains(&first)) return;
    const Followers free{
        [&](const ir::Value* value) { return followers(value, pattern.follows_any_reader); },
        [&](const ir::Node* node) { return taken_.contains(holders_[node]) ? nullptr : holders_[node]; }};
    for (const Run& run : pattern.match(first, free, target)) {
      const auto place =
          std::ranges::find_if(run, [&](const plan::Group* member) { return can_run_at(run, places_[member]); });
      const auto layers = std::span(run).subspan(pattern.starts_with_operand ? 1 : 0);
      if (pattern.starts_with_operand && reads_any(*run[0], layers)) continue;
      if ((pattern.follows_any_reader || is_straight(layers)) && place != run.end())
        return take(run, places_[*place], pattern.lower);
    }
  }

  std::vector<Bundle> finish() && {
    std::vector<Bundle> ordered;
    for (auto& [place, bundle] : bundles_) ordered.push_back(std::move(bundle));
    return ordered;
  }

 private:
  Run followers(const ir::Value* value, bool takes_any) {
    Run found;
    std::ranges::copy_if(readers_[plan::storage_of(value).root], std::back_inserter(found),
                         [&](const plan::Group* reader) {
                           return !taken_.contains(reader) && (takes_any || reader->head().input(0) == value) &&
                                  std::ranges::count(found, reader) == 0;
                         });
    return found;
  }

  bool reads_any(const plan::Group& group, std::span<const plan::Group* const> others) {
    return std::ranges::any_of(group.inputs, [&](const ir::Value* input) {
      const Run& writers = writers_[plan::storage_of(input).root];
      return std::ranges::find_first_of(writers, others) != writers.end();
    });
  }

  bool is_straight(std::span<const plan::Group* const> run) {
    const auto is_member = [&](const plan::Group* group) { return std::ranges::count(run, group) > 0; };
    for (const plan::Group* member : run) {
      for (const ir::Node* node : member->nodes) {
        for (const ir::Value* input : std::span(node->inputs()).subspan(node == &member->head() ? 1 : 0)) {
          const bool is_own = std::ranges::count(member->nodes, input->producer()) > 0;
          if (!is_own && std::ranges::any_of(writers_[plan::storage_of(input).root], is_member)) return false;
        }
      }
    }
    return true;
  }

  bool can_run_at(const Run& run, size_t place) {
    const auto lie = [&](const Run& groups, auto relation) {
      return std::ranges::all_of(groups, [&](const plan::Group* other) {
        return std::ranges::count(run, other) > 0 || relation(places_[other], place);
      });
    };
    return std::ranges::all_of(run, [&](const plan::Group* member) {
      return std::ranges::all_of(
                 member->inputs,
                 [&](const ir::Value* x) { return lie(writers_[plan::storage_of(x).root], std::less()); }) &&
             std::ranges::all_of(member->outputs, [&](const ir::Value* y) { return lie(readers_[y], std::greater()); });
    });
  }

  void take(const Run& run, size_t place, FusedLowering lower) {
    Bundle bundle{.lower = lower};
    for (const plan::Group* member : run) {
      bundles_.erase(std::exchange(places_[member], place));
      taken_.insert(member);
      bundle.groups.push_back(*member);
    }
    bundles_[place] = std::move(bundle);
  }

  std::map<size_t, Bundle> bundles_;
  std::unordered_map<const plan::Group*, size_t> places_;
  std::unordered_set<const plan::Group*> taken_;
  std::unordered_map<const ir::Node*, const plan::Group*> holders_;
  /// By the value that owns the memory.
  std::unordered_map<const ir::Value*, Run> readers_;
  std::unordered_map<const ir::Value*, Run> writers_;
};

bool never_decreases(const ir::Node& node, const ir::Value* x) {
  using enum ir::Formula;
  if (node.input(0) != x) return false;
  if (const auto* cast = node.as<ir::Cast>()) return is_float(cast->to);
  const auto* op = node.as<ir::Elementwise>();
  if (!op || op->formula == relu) return true;

  const Tensor* constant = node.inputs().size() == 2 ? ir::constant_of(node.input(1)) : nullptr;
  if (!constant || constant->dtype() != DType::float32) return false;
  if (constant->size() != 1 && (constant->size() != x->dims().back() || constant->shape().back() != constant->size()))
    return false;
  if (op->formula != mul && op->formula != leaky_relu)
    return std::ranges::count(std::array{add, sub, minimum, maximum}, op->formula) > 0;
  const Tensor factors = constant->aligned();
  return std::ranges::all_of(factors.values<float>(), [](float factor) { return factor >= 0; });
}

}  // namespace

std::vector<const plan::Group*> Followers::operator()(const plan::Group& group) const {
  Run found;
  for (const ir::Value* output : group.outputs) {
    // Of a concatenation it makes only a part.
    if (std::ranges::count(group.nodes, output->producer()) > 0)
      std::ranges::copy(of(output), std::back_inserter(found));
  }
  return found;
}

std::vector<Bundle> bundle(const std::vector<plan::Group>& groups, const Target& target) {
  Bundler bundler(groups);
  for (const Pattern* pattern : kPatterns) {
    for (const plan::Group& group : groups) bundler.offer(group, *pattern, target);
  }
  return std::move(bundler).finish();
}

plan::Group merged(std::span<const plan::Group> groups) {
  plan::Group all;
  for (const plan::Group& group : groups) {
    std::ranges::copy(group.nodes, std::back_inserter(all.nodes));
    std::ranges::copy(group.inputs, std::back_inserter(all.inputs));
    std::ranges::copy(group.outputs, std::back_inserter(all.outputs));
  }
  return all;
}

bool alone_reads(const plan::Group& follower, const plan::Group& group) {
  ir::Value* link = follower.head().input(0);
  return group.outputs == ir::Values{link} && link->has_one_use();
}

bool has_monotonic_tail(const plan::Group& group) {
  return std::ranges::adjacent_find(group.nodes, [](const ir::Node* before, const ir::Node* node) {
           return !never_decreases(*node, before->output());
         }) == group.nodes.end();
}

}  // namespace hotgraph::cuda
