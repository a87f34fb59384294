#pragma once

#include "hotgraph/engine.h"
#include "plan/backend.h"
#include "runtime/contents.h"
#include "tensorflow/import.h"

namespace hotgraph::builder {

tensorflow::Selection selection_of(const ModelOptions& options);

/// Whether the options ask for a particular part of the model, and so for one signature.
bool names_a_part(const ModelOptions& options);

/// Selects the part of a model that has this signature's inputs and outputs, with the tags and the feeds of `like`.
ModelOptions options_for(const Signature& signature, const ModelOptions& like);

/// Imports the signatures that `options` select, optimizes them and lowers their precision.
/// `backend` calibrates and checks them.
runtime::Contents convert(const std::filesystem::path& path, const ModelOptions& options, const RuntimeOptions& runtime,
                          const std::shared_ptr<plan::Backend>& backend);

}  // namespace hotgraph::builder
