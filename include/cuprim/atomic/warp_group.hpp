#pragma once

#include <cuprim/atomic/detail/warp/butterfly.hpp>
#include <cuprim/atomic/exact_sums_view.hpp>
#include <cuprim/atomic/fixed_sums_view.hpp>
#include <cuprim/atomic/op.hpp>

#ifdef __CUDACC__
namespace cuprim {

/// The lanes of a warp, matched once by a key, so that those of one key can make any number of
/// updates as one:
///
///     const cuprim::warp_group group(cell);
///     for (int node : nodes_of(cell)) group.update(grid + node, share, cuprim::op::add{});
///
/// Any set of lanes may make it, from any branch. Those lanes must then call its members together,
/// and the lanes of one key must pass the same destination. Updates are relaxed, at device scope.
class warp_group {
 public:
  template <class Key>
  __device__ explicit warp_group(Key key) : lanes_(match(key)) {}

  /// Does `*p = op(*p, value)` for every lane, with one atomic for each key. `op` is a reduction
  /// from `cuprim::op`, or your own associative, commutative function.
  template <class T, class Op>
  __device__ void update(T* p, const detail::non_deduced<T>& value, Op op) const {
    update_row<1>(p, &value, op);
  }

  /// The same for `p[0]` to `p[Width - 1]`.
  template <class T, class Value, std::size_t Width, class Op>
  __device__ void update(T* p, const Value (&values)[Width], Op op) const {
    update_row<Width>(p, values, op);
  }

  /// As `sums.add(bin, value)` for every lane, on a view of exact or fixed sums.
  template <class View, class Index>
  __device__ bool add(const View& sums, Index bin, const typename View::value_type& value) const {
    return add_row<1>(sums, bin, &value);
  }

  /// The same for a row.
  template <class View, class Index, std::size_t Width>
  __device__ bool add(const View& sums, Index bin,
                      const typename View::value_type (&values)[Width]) const {
    return add_row<Width>(sums, bin, values);
  }

 private:
  template <class Key>
  __device__ static detail::butterfly match(Key key) {
    const unsigned lanes = __activemask();
    if constexpr (detail::passes<detail::check_key<Key>>) {
      return {lanes, __match_any_sync(
                         lanes, static_cast<detail::builtin_word<detail::index_word<Key>>>(key))};
    } else {
      return {lanes, lanes};
    }
  }

  template <int Width, class T, class Value, class Op>
  __device__ void update_row(T* p, const Value* values, Op op) const {
    if constexpr (detail::passes<detail::check_writable<T>, detail::check_atomic<Op, T>,
                                 detail::check_lanes<Op, T>>) {
      const detail::reduce_accumulator<T, Op> accumulator(op);
      lanes_.commit(
          accumulator, {p, 1},
          detail::lift_row(accumulator, values, std::make_integer_sequence<int, Width>{}));
    }
  }

  template <int Width, class View, class Index, class T>
  __device__ bool add_row(const View& sums, Index bin, const T* values) const {
    const auto& to = detail::view_internals::destination_of(sums);
    const bool valid = detail::is_below(bin, sums.size() / Width);
    lanes_.commit(
        to.accumulator, to.bins(valid ? static_cast<std::size_t>(bin) * Width : 0),
        detail::lift_row(to.accumulator, values, std::make_integer_sequence<int, Width>{}), valid);
    return valid;
  }

  detail::butterfly lanes_;
};

}  // namespace cuprim
#endif
