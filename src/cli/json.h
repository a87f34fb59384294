// What the reports' JSON forms share.
#pragma once

#include <nlohmann/json.hpp>

#include "reports.h"

namespace hotgraph {

using Json = nlohmann::ordered_json;

// nlohmann::json finds these by their arguments' namespace.
void to_json(Json& json, const TensorSpec& spec);
void to_json(Json& json, Precision precision);
void to_json(Json& json, const GraphSize& size);
void to_json(Json& json, const Outline& outline);

namespace cli {

/// `rest`, between the device and precision and the accuracy.
Json with_setup(const Setup& setup, const Json& rest);

/// In ASCII, so that no name from a model can steer a terminal. A negative `indent` gives one line.
std::string text_of(const Json& json, int indent = 2);

}  // namespace cli
}  // namespace hotgraph
