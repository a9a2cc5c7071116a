// An index that lay outside the output, on its way to becoming an `index_error`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/core/detail/number.hpp>
#include <cuprim/core/error.hpp>
#include <string>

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

  [[noreturn]] void raise() const {
    const std::string value =
        is_signed ? std::to_string(index) : std::to_string(static_cast<std::uint64_t>(index));
    throw index_error(position, index,
                      "index " + value + " at position " + std::to_string(position) +
                          " is outside [0, " + std::to_string(bins) + ")");
  }
};

}  // namespace cuprim::detail
