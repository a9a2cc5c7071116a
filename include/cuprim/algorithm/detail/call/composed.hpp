// What `gathered` and `weighted` return, and the sources that those become once the executor and
// the output's type are known.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/call/arguments.hpp>
#include <cuprim/algorithm/detail/input/components.hpp>
#include <cuprim/algorithm/detail/input/lookup.hpp>
#include <cuprim/algorithm/detail/input/mask.hpp>
#include <type_traits>
#include <utility>

namespace cuprim::detail {

/// A view or rows, and which of its items are present.
template <class Values, class Mask>
struct readable {
  Values values;
  Mask mask;
};

template <class Values, class Mask>
readable(Values, Mask) -> readable<Values, Mask>;

/// `items` as `Executor` reads them, for an output of `Out`s. If `Vector` is not void, its elements
/// are taken as those, in rows of their components.
template <class Executor, class Out, class Vector = void, class Items>
auto make_readable(const Items& items) {
  if constexpr (is_composite<Items>) {
    return items.template read<Executor, Out, Vector>();
  } else if constexpr (std::is_void_v<Vector>) {
    return readable{detail::input_items<Executor>(items), no_mask{}};
  } else {
    return readable{detail::components<Vector>(detail::input_items<Executor>(items)), no_mask{}};
  }
}

template <class Indices, class Table>
struct gathered_items : composite {
  static constexpr space memory_space = space_of_all<Indices, Table>;
  static constexpr bool can_stage = false;

  Indices indices;
  Table table;

  [[nodiscard]] std::size_t size() const { return indices.size(); }
  [[nodiscard]] auto leaf() const { return detail::leaf_of(table); }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    visit(indices);
    visit(table);
  }

  template <class Executor, class Out, class Vector>
  [[nodiscard]] auto read() const {
    const auto keys = detail::make_readable<Executor, int>(indices);
    const auto from = detail::make_readable<Executor, Out, Vector>(table);
    // Rows of width 0 have as many rows as are asked of them.
    const std::size_t size = detail::width_of(from.values) == 0 ? PTRDIFF_MAX : from.values.size();
    const gather_mask<decltype(keys.values), decltype(from.mask)> found{keys.values, size,
                                                                        from.mask};
    return readable{detail::look_up(keys.values, from.values), detail::in_both(keys.mask, found)};
  }
};

template <class Weights, class Items>
struct weighted_items : composite {
  static constexpr space memory_space = space_of_all<Weights, Items>;
  static constexpr bool can_stage = detail::can_stage<Weights> && detail::can_stage<Items>;

  Weights weights;
  Items items;

  [[nodiscard]] std::size_t size() const { return weights.size(); }
  [[nodiscard]] auto leaf() const { return detail::leaf_of(items); }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    visit(weights);
    visit(items);
  }

  template <class Executor, class Out, class Vector>
  [[nodiscard]] auto read() const {
    const auto factors = detail::make_readable<Executor, Out>(weights);
    const auto terms = detail::make_readable<Executor, Out, Vector>(items);
    using weight = typename decltype(factors.values)::value_type;
    using term = typename decltype(terms.values)::value_type;
    using result = typename decltype(detail::find_product_type<weight, term, Out>())::type;
    const auto beside = [&] {
      if constexpr (is_rows<decltype(factors.values)>) {
        if (terms.values.width > max_head_columns)
          throw_argument_error({"weighted: rows that have heads must be narrower than 2^31"});
        const std::size_t head_width =
            terms.values.width / detail::greater(factors.values.width, 1);
        return head_rows<decltype(factors.values)>{{}, head_width, factors.values};
      } else {
        return factors.values;
      }
    }();
    return readable{detail::zip_items<result>(terms.values, beside, product<result>{}),
                    detail::in_both(factors.mask, terms.mask)};
  }
};

template <class Items>
inline constexpr bool has_weights = false;
template <class Indices, class Table>
inline constexpr bool has_weights<gathered_items<Indices, Table>> = has_weights<Table>;
template <class Weights, class Items>
inline constexpr bool has_weights<weighted_items<Weights, Items>> = true;

}  // namespace cuprim::detail
