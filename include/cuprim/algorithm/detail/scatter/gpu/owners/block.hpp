// A block's work on one share of an exact scatter. It takes the bucket's bins a part at a time, as
// many as a `limb_table` holds, and reads the share once for each part.
//
// A sample of the share guesses which bins and limbs are in use, and the table leaves out the
// others. A pass that meets a term outside the guess is made again with a better one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/rows.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/owners/shares.hpp>
#include <cuprim/atomic/detail/exact/table.hpp>

namespace cuprim::detail {

#ifdef __CUDACC__

/// Where the sums go. Column j of bin b is cell `b * width + j`.
template <class Cells>
struct owner_output {
  Cells cells;
  std::int64_t* limbs;  // of the split buckets, one after another
  unsigned width;
};

/// In shared memory, ahead of the table.
struct alignas(16) owner_notes {
  word_range limbs;  // in which some term is known to start
  unsigned hot;      // how often the sample had a key, and then that key in 16 bits
  unsigned next_share;
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// The whole block calls every public member. Neighbouring lanes take neighbouring columns, and
/// then neighbouring items.
template <class Wide, class Keys, class Values, class Cells>
class owner_block {
  using word = index_word<typename Keys::value_type>;
  using table_type = limb_table<Wide>;
  static constexpr unsigned threads = tuning::busy_threads;
  static constexpr int batch = sizeof(word) + sizeof(Wide) <= 8 ? 8 : 4;
  /// Only doubles have so many limbs that a table must go without some.
  static constexpr bool guesses_limbs =
      term_limbs<Wide> + extra_planes<Wide> > int{tuning::expected_planes};

 public:
  /// The keys of the share's bucket start at `first_key`.
  __device__ owner_block(owner_notes& notes, const Keys& keys, const Values& values,
                         const owner_output<Cells>& out, const owner_plan& plan, owner_share share,
                         unsigned first_key)
      : notes_(notes),
        keys_(keys),
        values_(values),
        out_(out),
        plan_(plan),
        share_(share),
        first_key_(first_key) {}

  /// Returns the greatest key that this thread has read.
  __device__ word run(bool is_sorted) {
    const unsigned all_bins =
        lesser(plan_.bucket_bins, plan_.bins - share_.bucket * plan_.bucket_bins);
    // Each warp's lanes are spread over the whole share, in order.
    const unsigned interval = ceil_div(share_.end - share_.begin, threads);
    const unsigned sampled = lesser(
        share_.begin + (lane_id() * (threads / warp_lanes) + threadIdx.x / warp_lanes) * interval,
        share_.end - 1);
    const word key = key_at(sampled);
    const word first = key_at(share_.begin);
    const word last = key_at(share_.end - 1);
    take_sample(key < all_bins ? static_cast<unsigned>(key) : no_key, sampled);
    bool looks_sorted = __syncthreads_and(first <= key && key <= last && last < all_bins) != 0;
    unsigned bin = looks_sorted ? static_cast<unsigned>(first) : 0;
    unsigned end_bin = looks_sorted ? static_cast<unsigned>(last) + 1 : all_bins;

    unsigned spread = looks_sorted  ? end_bin - bin
                      : plan_.sorts ? all_bins
                                    : plan_.bins;  // of the keys
    // A wide sample has a long tail of smaller terms.
    word_range limbs = guesses_limbs ? limbs_seen() : word_range{0, term_limbs<Wide>};
    limbs.first = greater(limbs.first - 2 * greater(limbs.end - limbs.first - 3, 0), 0);

    while (bin < end_bin) {
      const part now = plan_part(bin, end_bin - bin, limbs, is_sorted);
      unsigned begin = share_.begin;
      unsigned end = share_.end;
      if (is_sorted) {
        begin += (detail::greater(detail::count_in_block(key < bin), 1) - 1) * interval;
        end = detail::lesser(share_.begin + detail::count_in_block(key < bin + now.bins) * interval,
                             end);
      }
      const table_type table(detail::in_register(&notes_ + 1),
                             detail::round_up(now.hot_start + detail::hot_slots(width()), 32),
                             now.limbs);
      __syncthreads();
      table.clear({threadIdx.x, threads});
      __syncthreads();
      const bool is_sparse = !is_sorted && 8 * now.bins <= spread;
      add_items(table, now, begin, end, is_sparse);
      if (share_.split == no_key) add_cells(table, now);
      const bool is_out_of_order = looks_sorted && !is_sorted &&
                                   (lowest_ < first_key_ + first || highest_ > first_key_ + last);
      if (__syncthreads_or(is_out_of_order) != 0) {
        looks_sorted = false;
        bin = 0;
        end_bin = all_bins;
        spread = plan_.sorts ? all_bins : plan_.bins;
      } else if (guesses_limbs &&
                 (notes_.limbs.first < now.limbs.first || notes_.limbs.end > now.limbs.end)) {
        limbs = {lesser(limbs.first, notes_.limbs.first), greater(limbs.end, notes_.limbs.end)};
      } else {
        finish(table, now);
        bin += now.bins;
      }
    }
    __syncthreads();
    return highest_;
  }

 private:
  /// Copy r of column j of the part's row k has slot `(k * replicas + r) * width + j`. The copies
  /// of the hot row follow all those, from `hot_start`.
  struct part {
    unsigned first_bin;
    unsigned bins;
    unsigned replicas;
    unsigned hot_start;
    unsigned hot_row;  // may be beyond the part
    word_range limbs;
  };

  [[nodiscard]] __device__ unsigned full_width() const { return is_rows<Values> ? out_.width : 1; }
  /// Of this block's strip.
  [[nodiscard]] __device__ unsigned width() const {
    return is_rows<Values> ? detail::lesser(out_.width - first_column_, plan_.strip_columns) : 1;
  }

  [[nodiscard]] __device__ word key_at(unsigned i) const {
    return static_cast<word>(detail::element(keys_, i)) - first_key_;
  }

  [[nodiscard]] __device__ Wide value_at(std::size_t i) const {
    return detail::convert<Wide>(detail::element(values_, i, first_column_ + column_));
  }

  __device__ void take_sample(unsigned key, [[maybe_unused]] unsigned position) {
    [[maybe_unused]] const Wide value = guesses_limbs ? value_at(position) : Wide{};
    if (threadIdx.x == 0) notes_ = {{term_limbs<Wide>, 0}, 0, 0};
    __syncthreads();
    if (threadIdx.x < warp_lanes) {
      const unsigned alike = count_bits(__match_any_sync(full_warp, key));
      if (key != no_key) ::atomicMax(&notes_.hot, alike << 16U | key);
    }
    if constexpr (guesses_limbs) {
      if (detail::is_finite(value)) note_limb(value);
    }
  }

  __device__ void note_limb(Wide value) const {
    if (detail::is_zero(value)) return;
    const int limb = detail::scaled(value).shift / 32;
    if (limb < detail::peek(&notes_.limbs.first)) ::atomicMin(&notes_.limbs.first, limb);
    if (limb >= detail::peek(&notes_.limbs.end)) ::atomicMax(&notes_.limbs.end, limb + 1);
  }

  /// Even with no term in sight, zeros need somewhere to go.
  [[nodiscard]] __device__ word_range limbs_seen() const {
    return notes_.limbs.end != 0 ? notes_.limbs : word_range{0, 1};
  }

  /// The first of the even parts that `bins` from `first_bin` make, for terms that start in
  /// `limbs`.
  [[nodiscard]] __device__ part plan_part(unsigned first_bin, unsigned bins, word_range limbs,
                                          bool is_sorted) const {
    const auto planes = [&] {
      return detail::as_unsigned(limbs.end - limbs.first + extra_planes<Wide>);
    };
    const auto rows = [&] { return detail::table_rows(plan_.table_words, planes(), width()); };
    // A part of sorted items reads only its own, so it can be smaller, and have replicas for its
    // runs.
    const unsigned items = share_.end - share_.begin;
    const unsigned run =
        is_sorted ? detail::lesser(items / plan_.bucket_bins, warp_lanes / width()) : 0;
    const unsigned wanted = run >= 32 ? 4 : run >= 16 ? 2 : 1;
    const unsigned each = detail::ceil_div(bins, detail::ceil_div(bins, rows() / wanted));
    if constexpr (guesses_limbs) {
      // Spare planes go to rare terms that are a little greater than those seen, or far smaller.
      const unsigned room =
          plan_.table_words /
          detail::round_up(each * wanted * width() + detail::hot_slots(width()), 32);
      const int seen = limbs.end - limbs.first;
      if (planes() < room) limbs.end = lesser(limbs.end + 1, int{term_limbs<Wide>});
      limbs.first =
          greater(limbs.first - lesser(2 * seen - 1, static_cast<int>(room - planes())), 0);
    }
    // Replicas keep a warp's lanes apart, but each must be cleared and gathered.
    unsigned replicas = wanted;
    while (replicas * width() < warp_lanes &&
           2 * replicas * each <= detail::lesser(rows(), items / 16))
      replicas *= 2;
    return {
        first_bin, each, replicas, each * replicas * width(), (notes_.hot & 0xffffU) - first_bin,
        limbs};
  }

  /// A value that is zero adds nothing, so it stands for any that must not be added.
  template <int Count>
  __device__ void add(const table_type& table, const part& now,
                      const array<unsigned, Count>& places,
                      const array<Wide, Count>& values) const {
    array<decltype(detail::scaled(Wide{})), Count> terms;
    bool all_held = true;
    int highest_shift = 0;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      terms[i] = detail::scaled(values[i]);
      highest_shift = detail::greater(highest_shift, terms[i].shift);
      if (guesses_limbs && !holds(now, values[i])) {
        all_held &= detail::is_zero(values[i]);
        terms[i] = {0, 32 * now.limbs.first};
      }
    }
    table.add(places, terms);
    if (all_held && highest_shift < exact_format<Wide>::max_exponent - 1) return;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (!detail::is_finite(values[i])) {
        table[places[i]].add_infinities(detail::infinities_of(values[i]));
      } else if (guesses_limbs && !holds(now, values[i])) {
        note_limb(values[i]);
      }
    }
  }

  [[nodiscard]] __device__ static bool holds(const part& now, Wide value) {
    return detail::as_unsigned(detail::scaled(value).shift - 32 * now.limbs.first) <
           32 * detail::as_unsigned(now.limbs.end - now.limbs.first);
  }

  /// If it `is_sparse`, few of the items are for this part.
  __device__ void add_items(const table_type& table, const part& now, unsigned begin, unsigned end,
                            bool is_sparse) {
    const unsigned step = threads / width();
    const unsigned row = threadIdx.x / width();
    const unsigned pitch = now.replicas * width();
    const unsigned own_slot = row % now.replicas * width() + column_;
    // Each lane has a bank to itself here, so it is also where those with nothing to add go.
    const unsigned hot_slot = now.hot_start + threadIdx.x % detail::hot_slots(width());
    const word first = first_key_ + now.first_bin;
    const auto slot_of = [&](word key) {
      const auto k = static_cast<unsigned>(key - first);
      return k != now.hot_row ? k * pitch + own_slot : hot_slot;
    };
    // The whole warp takes each step, so that it can meet again after a lane has had a carry.
    for (unsigned start = begin; start < end; start += batch * step) {
      const unsigned at = start + row;
      const unsigned reach = row < step && at < end ? end - at : 0;
      // Items past the end repeat the last, so that no load waits behind a branch.
      const auto item = [&](unsigned i) { return lesser(at + i * step, end - 1); };
      array<word, batch> keys;
      array<Wide, batch> values{};
      CUPRIM_DETAIL_UNROLL
      for (unsigned i = 0; i < batch; ++i)
        keys[i] = static_cast<word>(detail::element(keys_, item(i)));
      if (!is_sparse) {
        CUPRIM_DETAIL_UNROLL
        for (unsigned i = 0; i < batch; ++i) values[i] = value_at(item(i));
      }
      for (const word key : keys.items) {
        lowest_ = detail::lesser(lowest_, key);
        highest_ = detail::greater(highest_, key);
      }
      const auto is_here = [&](unsigned i) {
        return i * step < reach && keys[i] - first < now.bins;
      };

      if (is_sparse) {
        unsigned mine = 0;
        CUPRIM_DETAIL_UNROLL
        for (unsigned i = 0; i < batch; ++i) mine |= is_here(i) ? 1U << i : 0;
        // The warp takes only as many turns as its busiest lane has terms.
        for (; __any_sync(full_warp, mine != 0); mine &= mine - 1) {
          if (mine == 0) continue;
          const unsigned i = at + as_unsigned(__ffs(static_cast<int>(mine)) - 1) * step;
          add<1>(table, now, {{slot_of(static_cast<word>(detail::element(keys_, i)))}},
                 {{value_at(i)}});
        }
        continue;
      }
      CUPRIM_DETAIL_UNROLL
      for (unsigned half = 0; half < batch; half += batch / 2) {
        array<unsigned, batch / 2> places;
        array<Wide, batch / 2> terms;
        CUPRIM_DETAIL_UNROLL
        for (unsigned i = 0; i < batch / 2; ++i) {
          places[i] = is_here(half + i) ? slot_of(keys[half + i]) : hot_slot;
          terms[i] = is_here(half + i) ? values[half + i] : Wide{};
        }
        add(table, now, places, terms);
        __syncwarp();
      }
    }
  }

  /// Calls `visit(slot, cell)` for this thread's cells of a part, counted from the bucket's first.
  template <class Visit>
  __device__ void for_each_cell(const part& now, Visit visit) const {
    const unsigned step = threads / width();
    if (threadIdx.x >= step * width()) return;
    for (unsigned k = threadIdx.x / width(); k < now.bins; k += step)
      visit(k * now.replicas * width() + column_,
            (now.first_bin + k) * full_width() + first_column_ + column_);
  }

  __device__ decltype(auto) output(unsigned cell) const {
    return out_.cells[std::size_t{share_.bucket} * plan_.bucket_bins * full_width() + cell];
  }

  /// What the output holds is one more term, unless it is for means.
  __device__ void add_cells([[maybe_unused]] const table_type& table,
                            [[maybe_unused]] const part& now) const {
    if constexpr (is_float<std::decay_t<decltype(out_.cells[0])>>) {
      for_each_cell(now, [&](unsigned slot, unsigned cell) {
        const auto own = detail::convert<Wide>(output(cell));
        if (detail::is_finite(own) && !detail::is_zero(own)) add<1>(table, now, {{slot}}, {{own}});
      });
    }
  }

  __device__ void finish(const table_type& table, const part& now) const {
    const block_team team{threadIdx.x, threads};
    const unsigned pitch = now.replicas * width();
    const unsigned first_copy = now.replicas == 1 ? now.hot_start : 0;
    const unsigned end_copy =
        now.hot_start + (now.hot_row < now.bins ? detail::hot_slots(width()) : 0);
    table.gather(team, first_copy, end_copy, [&](unsigned slot) {
      return (slot < now.hot_start ? slot / pitch : now.hot_row) * pitch + slot % width();
    });
    __syncthreads();
    for_each_cell(now, [&](unsigned slot, unsigned cell) {
      if (share_.split == no_key) {
        auto sum = output(cell);
        detail::store_sum(table.template lead<decltype(sum)>(slot), table.infinities(slot), sum);
        output(cell) = sum;
      } else {
        const std::size_t cells = plan_.bucket_bins * full_width();
        std::int64_t* const limbs = out_.limbs + share_.split * cells * exact_format<Wide>::words;
        table.template commit<true>({slot, 1},
                                    [&] { return limb_sink<Wide, true>{{limbs + cell, cells}}; });
      }
    });
  }

  owner_notes& notes_;
  const Keys& keys_;
  const Values& values_;
  const owner_output<Cells>& out_;
  const owner_plan& plan_;
  owner_share share_;
  word first_key_;
  unsigned first_column_ = is_rows<Values> ? blockIdx.x % plan_.strips * plan_.strip_columns : 0;
  unsigned column_ = threadIdx.x % width();  // within the strip
  word lowest_ = ~word{0};
  word highest_ = 0;
};

}  // namespace CUPRIM_DETAIL_COMPILER

#endif

}  // namespace cuprim::detail
