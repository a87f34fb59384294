#include "serve/allowance.h"

#include "serve/refusal.h"

namespace hotgraph::serve {

void Claim::grow(size_t bytes) {
  const size_t limit = allowance_.limit_;
  if (bytes_ + bytes > limit) {
    refuse(Code::resource_exhausted, "the request needs more than the {} bytes of memory that --max-pending allows",
           limit);
  }
  size_t held = allowance_.held_;
  do {
    if (held + bytes > limit) refuse(Code::unavailable, "the server is overloaded: its requests hold {} bytes", held);
  } while (!allowance_.held_.compare_exchange_weak(held, held + bytes));
  bytes_ += bytes;
}

}  // namespace hotgraph::serve
