#pragma once

#include <functional>

namespace hotgraph {

/// Calls `work(0)`, while helpers 1 to `threads - 1` of this thread's own crew call it with their numbers.
/// Unlike OpenMP, it does not wait for a helper that has not begun by the time that call ends. On shared cores, that
/// wait would cost a time slice for each layer of a model. `work` must not throw.
void offer_to_crew(int threads, const std::function<void(int)>& work);

}  // namespace hotgraph
