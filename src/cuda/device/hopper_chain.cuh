// A convolution and one or two pointwise layers after it, as in a residual block, without a trip to memory between
// them. A warpgroup keeps all the first layer's channels of its rows in registers, as the left factor of the second.
// That one may be wide, so it is computed a slice at a time, and each slice is at once a piece of the third's depth.
// If the second's residual comes from a shallow layer of one tap, a shortcut, that is computed along with each slice.
#pragma once

#include "cuda/device/hopper_windows.cuh"

namespace hotgraph::cuda {

/// One of the chain's layers. `Mma::kColumns` are all its columns, or for the middle one and the shortcut a slice.
template <class Instruction, class Ending>
struct Link : Layer<Ending> {
  using Mma = Instruction;
  using Epilogue = Ending;
  static constexpr int kColumns = Mma::kColumns;
  using Finish = Finisher<Epilogue, Sums<Mma>::kChunks, 128>;
};

/// The image that a shortcut reads. `Depth` is its channels, rounded up, or 0 if there is no shortcut.
template <int Depth, class T>
struct ShortcutImage {
  static constexpr int kDepth = Depth;
  using Run = Stored<T, kHopperChunk>;

  const T* pixels;
  int channels;
  /// From each row of the result to the pixel that it reads.
  const Walk* rows;
};

/// In place of a layer that the chain lacks it is given the middle one again, which goes unused.
template <class Crew, int Depth, bool kHasLast, class First, class Middle, class Last, class Shortcut, class Image>
class HopperChain {
 public:
  HOTGRAPH_INLINE HopperChain(const HopperConv& conv, const TensorMap& input, const First& first, const Middle& middle,
                              const Last& last, const Shortcut& shortcut, const Image& image)
      : conv_(conv),
        first_(first),
        middle_(middle),
        last_(last),
        shortcut_(shortcut),
        image_(image),
        product_(conv, input, first.weights) {}

  HOTGRAPH_INLINE void initialize() const {
    product_.initialize();
    prefetch(middle_.weights);
    prefetch(last_.weights);
    prefetch(shortcut_.weights);
  }

  /// After a tile's windows, the ring has a stage for each slice, with the weights that make it and that read it.
  HOTGRAPH_INLINE void produce() {
    product_.produce([&] {
      Ring& ring = product_.ring;
#pragma unroll 1
      for (int slice = 0; slice < middle_.columns(); slice += kSlice, ring.advance()) {
        ring.claim(kSliceWeightBytes);
        MiddleFactor::for_each_block([&](int at, int depth) { ring.load(at, middle_.weights, depth, slice); });
        if constexpr (kHasShortcut) {
          ShortcutFactor::for_each_block(
              [&](int at, int depth) { ring.load(kShortcutWeights + at, shortcut_.weights, depth, slice); });
        }
        if constexpr (kHasLast) {
          LastFactor::for_each_block(
              [&](int at, int depth) { ring.load(kLastWeights + at, last_.weights, slice + depth, 0); });
        }
      }
    });
  }

  HOTGRAPH_INLINE void consume(int warp) {
    await_previous_kernel();
    int offset = kColumnOperands;
    const int sliced = (middle_.columns() + kSlice - 1) / kSlice * kSlice;
    first_columns_ = tabulate_columns<Crew::kThreads>(first_, First::kColumns, offset);
    last_columns_ = tabulate_columns<Crew::kThreads>(last_, kHasLast ? Last::kColumns : 0, offset);
    middle_columns_ = tabulate_columns<Crew::kThreads>(middle_, sliced, offset);
    shortcut_columns_ = tabulate_columns<Crew::kThreads>(shortcut_, kHasShortcut ? sliced : 0, offset);
    sync_first_threads<Crew::kThreads>();
    for (int tile = blockIdx.x; tile < conv_.tiles.count; tile += gridDim.x) {
      first_row_ = product_.corner_of(tile).down * Crew::kRows + warp * kWarpRows;
      compute_tile(product_.blocks_of(tile), warp);
    }
  }

 private:
  static constexpr bool kHasShortcut = Image::kDepth > 0;
  static constexpr int kSlice = Middle::kColumns;
  using MiddleFactor = Fragments<typename Middle::Mma, First::kColumns>;
  static constexpr int kShortcutDepth = kHasShortcut ? Image::kDepth : kColumnGroup;
  static constexpr int kShortcutChunks = kShortcutDepth / kColumnGroup * 2;
  using ShortcutFactor = Fragments<typename Shortcut::Mma, kShortcutDepth>;
  using LastFactor = Fragments<typename Last::Mma, kSlice>;
  /// Where each lies in a slice's stage.
  static constexpr int kShortcutWeights = MiddleFactor::kWeightBytes;
  static constexpr int kLastWeights = kShortcutWeights + (kHasShortcut ? ShortcutFactor::kWeightBytes : 0);
  static constexpr int kSliceWeightBytes = kLastWeights + (kHasLast ? LastFactor::kWeightBytes : 0);

  HOTGRAPH_INLINE Footprint place(int columns, int first_column = 0) const {
    return Footprint::of_rows(first_row_, conv_.rows, first_column, columns);
  }

  HOTGRAPH_INLINE void compute_tile(Blocks blocks, int warp) {
    typename Image::Run runs[kShortcutChunks];
    Footprint source = place(image_.channels);
#pragma unroll
    for (int& row : source.rows) row = kHasShortcut && row >= 0 ? image_.rows->template at<3>(row) : -1;
#pragma unroll
    for (int chunk = 0; chunk < kShortcutChunks; ++chunk) {
      const Chunk at = source(chunk);
      runs[chunk] = Image::Run::load(image_.pixels + at.offset, kHasShortcut ? at.count : 0);
    }
    typename First::Finish first_finisher(first_.epilogue, place(first_.columns()));
    Sums<typename First::Mma> first_sums;
    product_.multiply(first_sums, blocks, warp);
    prefetch_residual();

    // With a shortcut nothing of the residual is loaded, as the place has no rows.
    typename Middle::Finish finisher(middle_.epilogue, kHasShortcut ? Footprint{{-1, -1}} : place(middle_.columns()));
    MiddleFactor factor;
    first_finisher.finish(place(first_.columns()), first_sums, first_columns_,
                          [&](int chunk, auto handed) { factor.set(chunk, handed); });
    ShortcutFactor pixels;
    if constexpr (kHasShortcut) {
#pragma unroll
      for (int chunk = 0; chunk < kShortcutChunks; ++chunk) pixels.set(chunk, runs[chunk]);
    }
    compute_slices(factor, pixels, finisher);
  }

  HOTGRAPH_INLINE void compute_slices(MiddleFactor& factor, ShortcutFactor& pixels, typename Middle::Finish& finisher) {
    Ring& ring = product_.ring;
    Sums<typename Last::Mma> last_sums;
    int previous = -1;
#pragma unroll 1
    for (int slice = 0; slice < middle_.columns(); slice += kSlice) {
      const unsigned weights = ring.stage();
      Sums<typename Middle::Mma> sums;
      Sums<typename Shortcut::Mma> shortcut_sums;
      ring.await_filled();
      if constexpr (kHasShortcut) pixels.multiply(shortcut_sums, weights + kShortcutWeights);
      factor.multiply(sums, weights);
      sums.await();
      // The last layer's products of the previous slice have ended too.
      const int current = ring.advance();
      if (!kHasLast || previous >= 0) ring.release(kHasLast ? previous : current);
      previous = current;

      const Footprint at = place(middle_.columns(), slice);
      const int slot = slice / kHopperChunk;
      LastFactor next;
      const auto hand_on = [&](int chunk, auto handed) {
        if constexpr (kHasLast) next.set(chunk, handed);
      };
      if constexpr (kHasShortcut) {
        shortcut_sums.await();
        typename Shortcut::Finish(shortcut_.epilogue, at)
            .finish(at, shortcut_sums, shortcut_columns_ + slot, [&](int chunk, auto residual) {
              using Epilogue = typename Middle::Epilogue;
              hand_on(chunk, middle_.epilogue.finish(at(chunk), sums(chunk),
                                                     typename Epilogue::Columns(middle_columns_[slot + at.slot(chunk)]),
                                                     __builtin_bit_cast(typename Epilogue::Elements, residual)));
            });
      } else {
        finisher.finish(at, sums, middle_columns_ + slot, hand_on);
        finisher.load(place(middle_.columns(), slice + kSlice));
      }
      if constexpr (kHasLast) next.multiply(last_sums, weights + kLastWeights);
    }
    if constexpr (kHasLast) {
      typename Last::Finish last_finisher(last_.epilogue, place(last_.columns()));
      last_sums.await();
      ring.release(previous);
      last_finisher.finish(place(last_.columns()), last_sums, last_columns_);
    }
  }

  /// Has all the warp's rows of the residual on their way at once. Any sooner, and the cache would drop some again.
  HOTGRAPH_INLINE void prefetch_residual() const {
    if (kHasShortcut || first_row_ + kWarpRows > conv_.rows || !elect_one_lane()) return;
    middle_.epilogue.for_each_stream([&](const auto* operand) {
      const auto start = reinterpret_cast<unsigned long long>(operand + first_row_ * middle_.columns());
      prefetch_run(start & ~15ULL, kWarpRows * middle_.columns() * sizeof(*operand));
    });
  }

  const HopperConv& conv_;
  const First& first_;
  const Middle& middle_;
  const Last& last_;
  const Shortcut& shortcut_;
  const Image& image_;
  WindowProduct<Crew, typename First::Mma, Depth> product_;
  const typename First::Epilogue::Columns* first_columns_;
  const typename Middle::Epilogue::Columns* middle_columns_;
  const typename Last::Epilogue::Columns* last_columns_;
  const typename Shortcut::Epilogue::Columns* shortcut_columns_;
  /// Of the warp, in the present tile.
  int first_row_;
};

template <class Crew, int Depth, bool kHasLast, class... Parts>
HOTGRAPH_INLINE void hopper_chain(const Lookahead& ahead, const HopperConv& conv, const TensorMap& input,
                                  const Parts&... parts) {
  Crew::run(HopperChain<Crew, Depth, kHasLast, Parts...>(conv, input, parts...), ahead);
}

}  // namespace hotgraph::cuda
