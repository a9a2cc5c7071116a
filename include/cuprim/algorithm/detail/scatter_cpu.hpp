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
#include <utility>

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
  host_reporter reporter;

  [[nodiscard]] word word_at(std::size_t i) const { return static_cast<word>(element(indices, i)); }

  [[nodiscard]] partial value_at(std::size_t i) const { return Target::lift(element(values, i)); }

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
    if (invalid != part.end) checked_bin(indices, invalid, bins, reporter);
  }

  /// Each worker sums a slice of the input into its own table. Only for the whole output.
  void through_copies(const cpu& executor, unsigned workers) const {
    const std::size_t stride = round_up(bins, 128);  // no two share a cache line
    const host_buffer<partial> tables(executor, stride * workers);
    run_workers(workers, [&](unsigned worker) {
      partial* const table = tables.data() + worker * stride;
      std::uninitialized_fill_n(table, bins, target.identity());
      for_valid(slice_of(indices.size(), workers, worker),
                [table, to = target](std::size_t bin, const partial& value) {
                  [[maybe_unused]] const bool absorbed = to.absorb(table[bin], value);
                  if constexpr (Target::may_refuse) {
                    if (!absorbed) to.commit(bin, std::exchange(table[bin], value));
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

  /// Each worker owns part of `window`, and applies the updates to it in the input's order. A first
  /// pass notes the range of each chunk, so that in sorted input a worker reads only its own.
  void through_owners(const cpu& executor, unsigned workers, slice window) const {
    const std::size_t chunk = greater(ceil_div(indices.size(), 4096 * batch), 16) * batch;
    const host_buffer<bounds> chunks(executor, ceil_div(indices.size(), chunk));
    const auto positions = [&](std::size_t c) {
      return slice{c * chunk, lesser((c + 1) * chunk, indices.size())};
    };
    run_workers(workers, [&](unsigned worker) {
      const slice mine = slice_of(chunks.size(), workers, worker);
      for (std::size_t c = mine.begin; c < mine.end; ++c) chunks.data()[c] = survey(positions(c));
    });

    const auto owners = static_cast<unsigned>(lesser(window.end - window.begin, workers));
    run_workers(owners, [&](unsigned owner) {
      const slice part = slice_of(window.end - window.begin, owners, owner);
      const bounds owned{static_cast<word>(window.begin + part.begin),
                         static_cast<word>(window.begin + part.end - 1)};
      for (std::size_t c = 0; c < chunks.size(); ++c) {
        const bounds& found = chunks.data()[c];
        if (found.first <= owned.last && owned.first <= found.last) sift(positions(c), owned);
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
      found = {lesser(found.first, bin), greater(found.last, bin)};
    }
    if (reporter.record != nullptr && found.last >= reachable<index>(bins)) {
      for_valid(part, [](std::size_t, const partial&) {});
    }
    return found;
  }

  /// Applies the updates in `part` that are `owned`. A batch is sifted into a bit mask by loops
  /// that vectorise, which costs far less than a branch for each index.
  void sift(slice part, bounds owned) const {
    const host_scatter self = *this;
    const auto is_owned = [&](std::size_t i) {
      return self.word_at(i) - owned.first <= owned.last - owned.first;
    };
    const auto apply = [&](std::size_t i) {
      self.target.apply(static_cast<std::size_t>(self.word_at(i)), self.value_at(i));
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

/// Updates the bins in `window`, and reports an index that is not below `bins`.
template <class Target, class Indices, class Values>
void run_scatter(const cpu& executor, const Target& target, const Indices& indices,
                 const Values& values, std::size_t bins, slice window,
                 const host_reporter& reporter) {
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
    job.through_owners(executor, workers, window);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
