// Scatter on host threads, with no atomics: either each thread has its own copy of a small output,
// or each thread owns part of a large one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/scatter/cpu_copies.hpp>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/runtime/detail/parallel.hpp>
#include <memory>
#include <utility>

namespace cuprim::detail {

template <class Indices, class... Fields>
struct host_scatter : scatter_job<Indices, host_reporter, Fields...> {
  using job = scatter_job<Indices, host_reporter, Fields...>;
  using job::bins, job::fields, job::indices, job::reporter, job::window;
  using index = typename Indices::value_type;
  using word = index_word<index>;

  [[nodiscard]] word word_at(std::size_t i) const {
    return static_cast<word>(detail::element(indices, i));
  }

  /// Combines item i of every field into a bin that no other thread is updating.
  void apply(std::size_t bin, std::size_t i) const {
    fields.for_each([&](const auto& field, int /*position*/) {
      for (std::size_t j = 0; j < field.width(); ++j) {
        field.to.apply(field.total_of(bin, j),
                       field.to.accumulator.lift(detail::element(field.values, i, j)));
      }
    });
  }

  /// Calls `visit(bin, i)` for each valid index in `part`, and reports the first invalid one.
  template <class Visit>
  void for_valid(slice part, Visit visit) const {
    // Local copies cannot alias the output, so they stay in registers.
    const Indices keys = indices;
    const std::size_t limit = bins;
    std::size_t invalid = part.end;
    for (std::size_t i = part.begin; i < part.end; ++i) {
      const index bin = keys.items[i];
      if (detail::is_below(bin, limit)) {
        visit(static_cast<std::size_t>(bin), i);
      } else {
        invalid = lesser(invalid, i);
      }
    }
    if (invalid != part.end) detail::checked_bin(indices, invalid, bins, reporter);
  }

  /// Each worker sums a slice of the input into its own tables. Only for the whole output.
  void through_copies(const cpu& executor, unsigned workers,
                      const host_copies<Fields>&... copies) const {
    detail::run_workers(workers, [&](unsigned worker) {
      for_valid(
          detail::slice_of(indices.size(), workers, worker),
          [tables = detail::tuple_of(copies.open(worker)...)](std::size_t bin, std::size_t i) {
            tables.for_each([&](const auto& table, int /*position*/) { table.add(bin, i); });
          });
    });
    const unsigned mergers = detail::workers_for(executor, (copies.size() + ...));
    detail::run_workers(mergers, [&](unsigned merger) {
      (copies.merge(detail::slice_of(window.size(), mergers, merger)), ...);
    });
  }

  /// Each worker owns part of `window`, and applies the updates to it in the input's order. A first
  /// pass notes the range of each chunk, so that in sorted input a worker reads only its own.
  /// It allocates nothing, so it cannot fail after an earlier step has changed the output.
  void through_owners(unsigned workers) const {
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
      for (std::size_t c = mine.begin; c < mine.end; ++c) chunks[c] = bounds_of(positions(c));
    });

    const auto owners = static_cast<unsigned>(detail::lesser(window.end - window.begin, workers));
    detail::run_workers(owners, [&](unsigned owner) {
      const slice part = detail::slice_of(window.end - window.begin, owners, owner);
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
  [[nodiscard]] bounds bounds_of(slice part) const {
    bounds found{static_cast<word>(-1), 0};
    for (std::size_t i = part.begin; i < part.end; ++i) {
      const word bin = word_at(i);
      found = {detail::lesser(found.first, bin), detail::greater(found.last, bin)};
    }
    if (reporter.record != nullptr && found.last >= detail::reachable<index>(bins)) {
      for_valid(part, [](std::size_t, std::size_t) {});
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
    const auto take = [&](std::size_t i) {
      self.apply(static_cast<std::size_t>(self.word_at(i)), i);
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
        for (std::size_t i = 0; i < batch; ++i) take(start + i);
      } else {
        for (; mask != 0; mask &= mask - 1) take(start + detail::lowest_bit(mask));
      }
    }
    for (; start < part.end; ++start) {
      if (is_owned(start)) take(start);
    }
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Indices, class... Fields>
void run_scatter(const cpu& executor, const scatter_job<Indices, host_reporter, Fields...>& job) {
  const host_scatter<Indices, Fields...> scatter{job};
  const slice all{0, job.size()};
  if (job.window.size() == 0) return scatter.for_valid(all, [](std::size_t, std::size_t) {});

  // The copies together are at most half as long as the input.
  const std::size_t width =
      job.fields.apply([](const auto&... each) { return (each.width() + ...); });
  const unsigned workers = detail::workers_for(executor, job.size() * width);
  const bool whole = job.window.size() == detail::reachable<typename Indices::value_type>(job.bins);
  const std::size_t most_copies = whole ? job.size() / 2 / job.window.size() : 0;
  if (workers > 1 && most_copies >= lesser(workers, 4)) {
    const auto copies = static_cast<unsigned>(lesser(most_copies, workers));
    try {
      return job.fields.apply([&](const Fields&... fields) {
        scatter.through_copies(executor, copies,
                               host_copies<Fields>(executor, fields, job.window.size(), copies)...);
      });
    } catch (const no_host_scratch&) {  // NOLINT(bugprone-empty-catch): copies only save time
    }
  }
  if (whole && workers == 1) {
    scatter.for_valid(all, [scatter](std::size_t bin, std::size_t i) { scatter.apply(bin, i); });
  } else {
    scatter.through_owners(workers);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
