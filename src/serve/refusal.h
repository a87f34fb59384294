// Why a request gets no answer, in terms that both protocols have.
#pragma once

#include <exception>

#include "base/error.h"

namespace hotgraph::serve {

/// gRPC's codes, with their numbers.
enum class Code : uint8_t {
  ok = 0,
  cancelled = 1,
  invalid_argument = 3,
  not_found = 5,
  resource_exhausted = 8,
  failed_precondition = 9,
  unimplemented = 12,
  internal = 13,
  unavailable = 14,
};

/// Such as "NOT_FOUND".
std::string code_name(Code code);

class Refusal : public Error {
 public:
  Refusal(Code code, std::string_view message);
  /// What a client is told of any exception.
  static Refusal of(const std::exception_ptr& error);

  Code code() const { return code_; }

 private:
  Code code_;
};

template <class... Args>
[[noreturn]] void refuse(Code code, fmt::format_string<Args...> message, Args&&... args) {
  throw Refusal(code, fmt::format(message, std::forward<Args>(args)...));
}

bool is_utf8(std::string_view bytes);

/// Valid UTF-8 that fits in a gRPC header, whatever a client or a model put in the message.
std::string presentable(std::string_view message);

}  // namespace hotgraph::serve
