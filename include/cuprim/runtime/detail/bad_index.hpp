// An index that lay outside the output, on its way to becoming an `index_error`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/core/detail/number.hpp>
#include <cuprim/core/error.hpp>

namespace cuprim::detail {

struct bad_index {
  std::size_t position;
  std::size_t bins;
  std::int64_t index;
  bool is_signed;

  template <class Index>
  CUPRIM_HOST_DEVICE static bad_index of(std::size_t position, Index index, std::size_t bins) {
    return {position, bins, static_cast<std::int64_t>(index), is_signed_integer<Index>};
  }

  [[noreturn, gnu::cold]] void raise() const {
    const auto value = is_signed ? message_part(index) : static_cast<std::uint64_t>(index);
    throw index_error(
        position, index,
        message({"index ", value, " at position ", position, " is outside [0, ", bins, ")"}));
  }
};

}  // namespace cuprim::detail
