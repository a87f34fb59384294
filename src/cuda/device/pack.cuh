// Short vectors, and moving them to and from memory in any stored type.
#pragma once

#include "cuda/device/geometry.h"
#include "ir/formulas.h"

#if __CUDA_ARCH__ >= 800
// The compiler does not see that one instruction does these, NaN and all.
namespace hotgraph::formula {

template <>
HOTGRAPH_INLINE float maximum(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
template <>
HOTGRAPH_INLINE float minimum(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
template <>
HOTGRAPH_INLINE float relu(float x) {
  return maximum(x, 0.0F);
}

}  // namespace hotgraph::formula
#endif

namespace hotgraph::cuda {

HOTGRAPH_INLINE float infinity() { return __int_as_float(0x7f800000); }

struct Half {
  unsigned short bits;
};
struct BFloat16 {
  unsigned short bits;
};

template <class T>
HOTGRAPH_INLINE T widen(T x) {
  return x;
}
HOTGRAPH_INLINE float widen(Half x) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
}
HOTGRAPH_INLINE float widen(BFloat16 x) { return __uint_as_float(static_cast<unsigned>(x.bits) << 16); }

/// The type that arithmetic on a stored T is done in.
template <class T>
using Wide = decltype(widen(T{}));

template <class T>
HOTGRAPH_INLINE T narrow(Wide<T> x) {
  return x;
}
template <>
HOTGRAPH_INLINE Half narrow<Half>(float x) {
  Half rounded;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(rounded.bits) : "f"(x));
  return rounded;
}
template <>
HOTGRAPH_INLINE BFloat16 narrow<BFloat16>(float x) {
  const unsigned bits = __float_as_uint(x);
  return {static_cast<unsigned short>(x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

/// ir::Cast.
template <class To, class From>
HOTGRAPH_INLINE Wide<To> cast(From x) {
  return widen(narrow<To>(static_cast<Wide<To>>(x)));
}

/// One step of Newton's makes the product with b's reciprocal as exact as a division, in far less time.
template <class Real>
HOTGRAPH_INLINE Real quotient(Real a, Real b, Real reciprocal) {
  const Real rough = a * reciprocal;
  return rough + fma(-rough, b, a) * reciprocal;
}

/// N values in registers.
template <class T, int N>
struct Pack {
  T values[N];

  HOTGRAPH_INLINE T& operator[](int i) { return values[i]; }
  HOTGRAPH_INLINE T operator[](int i) const { return values[i]; }

  HOTGRAPH_INLINE static Pack filled(T value) {
    Pack pack;
#pragma unroll
    for (T& element : pack.values) element = value;
    return pack;
  }
};

// clang-format off
template <int Bytes> struct WordOf { using Type = uint4; };
template <> struct WordOf<8> { using Type = uint2; };
template <> struct WordOf<4> { using Type = unsigned; };
template <> struct WordOf<2> { using Type = unsigned short; };
template <> struct WordOf<1> { using Type = unsigned char; };
// clang-format on

/// Zero times a number is zero unless it is infinite or NaN, and one instruction multiplies two halves.
template <class Word>
HOTGRAPH_INLINE bool are_finite_halves(Word word) {
  unsigned pairs[(sizeof(Word) + 3) / 4] = {};
  memcpy(pairs, &word, sizeof(Word));
  unsigned sum = 0;
#pragma unroll
  for (const unsigned pair : pairs) asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(sum) : "r"(pair), "r"(0));
  return sum == 0;
}

/// ir::Quantize, with the results in the bytes of a word.
template <class T>
HOTGRAPH_INLINE unsigned quantize_four(const float* x) {
  unsigned word = 0;
#if __CUDA_ARCH__ >= 800
  // One instruction rounds, saturates and packs two, but it makes zero of NaN.
#pragma unroll
  for (int i = 2; i >= 0; i -= 2) {
    if constexpr (T(-1) < 0) {
      asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %0;"
          : "+r"(word)
          : "r"(__float2int_rn(fmaxf(x[i + 1], -128))), "r"(__float2int_rn(fmaxf(x[i], -128))));
    } else {
      asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
          : "+r"(word)
          : "r"(__float2int_rn(x[i + 1])), "r"(__float2int_rn(x[i])));
    }
  }
#else
#pragma unroll
  for (int i = 0; i < 4; ++i) word |= static_cast<unsigned char>(formula::quantize<T>(x[i])) << 8 * i;
#endif
  return word;
}

/// N elements as memory holds them, moved `Access` at a time. They are widened only when read, so that nothing waits
/// for a load that was issued early.
template <class T, int N, int Access = N>
struct Stored {
  using Word = typename WordOf<sizeof(T) * Access>::Type;
  static constexpr int kPerWord = sizeof(Word) / sizeof(T);

  Word words[N / kPerWord];

  /// Elements from `count` on are zero, and their memory is not touched.
  HOTGRAPH_INLINE static Stored load(const T* from, int count = N) {
    __builtin_assume(__isGlobal(from));
    Stored stored{};
#pragma unroll
    for (int i = 0; i < N / kPerWord; ++i) {
      if (exists(i, count)) stored.words[i] = reinterpret_cast<const Word*>(from)[i];
    }
    return stored;
  }

  HOTGRAPH_INLINE static Stored of(const Pack<Wide<T>, N>& values) {
    T elements[N];
#pragma unroll
    for (int i = 0; i < N; ++i) elements[i] = narrow<T>(values[i]);
    Stored stored;
    memcpy(stored.words, elements, sizeof(elements));
    return stored;
  }

  /// ir::Quantize of each value.
  HOTGRAPH_INLINE static Stored quantized(const Pack<float, N>& values) {
    Stored stored;
    if constexpr (N % 4 == 0) {
      unsigned quads[N / 4];
#pragma unroll
      for (int i = 0; i < N / 4; ++i) quads[i] = quantize_four<T>(values.values + 4 * i);
      memcpy(stored.words, quads, N);
    } else {
      Pack<T, N> integers;
#pragma unroll
      for (int i = 0; i < N; ++i) integers[i] = formula::quantize<T>(values[i]);
      stored = of(integers);
    }
    return stored;
  }

  /// With an `alarm`, T is Half, and storing an infinity or a NaN sets it.
  template <class... Alarm>
  HOTGRAPH_INLINE void store(T* to, int count, Alarm*... alarm) const {
    __builtin_assume(__isGlobal(to));
#pragma unroll
    for (int i = 0; i < N / kPerWord; ++i) {
      if (exists(i, count)) reinterpret_cast<Word*>(to)[i] = words[i];
    }
    if constexpr (sizeof...(alarm) > 0) (Access == N ? *this : first(count)).check(count, alarm...);
  }

  /// What would be loaded again after store().
  template <class... Alarm>
  HOTGRAPH_INLINE Stored first(int count, Alarm*... alarm) const {
    Stored kept;
#pragma unroll
    for (int i = 0; i < N / kPerWord; ++i) kept.words[i] = exists(i, count) ? words[i] : Word{};
    (kept.check(count, alarm), ...);
    return kept;
  }

  HOTGRAPH_INLINE Wide<T> operator[](int i) const {
    if constexpr (sizeof(T) == 2 && sizeof(Word) >= 4) {
      // Otherwise the compiler splits a word that may not have been loaded into halves, and shuffles those about.
      unsigned pair = __builtin_bit_cast(Pack<unsigned, sizeof(Word) / 4>, words[i / kPerWord])[i % kPerWord / 2];
      asm("" : "+r"(pair));
      return widen(__builtin_bit_cast(Pack<T, 2>, pair)[i % 2]);
    }
    T elements[kPerWord];
    memcpy(elements, &words[i / kPerWord], sizeof(Word));
    return widen(elements[i % kPerWord]);
  }

  /// A byte as a float. Converting takes as long as eight additions, so the byte is put in the last bits of a float.
  HOTGRAPH_INLINE float to_float(int i) const {
    if constexpr (kPerWord < 4 || __CUDA_ARCH__ < 610) {
      return (*this)[i];
    } else {
      constexpr float kShift = 0x1.8p23F;
      int quads[N / 4];
      memcpy(quads, words, N);
      int bits = __float_as_int(kShift);
      if constexpr (T(-1) < 0) {
        asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(bits) : "r"(quads[i / 4]), "r"(1 << i % 4 * 8));
      } else {
        asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(bits) : "r"(quads[i / 4]), "r"(1 << i % 4 * 8));
      }
      return __int_as_float(bits) - kShift;
    }
  }

  HOTGRAPH_INLINE static bool exists(int word, int count) { return word * kPerWord / Access * Access < count; }

  HOTGRAPH_INLINE void check(int count, int* alarm) const {
    if ((count > 0) & !are_finite_halves(*this)) *alarm = 1;
  }
};

template <int N, int Access = N, class T>
HOTGRAPH_INLINE Pack<Wide<T>, N> read(const T* from, int count = N) {
  const auto stored = Stored<T, N, Access>::load(from, count);
  Pack<Wide<T>, N> values;
#pragma unroll
  for (int i = 0; i < N; ++i) values[i] = stored[i];
  return values;
}

}  // namespace hotgraph::cuda
