// Runs of groups that one kernel can compute. The tuner decides whether it does, so their separate steps stay too.
#pragma once

#include "cuda/codegen/lowerings.h"

namespace hotgraph::cuda {

/// A group's head may have what another makes as its first operand. Nothing else in the run reads what the run makes.
struct FusedJob {
  std::span<const plan::Group> groups;
  Placement& placement;
  const Target& target;
  Blueprint& blueprint;

  Job part(size_t index) const { return {groups[index], placement, target, blueprint}; }
};

/// It may give no tactics.
using FusedLowering = Step (*)(const FusedJob&);

/// Finds the groups whose heads have a value as their first operand, and that no other run has taken.
struct Followers {
  std::function<std::vector<const plan::Group*>(const ir::Value*)> of;

  /// The group of a node, or null if there is none to be had.
  std::function<const plan::Group*(const ir::Node*)> holding;

  /// Of any of its results.
  std::vector<const plan::Group*> operator()(const plan::Group& group) const;
};

/// Runs that start with one group, the most promising first.
using Runs = std::vector<std::vector<const plan::Group*>>;

struct Pattern {
  Runs (*match)(const plan::Group& first, const Followers& followers, const Target& target);
  FusedLowering lower;
  /// Whether the run's first group makes an operand for a later one's epilogue, from nothing that the run makes.
  bool starts_with_operand = false;
  /// Its followers may read a result through reshapes, and as any operand. It sees to the rest itself.
  bool follows_any_reader = false;
};

/// [pointwise work,] a convolution of up to four channels [, max pooling].
extern const Pattern kStem;
/// A convolution, and 2 by 2 max pooling.
extern const Pattern kPooledConv;
/// A narrow convolution, and one or two pointwise ones.
extern const Pattern kLayerChain;
/// The same, after a shallow convolution of one tap that makes the residual of the second.
extern const Pattern kShortcutChain;
/// Layers that read the same operand.
extern const Pattern kSiblingLayers;
/// An image's average, two small layers, and the product of their result with the image.
extern const Pattern kSqueezeAndExcite;
/// A linear resizing, and the position of each pixel's largest or smallest channel.
extern const Pattern kResizedChoice;

/// A run, or a single group with no lowering.
struct Bundle {
  std::vector<plan::Group> groups;
  FusedLowering lower = nullptr;
};

/// All the groups, in an order in which they can run.
std::vector<Bundle> bundle(const std::vector<plan::Group>& groups, const Target& target);

/// One group that reads and writes all that these do.
plan::Group merged(std::span<const plan::Group> groups);

/// Whether `follower`'s head reads the only result of `group`, and nothing else does.
bool alone_reads(const plan::Group& follower, const plan::Group& group);

/// Whether the group's pointwise nodes are a non-decreasing function for each channel, and so commute with a maximum.
bool has_monotonic_tail(const plan::Group& group);

}  // namespace hotgraph::cuda
