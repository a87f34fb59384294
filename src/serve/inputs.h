// What both protocols need to read a request's inputs.
#pragma once

#include <ranges>

#include "hotgraph/signature.h"
#include "serve/refusal.h"

namespace hotgraph::serve {

inline std::string names_of(const std::vector<TensorSpec>& specs) {
  return fmt::to_string(fmt::join(specs | std::views::transform(&TensorSpec::name), ", "));
}

/// Throws if there is none.
inline const TensorSpec& input_named(const Signature& signature, std::string_view name) {
  const auto found = std::ranges::find(signature.inputs, name, &TensorSpec::name);
  if (found != signature.inputs.end()) return *found;
  fail("there is no input '{:.200}'; the model takes: {}", name, names_of(signature.inputs));
}

/// What `read` returns. If the input is malformed, the error names it.
template <class Read>
Tensor of_input(const TensorSpec& input, const Read& read) {
  try {
    return read();
  } catch (const Refusal&) {
    throw;
  } catch (const Error& error) {
    fail("input '{}': {}", input.name, error.what());
  }
}

}  // namespace hotgraph::serve
