// One column of a view or of rows, from some first row on.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/tuning.hpp>
#include <cuprim/algorithm/detail/source/rows.hpp>
#include <cuprim/atomic/detail/device_memory.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

template <class Items, bool = is_stored_view<Items> || is_stored_rows<Items>>
class column_reader {
 public:
  __device__ column_reader(const Items& items, std::size_t first, std::size_t column)
      : items_(items), first_(first), column_(column) {}

  [[nodiscard]] __device__ column_reader from(unsigned row) const {
    return {items_, first_ + row, column_};
  }

  /// `row` counts from the first.
  __device__ typename Items::value_type operator()(unsigned row) const {
    return detail::element(items_, first_ + row, column_);
  }

 private:
  const Items& items_;
  std::size_t first_;
  std::size_t column_;
};

/// For arrays, each address takes one multiplication.
template <class Items>
class column_reader<Items, true> {
  using value = typename Items::value_type;

 public:
  __device__ column_reader(const Items& items, std::size_t first,
                           [[maybe_unused]] std::size_t column) {
    if constexpr (is_rows<Items>) {
      start_ = __cvta_generic_to_global(items.elements.items + (first * items.stride + column));
      stride_ = items.stride * sizeof(value);
      asm("" : "+l"(stride_));
    } else {
      start_ = __cvta_generic_to_global(items.items + first);
    }
    // If it saw where these came from, the compiler would work out every address from the beginning,
    // in three times as many instructions.
    asm("" : "+l"(start_));
  }

  [[nodiscard]] __device__ column_reader from(unsigned row) const {
    column_reader moved = *this;
    moved.start_ += row * stride_;
    asm("" : "+l"(moved.start_));
    return moved;
  }

  __device__ value operator()(unsigned row) const {
    return *static_cast<const value*>(__cvta_global_to_generic(start_ + row * stride_));
  }

 private:
  std::size_t start_;
  std::size_t stride_ = sizeof(value);
};

/// Starts to bring `count` rows from `first` into the L2 cache, if they are an array with no padding
/// and the chip has an instruction for it. One lane of a warp calls it.
template <class Items>
__device__ void prefetch_rows([[maybe_unused]] const Items& items, [[maybe_unused]] std::size_t first,
                              [[maybe_unused]] unsigned count) {
  if constexpr ((is_stored_view<Items> || is_stored_rows<Items>) && target_sm >= 90) {
    const std::size_t row_bytes = detail::width_of(items) * sizeof(typename Items::value_type);
    std::size_t start = first * row_bytes;
    if constexpr (is_rows<Items>) {
      if (items.stride != items.width || count * row_bytes > tuning::max_prefetch_bytes) return;
      start += __cvta_generic_to_global(items.elements.items);
    } else {
      start += __cvta_generic_to_global(items.items);
    }
    // The instruction takes whole, aligned units of 16 bytes.
    const unsigned skipped = (0 - static_cast<unsigned>(start)) % 16;
    const unsigned bytes = count * static_cast<unsigned>(row_bytes);
    if (bytes < 32) return;
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start + skipped),
                 "r"((bytes - skipped) / 16 * 16));
  }
}

}  // namespace cuprim::detail
#endif
