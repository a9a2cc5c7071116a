// Scatter on host threads, with no atomics: either each thread has its own copy of a small output,
// or each thread owns part of a large one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scratch.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/runtime/detail/parallel.hpp>
#include <memory>

namespace cuprim::detail {

template <class Target, class Indices, class Values>
struct host_scatter {
  using index = typename Indices::value_type;
  using word = index_word<index>;
  using partial = typename Target::partial;

  Target target;
  Indices indices;
  Values values;
  std::size_t bins;
  host_reporter& reporter;

  [[nodiscard]] word word_at(std::size_t i) const {
    return static_cast<word>(static_cast<index>(indices.items[i]));
  }

  [[nodiscard]] partial value_at(std::size_t i) const {
    return Target::lift(static_cast<typename Values::value_type>(values.items[i]));
  }

  /// Calls `apply(bin, value)` for each valid index in `part`, and reports the first invalid one.
  template <class Apply>
  void for_valid(slice part, Apply apply) const {
    const host_scatter self = *this;  // a local copy cannot alias the output
    std::size_t invalid = part.end;
    for (std::size_t i = part.begin; i < part.end; ++i) {
      const index bin = self.indices.items[i];
      if (is_below(bin, self.bins)) {
        apply(static_cast<std::size_t>(bin), self.value_at(i));
      } else {
        invalid = lesser(invalid, i);
      }
    }
    if (invalid == part.end) return;
    reporter.report(bad_index::of<index>(invalid, indices.items[invalid], bins));
  }

  /// Each worker sums a slice of the input into its own table. Only for the whole output.
  void through_copies(const cpu& executor, unsigned workers) const {
    const std::size_t stride = ceil_div(bins, 128) * 128;  // no two share a cache line
    const host_buffer<partial> tables(executor, stride * workers);
    run_workers(workers, [&](unsigned worker) {
      partial* const table = tables.data() + worker * stride;
      std::uninitialized_fill_n(table, bins, target.identity());
      for_valid(slice_of(indices.size(), workers, worker),
                [table, to = target](std::size_t bin, const partial& value) {
                  [[maybe_unused]] const bool absorbed = to.absorb(table[bin], value);
                  if constexpr (Target::may_refuse) {
                    if (!absorbed) to.commit(bin, value);
                  }
                });
    });
    const unsigned mergers = workers_for(executor, bins * workers);
    run_workers(mergers, [&](unsigned merger) {
      const slice mine = slice_of(bins, mergers, merger);
      for (unsigned worker = 0; worker < workers; ++worker) {
        const partial* const table = tables.data() + worker * stride;
        for (std::size_t bin = mine.begin; bin < mine.end; ++bin) {
          if (!target.is_identity(table[bin])) target.apply(bin, table[bin]);
        }
      }
    });
  }

  /// Reads all the indices, and applies those in `owned`. A batch is sifted into a bit mask by
  /// loops that vectorise, which costs far less than a branch for each index.
  void into_owned(slice owned, slice to_check) const {
    constexpr unsigned batch = 64;
    const host_scatter self = *this;
    const auto first = static_cast<word>(owned.begin);
    const auto last = static_cast<word>(owned.end - owned.begin - 1);
    const auto is_owned = [&](std::size_t i) { return self.word_at(i) - first <= last; };
    const auto apply = [&](std::size_t i) {
      self.target.apply(static_cast<std::size_t>(self.word_at(i)), self.value_at(i));
    };

    std::size_t start = 0;
    for (; start + batch <= indices.size(); start += batch) {
      array<std::uint8_t, batch> flags;
      for (std::size_t i = 0; i < batch; ++i) flags.items[i] = is_owned(start + i) ? 1 : 0;
      std::uint64_t mask = 0;
      for (const auto eight : cuprim::bit_cast<array<std::uint64_t, batch / 8>>(flags).items) {
        mask = mask >> 8U | (eight * 0x0102040810204080U & 0xff00000000000000U);
      }
      if (mask == UINT64_MAX) {
        for (unsigned i = 0; i < batch; ++i) apply(start + i);
      } else {
        for (; mask != 0; mask &= mask - 1) apply(start + __builtin_ctzll(mask));
      }
    }
    for (; start < indices.size(); ++start) {
      if (is_owned(start)) apply(start);
    }
    check(to_check);
  }

  void check(slice part) const {
    const host_scatter self = *this;
    const auto last = static_cast<word>(reachable<index>(bins) - 1);
    unsigned any_invalid = 0;
    for (std::size_t i = part.begin; i < part.end; ++i) {
      any_invalid |= self.word_at(i) > last ? 1 : 0;
    }
    if (any_invalid != 0) for_valid(part, [](std::size_t, const partial&) {});
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Updates the bins in `window`, and reports an index that is not below `bins`.
template <class Target, class Indices, class Values>
void run_scatter(const cpu& executor, const Target& target, const Indices& indices,
                 const Values& values, std::size_t bins, slice window, host_reporter& reporter) {
  const host_scatter<Target, Indices, Values> job{target, indices, values, bins, reporter};
  const std::size_t count = indices.size();
  const unsigned workers = workers_for(executor, count);
  const bool whole = window.end - window.begin == bins;
  window.end = reachable<typename Indices::value_type>(window.end);

  if (window.begin >= window.end) {
    job.for_valid({0, count}, [](std::size_t, const auto&) {});
  } else if (whole && workers == 1) {
    job.for_valid({0, count},
                  [target](std::size_t bin, const auto& value) { target.apply(bin, value); });
  } else if (whole && count / 2 / bins >= lesser(workers, 4)) {
    // The copies together are at most half as long as the input.
    job.through_copies(executor, static_cast<unsigned>(lesser(count / 2 / bins, workers)));
  } else {
    const std::size_t width = window.end - window.begin;
    const auto owners = static_cast<unsigned>(lesser(width, workers));
    run_workers(owners, [&](unsigned owner) {
      const slice owned = slice_of(width, owners, owner);
      job.into_owned({window.begin + owned.begin, window.begin + owned.end},
                     slice_of(count, owners, owner));
    });
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
