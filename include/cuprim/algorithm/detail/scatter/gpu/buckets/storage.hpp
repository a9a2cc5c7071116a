// Updates that are spread over more bins than a table holds are sorted into buckets of neighbouring
// bins, in scratch memory, and each bucket then goes through a table of its own. That reads the
// indices twice and moves the input once more, which costs less than an atomic in global memory
// each.
//
// A block of `scatter_kernel` that chooses buckets just counts their sizes. It leaves its share to
// two more kernels, which fill the buckets and drain them. This file says what the buckets hold.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/computed.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Destination, class Values>
auto find_bucket_value() {
  using given = typename Values::value_type;
  using taken = typename Destination::accumulator_type::term;
  constexpr bool rounds = is_float<taken> && sizeof(taken) < sizeof(given);
  return type_is<
      std::conditional_t<is_ones<Values>, ones, std::conditional_t<rounds, taken, given>>>{};
}

/// Counts need no values. Others are kept as they were given, or as floats if that is how they will
/// be taken and it saves room.
template <class Destination, class Values>
using bucket_value = typename decltype(detail::find_bucket_value<Destination, Values>())::type;

template <class Value>
inline constexpr unsigned stored_bytes = std::is_same_v<Value, ones> ? 0 : sizeof(Value);

/// Buckets cost two more kernels to compile, so rarer types go without.
template <class Destination, class Values,
          class Term = typename Destination::accumulator_type::term>
inline constexpr bool has_buckets =
    is_number<Term> && sizeof(Term) >= 2 && is_number<typename Values::value_type> &&
    sizeof(typename Values::value_type) <= 8;

/// How many packs a thread has registers for while it fills the buckets.
template <class Value, class Indices,
          std::size_t Bytes =
              detail::greater(source_of<Indices>::bytes_read, 4) + stored_bytes<Value>>
inline constexpr int fill_packs = Bytes <= 8    ? 4
                                  : Bytes <= 12 ? 3
                                                : 2;

}  // namespace cuprim::detail
