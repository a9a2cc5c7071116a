// An accumulator and a bin map together: all that a strategy knows of where its updates go.
#pragma once

#include <cuprim/atomic/detail/accumulator/accumulator.hpp>
#include <cuprim/atomic/detail/bin_map.hpp>
#include <cuprim/atomic/detail/table/shape.hpp>

namespace cuprim::detail {

/// An update on its way. One whose key is `no_key` has arrived, or never was.
template <class Partial>
struct keyed {
  unsigned key;
  Partial value;
};

template <class Accumulator, class Bins = dense_bins<typename Accumulator::word>>
struct destination {
  static_assert(is_accumulator<Accumulator>, "see accumulator.hpp for what an accumulator offers");
  static_assert(is_bin_map<Bins>, "see bin_map.hpp for what a bin map offers");
  static_assert(std::is_same_v<typename Accumulator::word, typename Bins::word>);

  using accumulator_type = Accumulator;
  using partial = typename Accumulator::partial;
  static constexpr bool screens = Accumulator::screens && !Bins::may_drop;

  Accumulator accumulator;
  Bins bins;

  /// Updates a bin atomically.
  CUPRIM_HOST_DEVICE void commit(std::size_t bin, const partial& value) const {
    const auto total = bins(bin);
    if (!Bins::may_drop || total.first != nullptr) accumulator.commit(total, value);
  }

  /// Updates a bin that no other thread is updating.
  CUPRIM_HOST_DEVICE void apply(std::size_t bin, const partial& value) const {
    const auto total = bins(bin);
    if (!Bins::may_drop || total.first != nullptr) accumulator.apply(total, value);
  }

#ifdef __CUDACC__
  // These take updates of the bins `first_bin + key * pitch`, and the whole warp calls them.

  /// Drops the updates that would change nothing. Taking several at once lets their reads overlap.
  template <int Count>
  __device__ void screen(std::size_t first_bin, array<keyed<partial>, Count>& updates,
                         std::size_t pitch = 1) const {
    const destination moved = from(first_bin);
    array<uninitialized<typename Bins::word>, Count> seen;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (updates[i].key == no_key) continue;
      seen[i].value =
          device_memory<reach::device>::load(moved.bins(first_bin + updates[i].key * pitch).first);
    }
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (updates[i].key != no_key && !accumulator.would_change(seen[i].value, updates[i].value))
        updates[i].key = no_key;
    }
  }

  /// With `InStep`, the lanes meet again after each update, and not just after the last.
  template <bool InStep, int Count>
  __device__ void commit_unscreened(std::size_t first_bin,
                                    const array<keyed<partial>, Count>& updates,
                                    std::size_t pitch = 1) const {
    const destination moved = from(first_bin);
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (updates[i].key != no_key)
        moved.commit(first_bin + updates[i].key * pitch, updates[i].value);
      if (InStep || Bins::may_drop || i == Count - 1) __syncwarp();
    }
  }

  template <bool InStep, int Count>
  __device__ void commit_each(std::size_t first_bin, array<keyed<partial>, Count> updates,
                              std::size_t pitch = 1) const {
    if constexpr (screens) screen(first_bin, updates, pitch);
    commit_unscreened<InStep>(first_bin, updates, pitch);
  }

  /// Moves a dense array's start to `first_bin`, which becomes 0. That leaves one instruction for
  /// each address.
  [[nodiscard]] __device__ destination from(std::size_t& first_bin) const {
    destination moved = *this;
    if constexpr (std::is_same_v<Bins, dense_bins<typename Bins::word>>) {
      moved.bins.words += first_bin;
      first_bin = 0;
    }
    return moved;
  }
#endif
};

template <class Accumulator, class Bins>
destination(Accumulator, Bins) -> destination<Accumulator, Bins>;

}  // namespace cuprim::detail
