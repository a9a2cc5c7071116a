// A variant is one algorithm on one choice of types, behind an interface that has no types. The
// rest of the differential test is therefore compiled once, and a new feature only registers a
// variant.
#pragma once

#include <cstddef>
#include <cuprim/cuprim.hpp>
#include <initializer_list>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "support/float_shapes.hpp"

namespace differential {

/// Holds every 64-bit integer and every double exactly.
using number = long double;
#ifndef __CUDA_ARCH__
static_assert(std::numeric_limits<number>::digits >= 64);
#endif

struct number_type {
  std::string name;
  std::size_t bytes;
  bool is_float;
  test::float_shape shape;  // of a float
  number lowest;
  number highest;
  number (*load)(const void*);
  void (*store)(void*, number);  // integers wrap, and floats round

  /// The value that `x` has once it is stored.
  [[nodiscard]] number stored(number x) const {
    alignas(8) char cell[8];
    store(cell, x);
    return load(cell);
  }
};

template <class T>
const number_type* type_of() {
  constexpr bool is_float = !std::is_integral_v<T>;
  constexpr test::float_shape shape = test::shape_of<T>;
  using wide = std::conditional_t<is_float, double, __int128_t>;
  const number top = std::ldexp(1 - std::ldexp(1.0L, -shape.precision), shape.overflow);
  static const number_type type{
      (is_float              ? shape.precision == 8 ? "bfloat" : "float"
       : std::is_signed_v<T> ? "int"
                             : "uint") +
          std::to_string(8 * sizeof(T)),
      sizeof(T),
      is_float,
      shape,
      is_float ? -top : static_cast<number>(static_cast<wide>(std::numeric_limits<T>::min())),
      is_float ? top : static_cast<number>(static_cast<wide>(std::numeric_limits<T>::max())),
      [](const void* from) -> number { return static_cast<wide>(*static_cast<const T*>(from)); },
      [](void* to, number x) { *static_cast<T*>(to) = static_cast<T>(static_cast<wide>(x)); }};
  return &type;
}

/// What the reference computes. `fresh_exact_sum` and the two after it ignore what the output held.
/// `dot` multiplies the first half of the values by the second. `row_dots` gathers rows, multiplies
/// them by the weights, and sets the first columns of the output to the sum of each head.
enum class effect {
  sum,
  exact_sum,
  fresh_exact_sum,
  fixed_sum,
  dot,
  min,
  max,
  bit_xor,
  count,
  mean,
  argmin,
  argmax,
  variance,
  logsumexp,
  softmax,
  gather,
  row_dots
};

inline constexpr double fixed_limit = 1000.1;

struct raw_array {
  void* data;
  std::size_t size;
  std::size_t stride;
};

/// The arguments of one call. For a histogram the indices are samples, one unit to a bin.
struct raw_call {
  raw_array indices;
  raw_array values;
  raw_array out;
  std::size_t bins;
  std::size_t width;
  bool skips_invalid;
  raw_array sources;  // ints, for `gathered`
  raw_array weights;  // floats
  std::size_t heads;
};

/// How an algorithm is given its input, as bits. With `in_segments`, its indices are offsets. With
/// `fused`, its values are a table, from which it gathers items and weights them, `by_heads` or
/// whole. One that `waits` is never captured in a graph, and one that is `quiet` reports no invalid
/// index. A `total` has one bin, and ignores its indices.
enum form : unsigned {
  plain = 0,
  in_segments = 1,
  fused = 2,
  quiet = 4,
  waits = 8,
  total = 16,
  unstaged = 32,
  by_heads = 64
};

/// `triples` are rows of width 3 with no padding, which the algorithm is given as vectors.
enum class items { elements, rows, triples };

struct variant {
  std::string name;
  effect kind;
  items shape;
  unsigned forms;
  const number_type* index;
  const number_type* value;
  const number_type* out;
  void (*on_cpu)(const cuprim::cpu&, const raw_call&);
  void (*on_gpu)(const cuprim::gpu&, const raw_call&);
  void (*on_staged)(const cuprim::staged&, const raw_call&);  // may be null
};

/// In the order of their names, so that a seed means the same in every build.
std::vector<variant>& variants();

/// Declare one at namespace scope to add variants to the test.
struct variant_list {
  variant_list(std::initializer_list<variant> added) noexcept;
};

/// `Algorithm` has a `name`, a `kind`, and `run(executor, indices, values, out, policy...)`.
template <class Algorithm, class Index, class Value, class T, items Items, unsigned Forms,
          class Executor>
void run_typed(const Executor& executor, const raw_call& call) {
  const auto span = [](auto* type, const raw_array& array) {
    return cuprim::universal_span{static_cast<decltype(type)>(array.data), array.size};
  };
  const auto range = [&](auto* type, const raw_array& array) {
    if constexpr (Items == items::rows) {
      return cuprim::rows(span(type, array), call.width, array.stride);
    } else if constexpr (Items == items::triples) {
      using scalar = std::remove_pointer_t<decltype(type)>;
      using vector = std::conditional_t<sizeof(scalar) == 4, float3, double3>;
      using cell = std::conditional_t<std::is_const_v<scalar>, const vector, vector>;
      return cuprim::universal_span{static_cast<cell*>(array.data), array.size / 3};
    } else {
      return span(type, array);
    }
  };
  const auto indices = [&] {
    const auto given = span(static_cast<const Index*>(nullptr), call.indices);
    if constexpr ((Forms & in_segments) != 0) {
      return cuprim::segments(given);
    } else {
      return given;
    }
  }();
  [[maybe_unused]] const auto weights = [&] {
    const auto given = span(static_cast<const float*>(nullptr), call.weights);
    if constexpr ((Forms & by_heads) != 0) {
      return cuprim::rows(given, call.heads);
    } else {
      return given;
    }
  }();
  const auto values = [&] {
    const auto given = range(static_cast<const Value*>(nullptr), call.values);
    if constexpr ((Forms & fused) != 0) {
      return cuprim::weighted(
          weights, cuprim::gathered(span(static_cast<const int*>(nullptr), call.sources), given));
    } else {
      return given;
    }
  }();
  const auto out = range(static_cast<T*>(nullptr), call.out);
  const auto run = [&](auto... policy) {
    if constexpr (Algorithm::kind == effect::softmax) {
      Algorithm::run(executor, indices, call.bins, values, out, policy...);
    } else if constexpr (Algorithm::kind == effect::row_dots) {
      Algorithm::run(executor, cuprim::gathered(indices, values), cuprim::rows(weights, call.width),
                     out.columns(0, call.heads), policy...);
    } else {
      Algorithm::run(executor, indices, values, out, policy...);
    }
  };
  call.skips_invalid ? run(cuprim::skip_invalid) : run();
}

template <class Algorithm, class Index, class Value, class T, items Items = items::elements,
          unsigned Forms = plain>
variant make_variant() {
  variant made{std::string(Algorithm::name) + ((Forms & in_segments) != 0 ? " on segments" : "") +
                   ((Forms & by_heads) != 0 ? ", by heads,"
                    : (Forms & fused) != 0  ? ", fused,"
                                            : "") +
                   (Items == items::rows      ? " of rows, "
                    : Items == items::triples ? " of vectors, "
                                              : ", ") +
                   type_of<Index>()->name + " indices, " + type_of<Value>()->name + " into " +
                   type_of<T>()->name,
               Algorithm::kind,
               Items,
               Forms,
               type_of<Index>(),
               type_of<Value>(),
               type_of<T>(),
               run_typed<Algorithm, Index, Value, T, Items, Forms, cuprim::cpu>,
               nullptr,
               nullptr};
#ifdef __CUDACC__
  made.on_gpu = run_typed<Algorithm, Index, Value, T, Items, Forms, cuprim::gpu>;
  if constexpr (Algorithm::kind != effect::gather && Algorithm::kind != effect::softmax &&
                Algorithm::kind != effect::row_dots && (Forms & ~total) == plain) {
    made.on_staged = run_typed<Algorithm, Index, Value, T, Items, Forms, cuprim::staged>;
  }
#endif
  return made;
}

}  // namespace differential
