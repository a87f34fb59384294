// Hopper's instructions, by name. Shared memory is addressed by 32-bit offsets.
#pragma once

#include "cuda/device/hopper_geometry.h"
#include "ir/formulas.h"

namespace hotgraph::cuda {

/// True in one lane of the warp. Unlike a test of the lane's number, it tells the compiler that there is only one.
HOTGRAPH_INLINE bool elect_one_lane() {
  int elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }" : "=r"(elected));
  return elected != 0;
}

/// The same place in the shared memory of the cluster's block `rank`.
HOTGRAPH_INLINE unsigned in_block(unsigned address, int rank) {
  unsigned remote;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(address), "r"(rank));
  return remote;
}

/// Counts arrivals and bytes in transit; when both are complete, its phase flips.
struct Barrier {
  unsigned address;

  HOTGRAPH_INLINE void initialize(int arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
  }
  HOTGRAPH_INLINE void arrive() const {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory");
  }
  HOTGRAPH_INLINE void arrive_expecting(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes) : "memory");
  }
  HOTGRAPH_INLINE void wait(int phase) const {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }" ::"r"(
            address),
        "r"(phase)
        : "memory");
  }
};

/// Shows newly initialized barriers to the copy engine and to the rest of the cluster.
HOTGRAPH_INLINE void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;" ::: "memory");
}

HOTGRAPH_INLINE void sync_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

/// Waits for the block's first `Threads` threads.
template <int Threads>
HOTGRAPH_INLINE void sync_first_threads() {
  asm volatile("bar.sync 1, %0;" ::"n"(Threads) : "memory");
}

/// A warpgroup gives up registers until each of its threads has `Count`, or takes those that another gave up.
template <int Count>
HOTGRAPH_INLINE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
HOTGRAPH_INLINE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

/// Stores four sums in another block, and counts their bytes on a barrier there.
template <class Sum>
HOTGRAPH_INLINE void send(unsigned remote, const Sum* sums, unsigned remote_barrier) {
  const auto bits = [&](int index) { return __builtin_bit_cast(unsigned, sums[index]); };
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %3, %4}, [%5];" ::"r"(remote),
      "r"(bits(0)), "r"(bits(1)), "r"(bits(2)), "r"(bits(3)), "r"(remote_barrier)
      : "memory");
}

HOTGRAPH_INLINE void prefetch(const TensorMap& map) { asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory"); }

/// These bring memory into the L2 cache. A run starts and ends at multiples of 16 bytes.
HOTGRAPH_INLINE void prefetch_line(const void* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }
HOTGRAPH_INLINE void prefetch_run(unsigned long long start, unsigned bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(bytes) : "memory");
}

HOTGRAPH_INLINE void copy_box(unsigned to, const TensorMap& map, int column, int row, Barrier done) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
          to),
      "l"(&map), "r"(column), "r"(row), "r"(done.address)
      : "memory");
}

/// Copies a rectangle of pixels whose corner is at (x, y).
HOTGRAPH_INLINE void copy_pixels(unsigned to, const TensorMap& map, int channel, int x, int y, int image,
                                 Barrier done) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4, %5}], [%6];" ::"r"(to),
      "l"(&map), "r"(channel), "r"(x), "r"(y), "r"(image), "r"(done.address)
      : "memory");
}

/// Copies one tap of consecutive windows, starting with the window whose corner is at (x, y).
HOTGRAPH_INLINE void copy_tap(unsigned to, const TensorMap& map, int channel, int x, int y, int image,
                              unsigned short tap_x, unsigned short tap_y, Barrier done) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4, %5}], [%6], {%7, %8};" ::"r"(to),
      "l"(&map), "r"(channel), "r"(x), "r"(y), "r"(image), "r"(done.address), "h"(tap_x), "h"(tap_y)
      : "memory");
}

/// Describes, to the tensor cores, a matrix in shared memory whose rows are swizzled over their whole length. They
/// lie in runs of eight, which start `pitch` rows apart. The swizzle goes by the address, so any row can be the first.
template <int RowBytes>
HOTGRAPH_INLINE unsigned long long describe_matrix(unsigned address, unsigned pitch = 8) {
  constexpr unsigned long long kSwizzle = RowBytes == 128 ? 1 : 2;
  return ((address & 0x3ffff) >> 4 | 1U << 16) | (pitch * (RowBytes / 16) | kSwizzle << 30) << 32;
}

HOTGRAPH_INLINE void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
HOTGRAPH_INLINE void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits until at most `Pending` committed batches of products are still running.
template <int Pending>
HOTGRAPH_INLINE void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Keeps the compiler from moving a register's reads or writes across the wait or the fence next to this.
HOTGRAPH_INLINE void pin(float& value) { asm volatile("" : "+f"(value)::"memory"); }
HOTGRAPH_INLINE void pin(int& value) { asm volatile("" : "+r"(value)::"memory"); }
HOTGRAPH_INLINE void pin(unsigned& value) { asm volatile("" : "+r"(value)::"memory"); }
template <class T, int N>
HOTGRAPH_INLINE void pin(T (&values)[N]) {
#pragma unroll
  for (T& value : values) pin(value);
}

}  // namespace hotgraph::cuda
