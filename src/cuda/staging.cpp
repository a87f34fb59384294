#include "cuda/staging.h"

#include <array>

#include "base/dims.h"

namespace hotgraph::cuda {
namespace {

/// Below this, waking threads costs more than it saves.
constexpr size_t kSmallestStagedBytes = 256 << 10;
constexpr size_t kPieceBytes = 2 << 20;
constexpr size_t kSlots = 4;

template <class Byte>
std::span<Byte> piece_of(std::span<Byte> whole, size_t index) {
  return whole.subspan(index * kPieceBytes, std::min(kPieceBytes, whole.size() - index * kPieceBytes));
}

}  // namespace

class Staging::Ring {
 public:
  explicit Ring(Copiers& copiers) : copiers_(copiers) {}

  void upload(std::span<const std::byte> from, CUdeviceptr to, CUstream stream) {
    for (size_t index = 0; index * kPieceBytes < from.size(); ++index) {
      const auto piece = piece_of(from, index);
      copiers_.copy(piece, await_slot(index), Copiers::Reader::device);
      driver().upload(to + index * kPieceBytes, slot(index), piece.size(), stream);
      occupy_slot(index, stream);
    }
  }

  void download(CUdeviceptr from, std::span<std::byte> to, CUstream stream) {
    const size_t pieces = ceil_div(to.size(), kPieceBytes);
    for (size_t arrived = 0, requested = 0; arrived < pieces; ++arrived) {
      for (; requested < std::min(pieces, arrived + kSlots); ++requested) {
        driver().download(await_slot(requested), from + requested * kPieceBytes, piece_of(to, requested).size(),
                          stream);
        occupy_slot(requested, stream);
      }
      const auto piece = piece_of(to, arrived);
      copiers_.copy({await_slot(arrived), piece.size()}, piece.data(), Copiers::Reader::cpu);
    }
  }

 private:
  struct Slot {
    Handle<void*, &Driver::free_pinned> memory{[](void** pinned) { driver().allocate_pinned(pinned, kPieceBytes, 0); }};
    EventHandle transferred = make_event(CU_EVENT_DISABLE_TIMING);
  };

  std::byte* slot(size_t index) const { return static_cast<std::byte*>(slots_[index % kSlots].memory.get()); }
  std::byte* await_slot(size_t index) const {
    driver().await_event(slots_[index % kSlots].transferred.get());
    return slot(index);
  }
  void occupy_slot(size_t index, CUstream stream) const {
    driver().record(slots_[index % kSlots].transferred.get(), stream);
  }

  Copiers& copiers_;
  std::array<Slot, kSlots> slots_;
};

Staging::Staging() = default;
Staging::~Staging() = default;

void Staging::upload(std::span<const std::byte> from, CUdeviceptr to, CUstream stream) {
  if (from.size() >= kSmallestStagedBytes) {
    // Calls that shared the bus would all finish copying together, and leave the GPU idle until then.
    const std::scoped_lock turn(upload_mutex_);
    auto ring = borrow();
    ring->upload(from, to, stream);
    give_back(std::move(ring));
  } else if (!from.empty()) {
    driver().upload(to, from.data(), from.size(), stream);
  }
}

void Staging::download(CUdeviceptr from, std::span<std::byte> to, CUstream stream) {
  if (to.size() >= kSmallestStagedBytes) {
    auto ring = borrow();
    ring->download(from, to, stream);
    give_back(std::move(ring));
  } else if (!to.empty()) {
    driver().download(to.data(), from, to.size(), stream);
  }
}

std::unique_ptr<Staging::Ring> Staging::borrow() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return std::make_unique<Ring>(copiers_);
  auto ring = std::move(idle_.back());
  idle_.pop_back();
  return ring;
}

void Staging::give_back(std::unique_ptr<Ring> ring) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(ring));
}

}  // namespace hotgraph::cuda
