// A list has a number for each of layers_of() the graph, at the shapes of the first sample if there is one.
#pragma once

#include "builder/samples.h"

namespace hotgraph::builder {

/// The share of the multiply-adds.
std::vector<double> work_of(const ir::Graph& graph, std::span<const Sample> samples);

/// The share of the layers' weights.
std::vector<double> sizes_of(const ir::Graph& graph);

/// How much slower and larger the engine gets if that layer is raised, in no unit.
std::vector<double> costs_of(const ir::Graph& graph, std::span<const Sample> samples);

/// The size of the graph's constants, with those of its regions.
double constant_bytes(const ir::Graph& graph);

}  // namespace hotgraph::builder
