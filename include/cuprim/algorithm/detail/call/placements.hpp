// The composites that say where items go, in place of a range of indices. Each also offers:
//
//   name              what errors call its arrays
//   bins()            how many bins the outputs must have
//   size()            how many items it places; `segments` leave that to the values
//   on<Executor>()    itself, as that executor reads it
//
// An item that has no bin in one of these is skipped quietly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/checks.hpp>
#include <cuprim/algorithm/detail/input/even_bins.hpp>

namespace cuprim::detail {

struct binning : placement {
  static constexpr const char* name = "the samples";
};

template <class Offsets>
struct segments_of : placement {
  static constexpr const char* name = "the offsets";
  static constexpr space memory_space = Offsets::memory_space;
  static constexpr bool can_stage = false;

  Offsets offsets;
  std::size_t known_end;  // if they are known to rise from 0 to at most this; otherwise SIZE_MAX

  [[nodiscard]] std::size_t bins() const { return offsets.size() - 1; }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    visit(offsets);
  }

  template <class Executor>
  [[nodiscard]] auto on() const {
    auto readable = detail::input_of<Executor>(offsets);
    return segments_of<decltype(readable)>{{}, readable, known_end};
  }
};

template <class Samples>
struct evenly_binned : binning {
  static constexpr space memory_space = Samples::memory_space;
  static constexpr bool can_stage = true;

  Samples samples;
  even_bins<typename Samples::value_type> map;
  std::size_t count;

  [[nodiscard]] std::size_t bins() const { return count; }
  [[nodiscard]] std::size_t size() const { return samples.size(); }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    visit(samples);
  }

  template <class Executor>
  [[nodiscard]] auto on() const {
    auto readable = detail::input_of<Executor>(samples);
    return evenly_binned<decltype(readable)>{{}, readable, map, count};
  }
};

template <class Samples, class Low, class High>
auto bin_evenly(const char* function, const Samples& samples, Low low, High high,
                std::size_t bins) {
  auto all = detail::view_of(samples);
  return evenly_binned<decltype(all)>{{}, all, {function, low, high, bins}, bins};
}

template <class Samples, class Edges>
struct binned_by_edges : binning {
  static constexpr space memory_space = space_of_all<Samples, Edges>;
  static constexpr bool can_stage = false;

  Samples samples;
  Edges edges;

  [[nodiscard]] std::size_t bins() const { return edges.size() - 1; }
  [[nodiscard]] std::size_t size() const { return samples.size(); }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    visit(samples);
    visit(edges);
  }

  template <class Executor>
  [[nodiscard]] auto on() const {
    auto all = detail::input_of<Executor>(samples);
    auto limits = detail::input_of<Executor>(edges);
    return binned_by_edges<decltype(all), decltype(limits)>{{}, all, limits};
  }
};

template <class Outer, class Inner>
struct crossed_bins : binning {
  static constexpr space memory_space = space_of_all<Outer, Inner>;
  static constexpr bool can_stage = Outer::can_stage && Inner::can_stage;

  Outer outer;
  Inner inner;

  [[nodiscard]] std::size_t bins() const { return outer.bins() * inner.bins(); }
  [[nodiscard]] std::size_t size() const { return outer.size(); }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    visit(outer);
    visit(inner);
  }

  template <class Executor>
  [[nodiscard]] auto on() const {
    auto first = outer.template on<Executor>();
    auto second = inner.template on<Executor>();
    return crossed_bins<decltype(first), decltype(second)>{{}, first, second};
  }
};

template <class Where>
inline constexpr bool is_binning = std::is_base_of_v<binning, Where>;

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class Where>
inline constexpr bool is_segments = is_a<Where, segments_of>;

/// Indices as a view, and a placement as it is, in the form that `Executor` reads.
template <class Executor, class Where>
auto where_of(const Where& where) {
  if constexpr (is_placement<Where>) {
    return where.template on<Executor>();
  } else {
    return detail::input_of<Executor>(where);
  }
}

/// The number of items: that of the indices or samples, or for segments `of_values`.
template <class Where>
std::size_t items_placed([[maybe_unused]] const Where& where,
                         [[maybe_unused]] std::size_t of_values) {
  if constexpr (is_segments<Where>) {
    return of_values;
  } else {
    return where.size();
  }
}

/// Throws `argument_error` unless `where` suits `bins` bins, and overlaps nothing in `out`.
template <class Where>
void check_where(const char* function, const Where& where, [[maybe_unused]] std::size_t bins,
                 const footprint& out) {
  if constexpr (is_placement<Where>) {
    if (where.bins() != bins) {
      detail::throw_argument_error({function, ": sizes disagree: ", Where::name, " are for ",
                                    where.bins(), " bins, and there are ", bins});
    }
    detail::require_no_overlap(function, Where::name, where, out);
  } else {
    detail::require_no_overlap(function, "the indices", where, out);
  }
}

}  // namespace cuprim::detail
