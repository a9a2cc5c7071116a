// Gives each bin a slot in a temporary array. With few updates for many bins, slots are handed
// out by a hash table, so that scratch memory and time follow the input and not the output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/scratch.hpp>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/atomic/access.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

struct bin_directory {
  std::size_t* owners;  // of each slot; null if each bin's slot is its own number
  unsigned hash_bits;

  /// Claims a slot at the first call for a bin. Safe from any thread.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t slot_of(std::size_t bin) const {
    if (owners == nullptr) return bin;
    const std::size_t mask = (std::size_t{1} << hash_bits) - 1;
    std::uint64_t hash = bin * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15U;
    for (std::size_t slot = hash >> (64 - hash_bits);; slot = (slot + 1) & mask) {
      std::size_t owner = cuprim::atomic_load(owners + slot);
      if (owner == no_bin) owner = cuprim::atomic_cas(owners + slot, no_bin, bin);
      if (owner == no_bin || owner == bin) return slot;
    }
  }

  /// The bin that has `slot`, or `no_bin`.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t bin_at(std::size_t slot) const {
    return owners == nullptr ? slot : owners[slot];
  }
};

/// Bins that are cells of a temporary array, which holds `count` slots from `first`.
template <class T>
struct scratch_bins {
  using stored = T;
  static constexpr bool may_drop = true;

  T* cells;
  bin_directory directory;
  std::size_t first;
  std::size_t count;

  CUPRIM_HOST_DEVICE T* operator()(std::size_t bin) const {
    const std::size_t i = directory.slot_of(bin) - first;
    return i < count ? cells + i : nullptr;
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the directory for `updates` updates of `bins` bins. It has at most `bins` slots, and at
/// most 16 for each update.
template <class Executor>
class bin_slots {
 public:
  bin_slots(const Executor& executor, std::size_t updates, std::size_t bins)
      : hash_bits_(bits_for(updates, bins)),
        size_(hash_bits_ == 0 ? bins : std::size_t{1} << hash_bits_),
        owners_(executor, hash_bits_ == 0 ? 0 : size_) {
    cuprim::fill(executor, owners_, std::size_t{no_bin});
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bin_directory directory() {
    return {hash_bits_ == 0 ? nullptr : owners_.data(), hash_bits_};
  }

  /// `cells` has an element for each slot.
  template <class Cells>
  [[nodiscard]] auto in(Cells& cells) {
    return scratch_bins<value_of<Cells>>{cells.data(), directory(), 0, size_};
  }

 private:
  /// The table is at most half full. It is used only if it is far smaller than the output.
  static unsigned bits_for(std::size_t updates, std::size_t bins) {
    unsigned bits = 1;
    while ((std::size_t{1} << bits) / 2 < updates) ++bits;
    return (std::size_t{1} << bits) < bins / 4 ? bits : 0;
  }

  unsigned hash_bits_;
  std::size_t size_;
  scratch<std::size_t, Executor> owners_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
