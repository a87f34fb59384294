#pragma once

#include <rapidjson/document.h>

#include "hotgraph/signature.h"

namespace hotgraph::serve {

using Json = rapidjson::Value;

inline std::string_view text_of(const Json& string) { return {string.GetString(), string.GetStringLength()}; }

/// Whether it is {"b64": "..."}, which stands for a string of any bytes.
bool is_base64(const Json& value);

/// From nested lists, or from a lone element. Throws if they are ragged, or an element is not of the input's dtype.
Tensor to_tensor(const Json& value, const TensorSpec& input);

}  // namespace hotgraph::serve
