// The GPU's atomic instructions. All are relaxed; stronger orders put fences around them.
#pragma once

#include <cuprim/atomic/tags.hpp>
#include <cuprim/bits/bit_cast.hpp>
#include <cuprim/bits/detail/float_format.hpp>

#ifdef __CUDACC__

// The scope is part of a built-in's name and of an instruction's text. Built-ins are used where
// they exist, because the compiler can see through them to the address space.
#define CUPRIM_DETAIL_BUILTIN(name, ...)                \
  (Scope == reach::block    ? name##_block(__VA_ARGS__) \
   : Scope == reach::device ? name(__VA_ARGS__)         \
                            : name##_system(__VA_ARGS__))
#define CUPRIM_DETAIL_PTX(before, after, ...)                   \
  if constexpr (Scope == reach::block) {                        \
    asm volatile(before ".cta" after : __VA_ARGS__ : "memory"); \
  } else if constexpr (Scope == reach::device) {                \
    asm volatile(before ".gpu" after : __VA_ARGS__ : "memory"); \
  } else {                                                      \
    asm volatile(before ".sys" after : __VA_ARGS__ : "memory"); \
  }

namespace cuprim::detail {

/// The chip being compiled for, as in sm_90.
#ifdef __CUDA_ARCH__
inline constexpr int target_sm = __CUDA_ARCH__ / 10;
#else
inline constexpr int target_sm = 0;
#endif

/// The type that CUDA's built-ins take for a 4- or 8-byte `T`.
template <class T, bool Signed = false>
using builtin_word = std::conditional_t<sizeof(T) == 4, std::conditional_t<Signed, int, unsigned>,
                                        std::conditional_t<Signed, long long, unsigned long long>>;

template <reach Scope>
struct device_memory {
  template <ordering Order>
  __device__ static void fence_before() {
    if constexpr (Order == ordering::seq_cst) {
      CUPRIM_DETAIL_PTX("fence.sc", ";", :)
    } else if constexpr (Order == ordering::release || Order == ordering::acq_rel) {
      CUPRIM_DETAIL_PTX("fence.acq_rel", ";", :)
    }
  }

  template <ordering Order>
  __device__ static void fence_after() {
    if constexpr (Order != ordering::relaxed && Order != ordering::release) {
      CUPRIM_DETAIL_PTX("fence.acq_rel", ";", :)
    }
  }

  template <class T>
  __device__ static T load(const T* p) {
    if constexpr (sizeof(T) == 16) {
      array<std::uint64_t, 2> v;
      CUPRIM_DETAIL_PTX("{.reg .b128 v; ld.relaxed", ".b128 v, [%2]; mov.b128 {%0, %1}, v;}",
                        "=l"(v[0]), "=l"(v[1]) : "l"(p))
      return cuprim::bit_cast<T>(v);
    } else if constexpr (sizeof(T) == 8) {
      std::uint64_t v;
      CUPRIM_DETAIL_PTX("ld.relaxed", ".b64 %0, [%1];", "=l"(v) : "l"(p))
      return detail::from_bits<T>(v);
    } else {
      std::uint32_t v;
      if constexpr (sizeof(T) == 4) {
        CUPRIM_DETAIL_PTX("ld.relaxed", ".b32 %0, [%1];", "=r"(v) : "l"(p))
      } else if constexpr (sizeof(T) == 2) {
        CUPRIM_DETAIL_PTX("ld.relaxed", ".u16 %0, [%1];", "=r"(v) : "l"(p))
      } else {
        CUPRIM_DETAIL_PTX("ld.relaxed", ".u8 %0, [%1];", "=r"(v) : "l"(p))
      }
      return detail::from_bits<T>(v);
    }
  }

  template <class T>
  __device__ static void store(T* p, T value) {
    if constexpr (sizeof(T) == 16) {
      const auto v = cuprim::bit_cast<array<std::uint64_t, 2>>(value);
      CUPRIM_DETAIL_PTX("{.reg .b128 v; mov.b128 v, {%1, %2}; st.relaxed",
                        ".b128 [%0], v;}", : "l"(p), "l"(v[0]), "l"(v[1]))
    } else if constexpr (sizeof(T) == 8) {
      CUPRIM_DETAIL_PTX("st.relaxed", ".b64 [%0], %1;", : "l"(p), "l"(detail::to_bits(value)))
    } else {
      const std::uint32_t v = detail::to_bits(value);
      if constexpr (sizeof(T) == 4) {
        CUPRIM_DETAIL_PTX("st.relaxed", ".b32 [%0], %1;", : "l"(p), "r"(v))
      } else if constexpr (sizeof(T) == 2) {
        CUPRIM_DETAIL_PTX("st.relaxed", ".u16 [%0], %1;", : "l"(p), "r"(v))
      } else {
        CUPRIM_DETAIL_PTX("st.relaxed", ".u8 [%0], %1;", : "l"(p), "r"(v))
      }
    }
  }

  // Below sm_90, ptxas rejects the 16-byte forms and names that chip. A static_assert here would
  // also reject uses on the host, since both sides of a host-device template are instantiated.
  template <class T>
  __device__ static T cas(T* p, T expected, T desired) {
    if constexpr (sizeof(T) == 16) {
      auto e = cuprim::bit_cast<array<std::uint64_t, 2>>(expected);
      const auto d = cuprim::bit_cast<array<std::uint64_t, 2>>(desired);
      CUPRIM_DETAIL_PTX("{.reg .b128 e, d; mov.b128 e, {%0, %1}; mov.b128 d, {%3, %4}; atom",
                        ".cas.b128 e, [%2], e, d; mov.b128 {%0, %1}, e;}", "+l"(e[0]),
                        "+l"(e[1]) : "l"(p), "l"(d[0]), "l"(d[1]))
      return cuprim::bit_cast<T>(e);
    } else if constexpr (sizeof(T) == 2) {
      std::uint16_t e = detail::to_bits(expected);  // ptxas makes a loop of this
      CUPRIM_DETAIL_PTX("atom", ".cas.b16 %0, [%1], %0, %2;", "+h"(e) : "l"(p),
                        "h"(detail::to_bits(desired)))
      return detail::from_bits<T>(e);
    } else {
#ifdef CUPRIM_DETAIL_NVIDIA
      return from_bits<T>(CUPRIM_DETAIL_BUILTIN(atomicCAS, word(p), bits(expected), bits(desired)));
#else
      // Clang's built-in is sequentially consistent, at system scope.
      auto e = bits(expected);
      if constexpr (sizeof(T) == 4) {
        CUPRIM_DETAIL_PTX("atom.relaxed", ".cas.b32 %0, [%1], %0, %2;", "+r"(e) : "l"(p),
                          "r"(bits(desired)))
      } else {
        CUPRIM_DETAIL_PTX("atom.relaxed", ".cas.b64 %0, [%1], %0, %2;", "+l"(e) : "l"(p),
                          "l"(bits(desired)))
      }
      return detail::from_bits<T>(e);
#endif
    }
  }

  template <class T>
  __device__ static T exchange(T* p, T value) {
    if constexpr (sizeof(T) == 16) {
      auto v = cuprim::bit_cast<array<std::uint64_t, 2>>(value);
      CUPRIM_DETAIL_PTX("{.reg .b128 v; mov.b128 v, {%0, %1}; atom",
                        ".exch.b128 v, [%2], v; mov.b128 {%0, %1}, v;}", "+l"(v[0]),
                        "+l"(v[1]) : "l"(p))
      return cuprim::bit_cast<T>(v);
    } else {
      return detail::from_bits<T>(CUPRIM_DETAIL_BUILTIN(::atomicExch, word(p), bits(value)));
    }
  }

  /// float2 and float4 must be in global memory.
  template <class T>
  __device__ static T add(T* p, T v) {
    if constexpr (is_integer<T>) {
      return detail::from_bits<T>(CUPRIM_DETAIL_BUILTIN(::atomicAdd, word(p), bits(v)));
    } else if constexpr (is_half_pair<T>) {
      // The generic form carries a loop for shared memory, which the compiler does not remove.
      std::uint32_t pair = detail::to_bits(v);
      const bool global = __isGlobal(p);
      const std::size_t address = __cvta_generic_to_global(p);
      if (std::is_same_v<T, __half2> && global) {
        CUPRIM_DETAIL_PTX("atom", ".global.add.noftz.f16x2 %0, [%1], %0;",
                          "+r"(pair) : "l"(address))
      } else if constexpr (std::is_same_v<T, __half2>) {
        CUPRIM_DETAIL_PTX("atom", ".add.noftz.f16x2 %0, [%1], %0;", "+r"(pair) : "l"(p))
      } else if (global) {
        CUPRIM_DETAIL_PTX("atom", ".global.add.noftz.bf16x2 %0, [%1], %0;",
                          "+r"(pair) : "l"(address))
      } else {
        CUPRIM_DETAIL_PTX("atom", ".add.noftz.bf16x2 %0, [%1], %0;", "+r"(pair) : "l"(p))
      }
      return detail::from_bits<T>(pair);
    } else if constexpr (is_vector<T>) {
      auto f = detail::split(v);
      const std::size_t address = __cvta_generic_to_global(p);
      if constexpr (component_count<T> == 2) {
        CUPRIM_DETAIL_PTX("atom", ".global.add.v2.f32 {%0, %1}, [%2], {%0, %1};", "+f"(f[0]),
                          "+f"(f[1]) : "l"(address))
      } else {
        CUPRIM_DETAIL_PTX("atom", ".global.add.v4.f32 {%0, %1, %2, %3}, [%4], {%0, %1, %2, %3};",
                          "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "l"(address))
      }
      return cuprim::bit_cast<T>(f);
    } else {
      return CUPRIM_DETAIL_BUILTIN(::atomicAdd, p, v);
    }
  }

  /// The larger or smaller of the bits, compared as signed or unsigned integers.
  template <bool Larger, bool Signed, class T>
  __device__ static T keep(T* p, T value) {
    auto* const cell = reinterpret_cast<builtin_word<T, Signed>*>(p);
    auto v = cuprim::bit_cast<builtin_word<T, Signed>>(value);
#ifndef CUPRIM_DETAIL_NVIDIA
    // At block and system scope, clang's built-ins compare unsigned integers as signed ones.
    if constexpr (!Signed && Scope != reach::device) {
      if constexpr (Larger && sizeof(T) == 4) {
        CUPRIM_DETAIL_PTX("atom.relaxed", ".max.u32 %0, [%1], %0;", "+r"(v) : "l"(cell))
      } else if constexpr (Larger) {
        CUPRIM_DETAIL_PTX("atom.relaxed", ".max.u64 %0, [%1], %0;", "+l"(v) : "l"(cell))
      } else if constexpr (sizeof(T) == 4) {
        CUPRIM_DETAIL_PTX("atom.relaxed", ".min.u32 %0, [%1], %0;", "+r"(v) : "l"(cell))
      } else {
        CUPRIM_DETAIL_PTX("atom.relaxed", ".min.u64 %0, [%1], %0;", "+l"(v) : "l"(cell))
      }
      return detail::from_bits<T>(v);
    }
#endif
    return detail::from_bits<T>(Larger ? CUPRIM_DETAIL_BUILTIN(::atomicMax, cell, v)
                                       : CUPRIM_DETAIL_BUILTIN(::atomicMin, cell, v));
  }

  template <class T>
  __device__ static T bit_and(T* p, T v) {
    return detail::from_bits<T>(CUPRIM_DETAIL_BUILTIN(::atomicAnd, word(p), bits(v)));
  }

  template <class T>
  __device__ static T bit_or(T* p, T v) {
    return detail::from_bits<T>(CUPRIM_DETAIL_BUILTIN(::atomicOr, word(p), bits(v)));
  }

  template <class T>
  __device__ static T bit_xor(T* p, T v) {
    return detail::from_bits<T>(CUPRIM_DETAIL_BUILTIN(::atomicXor, word(p), bits(v)));
  }

  template <class T>
  __device__ static T inc_wrap(T* p, T limit) {
    return detail::from_bits<T>(CUPRIM_DETAIL_BUILTIN(::atomicInc, word(p), bits(limit)));
  }

  template <class T>
  __device__ static T dec_wrap(T* p, T limit) {
    return detail::from_bits<T>(CUPRIM_DETAIL_BUILTIN(::atomicDec, word(p), bits(limit)));
  }

 private:
  template <class T>
  __device__ static builtin_word<T>* word(T* p) {
    return reinterpret_cast<builtin_word<T>*>(p);
  }

  template <class T>
  __device__ static builtin_word<T> bits(T value) {
    return detail::to_bits(value);
  }
};

/// A `T` as a field of the smallest word that has atomic instructions: 4 bytes or its own size.
template <class T>
class word_field {
 public:
  using word = unsigned_of_size<(sizeof(T) < 4 ? 4 : sizeof(T))>;

  __device__ explicit word_field(T* p)
      : offset_(sizeof(T) < 4 ? static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(p) % 4) : 0),
        address_(reinterpret_cast<word*>(reinterpret_cast<char*>(p) - offset_)) {}

  [[nodiscard]] __device__ word* address() const { return address_; }
  [[nodiscard]] __device__ T read(word whole) const {
    return detail::from_bits<T>(whole >> (8 * offset_));
  }

  /// `whole` with this field replaced.
  [[nodiscard]] __device__ word write(word whole, T value) const {
    constexpr word mask = static_cast<bits_of<T>>(~word{0});
    return (whole & ~(mask << (8 * offset_))) | (word{detail::to_bits(value)} << (8 * offset_));
  }

 private:
  unsigned offset_;
  word* address_;
};

}  // namespace cuprim::detail

#undef CUPRIM_DETAIL_BUILTIN
#undef CUPRIM_DETAIL_PTX
#endif
