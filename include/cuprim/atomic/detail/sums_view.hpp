// What the views of exact and fixed sums share.
#pragma once

#include <cuprim/atomic/block_combiner.hpp>
#include <cuprim/atomic/detail/accumulator/row.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/core/span.hpp>

namespace cuprim::detail {

struct view_internals;

/// `View` inherits from it, and adds no data.
template <class View, class Accumulator>
class basic_sums_view {
 public:
  using value_type = typename Accumulator::term;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return size_; }

  /// Adds `value` to a bin, atomically. Returns false, and does nothing, if there is no such bin.
  template <class Index>
  CUPRIM_HOST_DEVICE bool add(Index bin, value_type value) const {
    if (!detail::is_below(bin, size_)) return false;
    to_.commit(static_cast<std::size_t>(bin), to_.accumulator.lift(value));
    return true;
  }

  /// Adds `values[j]` to sum `bin * Width + j`. Returns false, and does nothing, if there is no
  /// such row.
  template <class Index, std::size_t Width>
  CUPRIM_HOST_DEVICE bool add(Index bin, const value_type (&values)[Width]) const {
    if (!detail::is_below(bin, size_ / Width)) return false;
    detail::commit_row(
        to_.accumulator, to_.bins(static_cast<std::size_t>(bin) * Width),
        detail::lift_row(to_.accumulator, values, std::make_integer_sequence<int, Width>{}));
    return true;
  }

  /// A view of `count` sums from `offset`. If they do not lie inside, the host throws
  /// `argument_error`, and a kernel gets those that do.
  [[nodiscard]] CUPRIM_HOST_DEVICE View subspan(std::size_t offset, std::size_t count) const {
    detail::check_subspan(offset, count, size_);
    View part = static_cast<const View&>(*this);
    part.to_.bins.words += lesser(offset, size_);
    part.size_ = lesser(count, size_ - lesser(offset, size_));
    return part;
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE View subspan(std::size_t offset) const {
    return subspan(offset, size_ - lesser(offset, size_));
  }

 private:
  friend View;
  friend struct view_internals;

  CUPRIM_HOST_DEVICE explicit basic_sums_view(const destination<Accumulator>& to)
      : to_(to), size_(to.bins.count) {}

  destination<Accumulator> to_;  // its count is that of all the sums, which is their stride
  std::size_t size_;
};

struct view_internals {
  template <class View, class Accumulator>
  CUPRIM_HOST_DEVICE static const destination<Accumulator>& destination_of(
      const basic_sums_view<View, Accumulator>& view) {
    return view.to_;
  }
};

#ifdef __CUDACC__
template <class View, class Accumulator, std::size_t Bytes>
class sums_combiner : public basic_block_combiner<destination<Accumulator>, Bytes> {
  using base = basic_block_combiner<destination<Accumulator>, Bytes>;

 public:
  __device__ sums_combiner(typename base::storage& shared, const View& sums)
      : base({shared.bytes, Bytes}, view_internals::destination_of(sums), sums.size()) {}
  __device__ sums_combiner(void* shared, std::size_t bytes, const View& sums)
      : base(table_memory::within(shared, bytes), view_internals::destination_of(sums),
             sums.size()) {}

  using base::update;

  /// Adds `values[j]` to sum `index * Width + j`.
  template <class Index, class Value, std::size_t Width>
  __device__ bool update(Index index, const Value (&values)[Width]) {
    const bool valid = detail::is_below(index, this->bins() / Width);
    CUPRIM_DETAIL_UNROLL
    for (std::size_t j = 0; j < Width; ++j)
      base::update(valid ? static_cast<std::size_t>(index) * Width + j : no_bin, values[j]);
    return valid;
  }
};
#endif

}  // namespace cuprim::detail
