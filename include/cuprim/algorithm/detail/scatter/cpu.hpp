// Scatter on host threads, with no atomics: either each thread has its own copy of a small output,
// or each thread owns part of a large one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/algorithm/detail/scratch.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/runtime/detail/parallel.hpp>
#include <memory>
#include <utility>

namespace cuprim::detail {

/// Stands in for a destination that sums floats, or vectors of them, and keeps its partial sums in
/// doubles. A thread's sum can have any number of terms, and a float that has grown large no longer
/// feels small ones.
template <class Destination>
struct in_doubles {
  using term = typename Destination::partial;
  static constexpr int components = component_count<term>;
  using partial = array<double, components>;

  struct adder {
    static partial identity() {
      partial zeros;
      for (double& zero : zeros.items) zero = op::add::identity<double>();
      return zeros;
    }

    static bool is_identity(const partial& sum) {
      bool all = true;
      for (const double part : sum.items) all = all && to_bits(part) == sign_bit<double>;
      return all;
    }

    static bool combine(partial& sum, const partial& other) {
      for (int i = 0; i < components; ++i) sum[i] += other[i];
      return true;
    }

    static bool combine(partial& sum, const term& value) {
      for (int i = 0; i < components; ++i) sum[i] += detail::split(value)[i];
      return true;
    }
  };

  Destination narrow;
  adder accumulator{};

  void apply(std::size_t bin, const partial& sum) const {
    term* const found = narrow.bins(bin).first;
    if (found == nullptr) return;
    term& total = *found;
    auto parts = detail::split(total);
    for (int i = 0; i < components; ++i) parts[i] = static_cast<float>(parts[i] + sum[i]);
    total = cuprim::bit_cast<term>(parts);
  }
};

template <class Destination, class Indices, class Values>
struct host_scatter {
  using accumulator = typename Destination::accumulator_type;
  using index = typename Indices::value_type;
  using word = index_word<index>;
  using partial = typename Destination::partial;

  Destination to;
  Indices indices;
  Values values;
  std::size_t bins;
  host_reporter reporter;

  [[nodiscard]] word word_at(std::size_t i) const {
    return static_cast<word>(detail::element(indices, i));
  }

  [[nodiscard]] partial value_at(std::size_t i) const {
    return accumulator::lift(detail::element(values, i));
  }

  /// Calls `apply(bin, value)` for each valid index in `part`, and reports the first invalid one.
  template <class Apply>
  void for_valid(slice part, Apply apply) const {
    const host_scatter self = *this;  // a local copy cannot alias the output
    std::size_t invalid = part.end;
    for (std::size_t i = part.begin; i < part.end; ++i) {
      const index bin = self.indices.items[i];
      if (detail::is_below(bin, self.bins)) {
        apply(static_cast<std::size_t>(bin), self.value_at(i));
      } else {
        invalid = lesser(invalid, i);
      }
    }
    if (invalid != part.end) detail::checked_bin(indices, invalid, bins, reporter);
  }

  /// Each worker sums a slice of the input into its own table. Only for the whole output.
  void through_copies(const cpu& executor, unsigned workers) const {
    using receiver =
        std::conditional_t<sums_in_floats<accumulator>, in_doubles<Destination>, Destination>;
    using sum = typename receiver::partial;
    const receiver into{to};
    const std::size_t used = detail::reachable<index>(bins);
    const std::size_t stride = round_up(used, 128);  // no two share a cache line
    const host_buffer<sum> tables(executor, stride * workers);
    const auto add = [into](sum* table, std::size_t bin, const auto& value) {
      [[maybe_unused]] const bool combined = into.accumulator.combine(table[bin], value);
      if constexpr (accumulator::may_refuse) {
        if (!combined) into.commit(bin, std::exchange(table[bin], value));
      }
    };
    detail::run_workers(workers, [&](unsigned worker) {
      sum* const table = tables.data() + worker * stride;
      std::uninitialized_fill_n(table, used, into.accumulator.identity());
      for_valid(detail::slice_of(indices.size(), workers, worker),
                [table, add](std::size_t bin, const partial& value) { add(table, bin, value); });
    });
    const unsigned mergers = workers_for(executor, used * workers);
    detail::run_workers(mergers, [&](unsigned merger) {
      const slice mine = slice_of(used, mergers, merger);
      sum* const first = tables.data();
      for (const sum* table = first + stride; table != first + workers * stride; table += stride) {
        for (std::size_t bin = mine.begin; bin < mine.end; ++bin) add(first, bin, table[bin]);
      }
      for (std::size_t bin = mine.begin; bin < mine.end; ++bin) {
        if (!into.accumulator.is_identity(first[bin])) into.apply(bin, first[bin]);
      }
    });
  }

  /// Each worker owns part of `window`, and applies the updates to it in the input's order. A first
  /// pass notes the range of each chunk, so that in sorted input a worker reads only its own.
  /// It allocates nothing, so it cannot fail after an earlier step has changed the output.
  void through_owners(unsigned workers, slice window) const {
    constexpr std::size_t max_chunks = 1024;
    const std::size_t chunk =
        detail::greater(detail::ceil_div(indices.size(), max_chunks * batch), 16) * batch;
    bounds ranges[max_chunks];
    const host_span<bounds> chunks{ranges, detail::ceil_div(indices.size(), chunk)};
    const auto positions = [&](std::size_t c) {
      return slice{c * chunk, detail::lesser((c + 1) * chunk, indices.size())};
    };
    detail::run_workers(workers, [&](unsigned worker) {
      const slice mine = detail::slice_of(chunks.size(), workers, worker);
      for (std::size_t c = mine.begin; c < mine.end; ++c) chunks[c] = survey(positions(c));
    });

    const auto owners = static_cast<unsigned>(lesser(window.end - window.begin, workers));
    detail::run_workers(owners, [&](unsigned owner) {
      const slice part = slice_of(window.end - window.begin, owners, owner);
      const bounds owned{static_cast<word>(window.begin + part.begin),
                         static_cast<word>(window.begin + part.end - 1)};
      for (std::size_t c = 0; c < chunks.size(); ++c) {
        const bounds& found = chunks[c];
        if (found.first <= owned.last && owned.first <= found.last) compact(positions(c), owned);
      }
    });
  }

 private:
  static constexpr std::size_t batch = 64;

  struct bounds {
    word first;
    word last;
  };

  /// Also reports an invalid index.
  [[nodiscard]] bounds survey(slice part) const {
    bounds found{static_cast<word>(-1), 0};
    for (std::size_t i = part.begin; i < part.end; ++i) {
      const word bin = word_at(i);
      found = {detail::lesser(found.first, bin), detail::greater(found.last, bin)};
    }
    if (reporter.record != nullptr && found.last >= detail::reachable<index>(bins)) {
      for_valid(part, [](std::size_t, const partial&) {});
    }
    return found;
  }

  /// Applies the updates in `part` that are `owned`. A batch is compacted into a bit mask by loops
  /// that vectorise, which costs far less than a branch for each index.
  void compact(slice part, bounds owned) const {
    const host_scatter self = *this;
    const auto is_owned = [&](std::size_t i) {
      return self.word_at(i) - owned.first <= owned.last - owned.first;
    };
    const auto apply = [&](std::size_t i) {
      self.to.apply(static_cast<std::size_t>(self.word_at(i)), self.value_at(i));
    };

    std::size_t start = part.begin;
    for (; start + batch <= part.end; start += batch) {
      array<std::uint8_t, batch> flags;
      for (std::size_t i = 0; i < batch; ++i) flags.items[i] = is_owned(start + i) ? 1 : 0;
      std::uint64_t mask = 0;
      for (const auto eight : cuprim::bit_cast<array<std::uint64_t, batch / 8>>(flags).items) {
        mask = mask >> 8U | (eight * 0x0102040810204080U & 0xff00000000000000U);
      }
      if (mask == UINT64_MAX) {
        for (std::size_t i = 0; i < batch; ++i) apply(start + i);
      } else {
        for (; mask != 0; mask &= mask - 1) apply(start + __builtin_ctzll(mask));
      }
    }
    for (; start < part.end; ++start) {
      if (is_owned(start)) apply(start);
    }
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Job>
void run_scatter(const cpu& executor, const Job& job) {
  const host_scatter<typename Job::destination_type, typename Job::indices_type,
                     typename Job::values_type>
      scatter{job.to, job.indices, job.values, job.bins, job.reporter};
  const slice all{0, job.size()};
  if (job.window.size() == 0) return scatter.for_valid(all, [](std::size_t, const auto&) {});

  // The copies together are at most half as long as the input. One worker needs a copy only to keep
  // long float sums in doubles.
  const unsigned workers = detail::workers_for(executor, job.size());
  const bool whole =
      job.window.size() == detail::reachable<typename Job::indices_type::value_type>(job.bins);
  const std::size_t most_copies = whole ? job.size() / 2 / job.window.size() : 0;
  const bool needs_doubles =
      sums_in_floats<typename Job::accumulator> && most_copies >= 4 && job.size() > 256;
  if (needs_doubles || (workers > 1 && most_copies >= lesser(workers, 4))) {
    try {
      return scatter.through_copies(executor, static_cast<unsigned>(lesser(most_copies, workers)));
    } catch (const no_host_scratch&) {
      if (needs_doubles) throw;
    }
  }
  if (whole && workers == 1) {
    scatter.for_valid(all,
                      [to = job.to](std::size_t bin, const auto& value) { to.apply(bin, value); });
  } else {
    scatter.through_owners(workers, job.window);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
