// What the functions in `agg` return, and the checks on those.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/call/arguments.hpp>
#include <cuprim/algorithm/detail/call/composed.hpp>
#include <cuprim/algorithm/detail/call/placements.hpp>
#include <cuprim/algorithm/detail/input/computed.hpp>
#include <type_traits>

namespace cuprim::detail {

/// The values of a count.
struct no_values {};

/// The output is a view or rows. So are the values, or until they are checked, a composite.
template <class Kind, class Values, class Out, class Mask = no_mask>
struct aggregate_of {
  Kind kind;
  Values values;
  Out out;
  Mask mask;
};

template <class Kind, class Values, class Out, class Mask>
aggregate_of(Kind, Values, Out, Mask) -> aggregate_of<Kind, Values, Out, Mask>;

template <class T>
inline constexpr bool is_aggregate = is_a<T, aggregate_of>;

template <class Kind, class Values, class Out>
auto make_aggregate(const Kind& kind, const Values& values, Out& out) {
  constexpr bool has_values = !std::is_same_v<Values, no_values>;
  if constexpr (!passes < has_values ? check_items<const Values> : misuse::none,
                is_rows<std::remove_const_t<Out>> ? misuse::none : check_range < Out >>) {
    return refused{};
  } else if constexpr (!has_values) {
    return aggregate_of{kind, values, detail::items_of(out), no_mask{}};
  } else {
    return aggregate_of{kind, detail::items_of(values), detail::items_of(out), no_mask{}};
  }
}

/// Whether `Executor` can run an aggregate. Its kind has the last word, on the types of the
/// elements.
template <class Executor, class Aggregate>
constexpr misuse check_aggregate() {
  if constexpr (is_aggregate<Aggregate>) {
    using kind = decltype(Aggregate::kind);
    using values = decltype(Aggregate::values);
    using out = decltype(Aggregate::out);
    using cell = typename out::value_type;
    if constexpr (std::is_same_v<values, no_values>) {
      return detail::first_of(detail::check_output_items<Executor, out>(),
                              kind::template check_output<out>);
    } else {
      using value = element_type<values>;
      constexpr bool takes_components = kind::adds && scalars_in<cell> > 1;
      return detail::first_of(
          check_values<Executor, values>, detail::check_output_items<Executor, out>(),
          detail::unless(is_rows<leaf_type<values>> == is_rows<out>, misuse::rows_on_one_side),
          detail::unless(!has_weights<values> || is_number<value> || takes_components,
                         misuse::weighted_type),
          detail::unless(!takes_components || scalars_in<value> == scalars_in<cell> ||
                             can_convert<cell, value>,
                         misuse::not_convertible),
          kind::template check_elements<
              std::conditional_t<takes_components, scalar_of<cell>, value>,
              std::conditional_t<takes_components, scalar_of<cell>, cell>>);
    }
  } else {
    return std::is_same_v<Aggregate, refused> ? misuse::reported : misuse::not_an_aggregate;
  }
}

/// As many items as any offsets may name.
inline constexpr std::size_t any_count = PTRDIFF_MAX;

/// How many items some values have, or `any_count` if they match any number.
template <class Values>
std::size_t count_of([[maybe_unused]] const Values& values) {
  if constexpr (std::is_same_v<Values, no_values>) {
    return any_count;
  } else if constexpr (is_composite<Values>) {
    return values.size();
  } else {
    return detail::width_of(values) != 0 ? values.size() : any_count;
  }
}

/// An aggregate as `Executor` reads and writes it, for `count` items that `Where` places.
template <class Executor, class Where, class Kind, class Values, class Out>
auto checked_aggregate(const char* function, std::size_t count,
                       const aggregate_of<Kind, Values, Out>& given) {
  const auto out = detail::output_items<Executor>(given.out);
  const auto checked = [&](const auto& in, const auto& to) {
    given.kind.check_sizes(in.values, to);
    return aggregate_of{given.kind, in.values, to, in.mask};
  };
  if constexpr (std::is_same_v<Values, no_values>) {
    const view<std::uint32_t, ones, Executor::memory_space> all{{}, count};
    return checked(readable{all, no_mask{}}, out);
  } else {
    detail::require_same_width(function, "the values", detail::leaf_of(given.values), out);
    if (detail::count_of(given.values) != any_count) {
      detail::require_same_size(function, is_segments<Where> ? "another aggregate" : "indices",
                                count, is_rows<Out> ? "the rows of values" : "values",
                                given.values.size());
    }
    if constexpr (Kind::sets_items) {
      if (detail::width_of(out) != 0)
        detail::require_same_size(function, "values", count, "the output", out.size());
    }
    using cell = typename Out::value_type;
    if constexpr (Kind::adds && scalars_in<cell> > 1) {
      return checked(detail::make_readable<Executor, scalar_of<cell>, cell>(given.values),
                     detail::components<cell>(out));
    } else {
      return checked(detail::make_readable<Executor, cell>(given.values), out);
    }
  }
}

/// How many items `where` places for some aggregates.
template <class Where, class... Aggregates>
std::size_t count_items(const Where& where, const Aggregates&... aggregates) {
  std::size_t count = any_count;
  ((count = count == any_count ? detail::count_of(aggregates.values) : count), ...);
  return detail::items_placed(where, count);
}

template <class Aggregate>
std::size_t bins_of(const Aggregate& each) {
  if constexpr (decltype(each.kind)::sets_items) {
    return detail::checked_product(each.kind.bins, 1);
  } else {
    return each.out.size();
  }
}

/// One that sets items may work in place.
template <class Aggregate>
void require_values_apart([[maybe_unused]] const char* function,
                          [[maybe_unused]] const Aggregate& each,
                          [[maybe_unused]] const footprint& out) {
  if constexpr (decltype(each.kind)::sets_items) {
    if (!detail::is_in_place(each.values, each.out))
      detail::require_no_overlap(function, "part of the values", each.values, out);
  } else if constexpr (!std::is_same_v<decltype(each.values), no_values>) {
    detail::require_no_overlap(function, "the values", each.values, out);
  }
}

/// What the checks between aggregates need to know of each output.
struct output_outline {
  footprint bytes;
  std::size_t bins;
  bool has_columns;
};

/// Checks that the outputs agree and do not overlap. Returns the first that has any columns, or
/// null.
inline const output_outline* check_outputs(const char* function, const output_outline* first,
                                           const output_outline* last) {
  const output_outline* leader = nullptr;
  for (const output_outline* each = first; each != last; ++each) {
    if (!each->has_columns) continue;
    if (leader == nullptr) leader = each;
    if (each->bins != leader->bins) {
      throw_argument_error({function, ": sizes disagree: output ", leader - first + 1, " has ",
                            leader->bins, " bins, output ", each - first + 1, " has ", each->bins});
    }
    for (const output_outline* other = first; other != each; ++other) {
      if (!other->bytes.overlaps(each->bytes)) continue;
      throw_argument_error(
          {function, ": outputs ", other - first + 1, " and ", each - first + 1, " overlap"});
    }
  }
  return leader;
}

/// Checks the outputs of `aggregates` against each other and every input. Returns their number of
/// bins, or `no_bin` if none has any columns.
template <class Where, class... Aggregates>
std::size_t checked_bins(const char* function, const Where& where,
                         const Aggregates&... aggregates) {
  const output_outline outputs[] = {{detail::footprint_of(aggregates.out),
                                     detail::bins_of(aggregates),
                                     detail::width_of(aggregates.out) != 0}...};
  const output_outline* const leader =
      detail::check_outputs(function, outputs, outputs + sizeof...(Aggregates));
  for (const output_outline& out : outputs) {
    if (!out.has_columns) continue;
    detail::check_where(function, where, out.bins, out.bytes);
    (detail::require_values_apart(function, aggregates, out.bytes), ...);
  }
  return leader != nullptr ? leader->bins : no_bin;
}

/// Rows of width 0 have as many rows as are asked of them.
template <class Aggregate>
void fit_empty_rows([[maybe_unused]] Aggregate& each, [[maybe_unused]] std::size_t count,
                    [[maybe_unused]] std::size_t bins) {
  if constexpr (is_rows<decltype(each.out)>) {
    each.values.resize(count);
    each.out.resize(decltype(each.kind)::sets_items ? count : bins);
  }
}

}  // namespace cuprim::detail
