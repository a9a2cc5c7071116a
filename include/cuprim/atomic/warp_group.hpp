#pragma once

#include <cuprim/atomic/detail/warp/commit.hpp>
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

  /// As `atomic_add(sums, term)` for every lane, on a view of exact or fixed sums.
  template <class View, class Sums, class Term = typename Sums::term, class Op>
  __device__ void update(const detail::basic_sums_view<View, Sums>& sums, const Term& term,
                         Op /*op*/) const {
    if constexpr (detail::passes<detail::unless(std::is_same_v<Op, op::add>,
                                                detail::misuse::view_operation)>)
      add_terms(sums, 0, term);
  }

  /// As `sums.add(bin, term)` for every lane.
  template <class View, class Index, class Term = typename View::value_type>
  __device__ bool add(const View& sums, Index bin, const Term& term) const {
    return add_terms(sums, bin, term);
  }

  // The same two, for lists in braces.

  template <class View, class Sums, std::size_t Width, class Op>
  __device__ void update(const detail::basic_sums_view<View, Sums>& sums,
                         const typename Sums::term (&terms)[Width], Op op) const {
    update<View, Sums, typename Sums::term[Width]>(sums, terms, op);
  }

  template <class View, class Index, std::size_t Width>
  __device__ bool add(const View& sums, Index bin,
                      const typename View::value_type (&terms)[Width]) const {
    return add_terms(sums, bin, terms);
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
      detail::commit_groups(
          lanes_, accumulator, p,
          detail::lift_row(accumulator, values, std::make_integer_sequence<int, Width>{}));
    }
  }

  template <class View, class Sums, class Index, class Term>
  __device__ bool add_terms([[maybe_unused]] const detail::basic_sums_view<View, Sums>& sums,
                            [[maybe_unused]] Index bin, [[maybe_unused]] const Term& term) const {
    using terms = detail::term_row<typename Sums::term, Term>;
    if constexpr (detail::passes<terms::checked>) {
      using internals = detail::view_internals;
      const bool valid = detail::is_below(bin, sums.size() / terms::width);
      detail::commit_groups(
          lanes_, internals::destination_of(sums),
          internals::first_of(sums) + static_cast<std::size_t>(bin) * terms::width,
          valid ? terms::of(term) : decltype(terms::of(term)){});
      return valid;
    } else {
      return false;
    }
  }

  detail::butterfly lanes_;
};

}  // namespace cuprim
#endif
