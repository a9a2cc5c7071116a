// How a combiner divides its shared memory.
#pragma once

#include <cuprim/core/config.hpp>

namespace cuprim::detail {

/// Keys are bins counted from a table's first bin. This one stands for no bin, or a free slot.
inline constexpr unsigned no_key = 0xffffffffU;

inline constexpr unsigned min_tagged_slots = 64;

/// What an accumulator's slots take of shared memory.
struct slot_sizes {
  unsigned bytes;
  unsigned spill_bytes;  // of one spill slot, or 0 if it needs none; see `retried_slots`
  unsigned max_replicas;

  /// The least storage that `shape_for` can divide.
  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr unsigned min_table_bytes() const {
    return 64 * spill_bytes + (min_tagged_slots + 1) * (bytes + 4);
  }
};

struct table_shape {
  unsigned direct_keys;   // keys below this own their slots outright
  unsigned replicas;      // slots for each direct key, shared out among threads
  unsigned tagged_slots;  // for all other keys, each kept by the first key to claim it
  unsigned slot_step;     // 2^32 / tagged_slots, rounded up
  unsigned spill_slots;   // where updates go that lost a race; see `retried_slots`
  unsigned tags_offset;   // in bytes: the slots come first, and then their tags

  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned slot_count() const {
    return direct_keys * replicas + tagged_slots;
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned bytes() const {
    return tags_offset + tagged_slots * static_cast<unsigned>(sizeof(unsigned));
  }
};

/// The best use of `bytes` for an output of `bins`. The shares shift by degrees as bins grow, so
/// that one more bin never costs much more time.
CUPRIM_HOST_DEVICE inline table_shape shape_for(slot_sizes slot, std::size_t bins, unsigned bytes) {
  table_shape shape{0, 1, 0, 0, 0, 0};
  if (slot.spill_bytes != 0) {
    shape.spill_slots = greater(bytes / 6 / slot.spill_bytes / 32, 1) * 32;
    bytes -= shape.spill_slots * slot.spill_bytes;
  }
  const unsigned capacity = bytes / slot.bytes;
  const unsigned tagged_bytes = slot.bytes + 4;
  if (bins <= capacity) {
    shape.direct_keys = static_cast<unsigned>(bins);
    shape.replicas = lesser(capacity / greater(shape.direct_keys, 1), slot.max_replicas);
    if (shape.replicas > 32) shape.replicas -= shape.replicas % 32;  // a bank for each lane
  } else if (bins <= std::size_t{5} * capacity / 2) {
    // A direct slot needs no tag, so more of them fit. A few tagged ones catch hot keys beyond.
    const auto wanted = static_cast<unsigned>(greater((bins - capacity) / 8, 512));
    shape.tagged_slots = greater(lesser(wanted, bytes / 8 / tagged_bytes), min_tagged_slots);
    shape.direct_keys = (bytes - shape.tagged_slots * tagged_bytes) / slot.bytes;
  } else {
    shape.tagged_slots = bytes / tagged_bytes;
  }
  if (shape.tagged_slots != 0) shape.slot_step = no_key / shape.tagged_slots + 1;
  shape.tags_offset = shape.slot_count() * slot.bytes + shape.spill_slots * slot.spill_bytes;
  return shape;
}

}  // namespace cuprim::detail
