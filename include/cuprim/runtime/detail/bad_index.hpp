// An index, an offset or an edge that is wrong, on its way to becoming an `index_error`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/core/detail/number.hpp>
#include <cuprim/core/error.hpp>
#include <string>

namespace cuprim::detail {

struct bad_index {
  enum class cause : std::uint8_t {
    outside_output,
    outside_table,
    offset_outside,
    offset_falls,
    edge_is_nan,
    edge_does_not_rise,
  };

  std::size_t position;
  std::size_t bins;  // or the size of the table, or the number of items
  std::int64_t index;
  bool is_signed;
  cause why;

  template <class Index>
  CUPRIM_HOST_DEVICE static bad_index of(std::size_t position, Index index, std::size_t bins,
                                         cause why = cause::outside_output) {
    return {position, bins, static_cast<std::int64_t>(index), is_signed_integer<Index>, why};
  }

  [[nodiscard]] CUPRIM_DETAIL_COLD std::string text() const {
    const auto value = is_signed ? message_part(index) : static_cast<std::uint64_t>(index);
    const std::string which = message({value, " at position ", position});
    switch (why) {
      case cause::outside_table:
        return message({"gathered index ", which, " is outside [0, ", bins, ")"});
      case cause::offset_outside:
        return message({"offset ", which, " is outside [0, ", bins, "]"});
      case cause::offset_falls:
        return message({"offset ", which, " falls below the one before it"});
      case cause::edge_is_nan:
        return message({"binned: edge ", position, " is NaN"});
      case cause::edge_does_not_rise:
        return message({"binned: the edges are not rising: edge ", position,
                        " is not above the one before it"});
      default:
        return message({"index ", which, " is outside [0, ", bins, ")"});
    }
  }

  [[noreturn]] CUPRIM_DETAIL_COLD void raise() const { throw index_error(position, index, text()); }
};

}  // namespace cuprim::detail
