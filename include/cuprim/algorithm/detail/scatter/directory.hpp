// The bin map for totals in scratch memory. With few updates for many bins, a hash table hands out
// the slots, so that memory and time follow the input and not the output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/detail/bin_map.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

/// Which slot each bin has.
class bin_directory {
 public:
  /// For `updates` updates of `bins` bins: at most `bins` slots, and at most 16 for each update.
  bin_directory(std::size_t updates, std::size_t bins)
      : size_(2), has_wide_owners_(bins > INT32_MAX) {
    // The table is at most half full, and is used only if it is far smaller than the output.
    for (bits_ = 1; size_ / 2 < updates; ++bits_) size_ *= 2;
    if (size_ >= bins / 4) {
      bits_ = 0;
      size_ = bins;
    } else if (size_ <= max_roomy_slots) {
      ++bits_;
      size_ *= 2;
    }
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return size_; }
  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_hashed() const { return bits_ != 0; }

  /// The memory that the hash table needs: a multiple of 16 bytes, which start with every bit set.
  [[nodiscard]] std::size_t bytes() const {
    return is_hashed() ? size_ * (has_wide_owners_ ? 8 : 4) : 0;
  }
  void keep_in(void* memory) { owners_ = memory; }

  /// Claims a slot at the first call for a bin. Safe from any thread. If the bin is `LikelyNew`, no
  /// time is spent on looking before claiming.
  ///
  /// The bins are cut into pages as large as the table, and a probe shifts a whole page by a random
  /// amount. Bins of one page therefore never collide, and neighbouring bins get neighbouring
  /// slots, so updates that would coalesce in the output still do.
  template <bool LikelyNew = false>
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t slot_of(std::size_t bin) const {
    if (!is_hashed()) return bin;
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15U;
    for (std::uint64_t probe = (bin >> bits_) * golden;; probe += 0xd1342543de82ef95U) {
      const std::size_t slot =
          (bin + ((probe ^ probe >> 32U) * golden >> (64 - bits_))) & (size_ - 1);
      const std::size_t owner =
          static_cast<std::size_t>(has_wide_owners_ ? claim<LikelyNew, std::int64_t>(slot, bin)
                                                    : claim<LikelyNew, std::int32_t>(slot, bin));
      if (owner == no_bin || owner == bin) return slot;
    }
  }

  /// The bin that has `slot`, or `no_bin`.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t bin_at(std::size_t slot) const {
    if (!is_hashed()) return slot;
    return static_cast<std::size_t>(has_wide_owners_ ? static_cast<std::int64_t*>(owners_)[slot]
                                                     : static_cast<std::int32_t*>(owners_)[slot]);
  }

 private:
  /// A short scatter lasts as long as its longest chain of probes, so small tables are kept
  /// emptier.
  static constexpr std::size_t max_roomy_slots = std::size_t{1} << 18U;

  /// The slot's owner before the call. Owners are signed, so that -1 widens to `no_bin`.
  template <bool LikelyNew, class Owner>
  [[nodiscard]] CUPRIM_HOST_DEVICE std::int64_t claim(std::size_t slot, std::size_t bin) const {
    Owner* const owner = static_cast<Owner*>(owners_) + slot;
    const Owner seen = LikelyNew ? -1 : cuprim::atomic_load(owner);
    return seen != -1 ? seen : cuprim::atomic_cas(owner, -1, static_cast<Owner>(bin));
  }

  void* owners_ = nullptr;
  std::size_t size_;
  unsigned bits_;  // 0 if each bin's slot is its own number
  bool has_wide_owners_;
};

/// Holds the totals of `count` slots from `first`, and drops the bins that have other slots.
template <class Word>
struct scratch_bins {
  using word = Word;
  static constexpr bool may_drop = true;

  Word* words;
  std::size_t count;
  std::size_t first;
  bin_directory directory;

  CUPRIM_HOST_DEVICE total_ref<Word> operator()(std::size_t bin) const {
#ifdef __CUDA_ARCH__
    // A block merges the updates of its hot bins, so most that get here are a bin's first.
    const std::size_t i = directory.slot_of<true>(bin) - first;
#else
    const std::size_t i = directory.slot_of(bin) - first;
#endif
    return {i < count ? words + i : nullptr, count};
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// An empty directory that owns its memory.
template <class Executor>
class owned_directory : public bin_directory {
 public:
  owned_directory(const Executor& executor, std::size_t updates, std::size_t bins)
      : bin_directory(updates, bins), memory_(executor, bytes()) {
    detail::fill_scratch(executor, memory_, 0xff);
    keep_in(memory_.data());
  }

 private:
  scratch<unsigned char, Executor> memory_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
