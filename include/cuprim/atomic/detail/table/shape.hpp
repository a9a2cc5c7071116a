// How a combiner divides its shared memory.
#pragma once

#include <cstddef>
#include <cuprim/core/config.hpp>

namespace cuprim::detail {

/// Keys are bins counted from a table's first bin. This one stands for no bin, or a free slot.
inline constexpr unsigned no_key = 0xffffffffU;

inline constexpr unsigned min_tagged_slots = 64;

struct table_shape {
  unsigned direct_keys;   // keys below this own their slots outright
  unsigned replicas;      // slots for each direct key, shared out among threads
  unsigned tagged_slots;  // for all other keys, each kept by the first key to claim it
  unsigned slot_step;     // 2^32 / tagged_slots, rounded up
  unsigned spill_slots;   // where updates go that lost a race; see `retried_slots`

  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned direct_slots() const { return direct_keys * replicas; }
  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned slot_count() const {
    return direct_slots() + tagged_slots;
  }

  template <class Cells>
  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned cell_bytes() const {
    return slot_count() * Cells::slot_bytes + spill_slots * Cells::spill_bytes;
  }

  template <class Cells>
  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned bytes() const {
    return cell_bytes<Cells>() + tagged_slots * static_cast<unsigned>(sizeof(unsigned));
  }
};

/// The least storage that `shape_for` can divide.
template <class Cells>
inline constexpr unsigned min_table_bytes =
    64 * Cells::spill_bytes + (min_tagged_slots + 1) * (Cells::slot_bytes + 4);

/// The best use of `bytes` for an output of `bins`. The shares shift by degrees as bins grow, so
/// that one more bin never costs much more time.
template <class Cells>
CUPRIM_HOST_DEVICE table_shape shape_for(std::size_t bins, unsigned bytes) {
  table_shape shape{0, 1, 0, 0, 0};
  if constexpr (Cells::spill_bytes != 0) {
    shape.spill_slots = detail::greater(bytes / 6 / Cells::spill_bytes / 32, 1) * 32;
    bytes -= shape.spill_slots * Cells::spill_bytes;
  }
  const unsigned capacity = bytes / Cells::slot_bytes;
  const unsigned tagged_bytes = Cells::slot_bytes + 4;
  if (bins <= capacity) {
    shape.direct_keys = static_cast<unsigned>(bins);
    shape.replicas = detail::lesser(capacity / greater(shape.direct_keys, 1), Cells::max_replicas);
    if (shape.replicas > 32) shape.replicas -= shape.replicas % 32;  // a bank for each lane
  } else if (bins <= std::size_t{5} * capacity / 2) {
    // A direct slot needs no tag, so more of them fit. A few tagged ones catch hot keys beyond.
    const auto wanted = static_cast<unsigned>(greater((bins - capacity) / 8, 512));
    shape.tagged_slots = greater(lesser(wanted, bytes / 8 / tagged_bytes), min_tagged_slots);
    shape.direct_keys = (bytes - shape.tagged_slots * tagged_bytes) / Cells::slot_bytes;
  } else {
    shape.tagged_slots = bytes / tagged_bytes;
  }
  if (shape.tagged_slots != 0) shape.slot_step = no_key / shape.tagged_slots + 1;
  return shape;
}

}  // namespace cuprim::detail
