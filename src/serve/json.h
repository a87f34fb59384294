// The bodies of Serving's REST API.
#pragma once

#include <functional>

#include "hotgraph/signature.h"
#include "serve/allowance.h"

namespace hotgraph::serve {

/// "instances" has an entry for each row, and "inputs" one for each tensor. An answer takes its request's form.
enum class Form : uint8_t { rows, columns };

struct JsonRequest {
  const Signature* signature;
  Form form;
  NamedTensors inputs;
};

/// Throws if it is malformed, or the claim cannot grow to hold it.
JsonRequest read_request(std::string body, const std::function<const Signature&(const std::string&)>& find_signature,
                         Claim& claim);

/// Throws if the outputs have no such form.
std::string write_answer(const NamedTensors& outputs, Form form);

std::string write_error(std::string_view message);

}  // namespace hotgraph::serve
