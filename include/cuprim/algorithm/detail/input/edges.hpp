// Which bin between rising edges a sample falls in. Samples and edges are compared as ordered bits,
// which no floating-point mode can change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>
#include <cuprim/bits/ordered_bits.hpp>
#include <type_traits>

namespace cuprim::detail {

/// The type in which a sample is compared with an edge. As in NumPy, an integer beside a float
/// becomes a double.
template <class Sample, class Edge>
auto find_compared_type() {
  constexpr std::size_t bytes = detail::greater(sizeof(Sample), sizeof(Edge));
  if constexpr (is_float<Sample> || is_float<Edge>) {
    constexpr bool narrow = is_float<Sample> && is_float<Edge> && bytes <= 4;
    return type_is<std::conditional_t<narrow, float, double>>{};
  } else if constexpr (is_signed_integer<Sample> == is_signed_integer<Edge>) {
    return type_is<std::common_type_t<Sample, Edge, int>>{};
  } else {
    using without_sign = std::conditional_t<is_signed_integer<Sample>, Edge, Sample>;
    return type_is<std::conditional_t<(sizeof(without_sign) < 8), std::int64_t, int128>>{};
  }
}

/// Finds a sample's bin. The ranks between the inner edges are cut into even cells, and each cell
/// knows the bins that it meets, so that a search has few steps or none. The outer edges are often
/// far away, to catch outliers, so the first and last cells reach out to those.
template <class T>
struct edge_search {
  using rank = bits_of<T>;
  static constexpr bool gives_near_bins = true;
  static constexpr bool searches = true;

  struct alignas(16) extent {
    rank low;
    rank high;   // below `low` if the edges are wrong
    rank start;  // of the cells
    rank length;
    int shift;  // of a cell's width
  };

  struct alignas(8) bin_range {
    std::uint32_t first;
    std::uint32_t last;
  };

  extent* whole;
  bin_range* cells;
  rank* edges;

  /// -0 counts as +0, and a NaN lies beyond one of the infinities.
  template <class Number>
  CUPRIM_HOST_DEVICE static rank rank_of(Number number) {
    const rank ordered = cuprim::to_ordered_bits(detail::convert<T>(number));
    return is_float<T> && ordered == sign_bit<T> - 1 ? sign_bit<T> : ordered;
  }

  /// The last of `among` whose lower edge is not above `sought`.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t find(rank sought, bin_range among) const {
    while (among.first < among.last) {
      const std::uint32_t middle = among.last - (among.last - among.first) / 2;
      const bool is_above = edges[middle] > sought;
      among = {is_above ? among.first : middle, is_above ? middle - 1 : among.last};
    }
    return among.first;
  }

  template <class Sample>
  CUPRIM_HOST_DEVICE std::int64_t operator()(Sample sample) const {
    const rank sought = rank_of(sample);
    const extent all = *whole;
    if (sought < all.low || sought > all.high) return -1;
    const rank offset = detail::lesser(sought - detail::lesser(all.start, sought), all.length);
    return find(sought, cells[static_cast<std::uint32_t>(offset >> all.shift)]);
  }
};

/// The steps that ready an `edge_search`, each for every i below `threads()`.
template <class T, class Edges, class Reporter>
struct prepare_edges {
  using search_type = edge_search<T>;
  using rank = bits_of<T>;
  enum class step { copy, check_and_index };

  search_type search;
  Edges edges;
  int cell_bits;
  Reporter reporter;
  step now;

  [[nodiscard]] std::size_t threads() const {
    return detail::greater(edges.size(), std::size_t{1} << cell_bits);
  }

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const auto last = static_cast<std::uint32_t>(edges.size() - 1);
    const rank start = rank_at(1);
    const rank length = detail::greater(rank_at(last - 1), start) - start;
    const int shift = detail::greater(detail::bit_length(length | 1U) - cell_bits, 0);
    if (now == step::copy) {
      if (i <= last) search.edges[i] = rank_at(i);
      if (i == 0) *search.whole = {rank_at(0), rank_at(last), start, length, shift};
      return;
    }
    if (i <= last) check_edge(i);
    if (i > length >> shift) return;
    const auto bin_at = [&](std::size_t cell, rank back) {
      return search.find(start + (static_cast<rank>(cell) << shift) - back, {0, last - 1});
    };
    search.cells[i] = {i == 0 ? 0 : bin_at(i, 0),
                       i == length >> shift ? last - 1 : bin_at(i + 1, 1)};
  }

 private:
  [[nodiscard]] CUPRIM_HOST_DEVICE rank rank_at(std::size_t i) const {
    return search_type::rank_of(detail::element(edges, i));
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_nan_at([[maybe_unused]] std::size_t i) const {
    if constexpr (is_float<typename Edges::value_type>) {
      return detail::is_nan(detail::element(edges, i));
    } else {
      return false;
    }
  }

  /// A wrong edge leaves no sample inside the range.
  CUPRIM_HOST_DEVICE void check_edge(std::size_t i) const {
    const bool rises = i == 0 || search.edges[i - 1] < search.edges[i] || is_nan_at(i - 1);
    if (rises && !is_nan_at(i)) return;
    if constexpr (std::is_same_v<Reporter, index_reporter>) *search.whole = {1, 0, 0, 0, 0};
    using cause = bad_index::cause;
    detail::report_fault(
        reporter, bad_index::of(i, i, edges.size(),
                                is_nan_at(i) ? cause::edge_is_nan : cause::edge_does_not_rise));
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory of an `edge_search` for `samples` samples. Wrong edges are an `argument_error`
/// on `cpu`, and an `index_error` on `gpu`.
template <class T, class Executor>
class owned_edge_search {
  using search_type = edge_search<T>;

 public:
  template <class Edges>
  owned_edge_search(const Executor& executor, const Edges& edges, std::size_t samples)
      : cell_bits_(cell_bits_for(edges.size(), samples)),
        whole_(executor, 1),
        cells_(executor, std::size_t{1} << cell_bits_),
        edges_(executor, edges.size()),
        search{whole_.data(), cells_.data(), edges_.data()} {
    fault_check<Executor> faults(executor);
    const auto reporter = faults.reporter(report_invalid_t{});
    using steps = prepare_edges<T, Edges, std::decay_t<decltype(reporter)>>;
    for (const auto now : {steps::step::copy, steps::step::check_and_index}) {
      const steps each{search, edges, cell_bits_, reporter, now};
      detail::run_for_each(executor, each.threads(), each);
    }
    try {
      faults.finish();
    } catch (const index_error& error) {
      throw argument_error(error.what());
    }
  }

 private:
  /// The ranks of floats are spread over many binades that hold no edge, so most cells go unused.
  static int cell_bits_for(std::size_t edges, std::size_t samples) {
    return detail::lesser(detail::bit_length(detail::lesser(256 * edges, samples / 64) | 1U), 17);
  }

  int cell_bits_;
  scratch<typename search_type::extent, Executor> whole_;
  scratch<typename search_type::bin_range, Executor> cells_;
  scratch<typename search_type::rank, Executor> edges_;

 public:
  const search_type search;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
