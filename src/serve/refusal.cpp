#include "serve/refusal.h"

#include <absl/status/status.h>
#include <utf8_validity.h>

#include "hotgraph/engine.h"

namespace hotgraph::serve {

std::string code_name(Code code) { return absl::StatusCodeToString(static_cast<absl::StatusCode>(code)); }

Refusal::Refusal(Code code, std::string_view message) : Error(presentable(message)), code_(code) {}

Refusal Refusal::of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const DeviceError& failure) {
    return {Code::internal, failure.what()};
  } catch (const Error& failure) {
    // Such as an index out of range, or a failed assertion. TensorFlow blames the inputs too.
    return {Code::invalid_argument, failure.what()};
  } catch (const std::bad_alloc&) {
    return {Code::internal, "out of host memory"};
  } catch (const std::exception& failure) {
    return {Code::internal, failure.what()};
  }
}

bool is_utf8(std::string_view bytes) { return utf8_range::IsStructurallyValid(bytes); }

std::string presentable(std::string_view message) {
  constexpr size_t kLongest = 1500;
  std::string text;
  for (std::string_view rest = message.substr(0, kLongest); !rest.empty();) {
    const size_t valid = utf8_range::SpanStructurallyValid(rest);
    text.append(rest.substr(0, valid)).append(valid < rest.size() ? "?" : "");
    rest.remove_prefix(std::min(valid + 1, rest.size()));
  }
  return message.size() > kLongest ? text + "..." : text;
}

}  // namespace hotgraph::serve
