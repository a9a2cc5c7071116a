// One column of a view or of rows, from some first row on.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/rows.hpp>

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
    // If it saw where these came from, the compiler would work out every address from the
    // beginning, in three times as many instructions.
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

}  // namespace cuprim::detail
#endif
