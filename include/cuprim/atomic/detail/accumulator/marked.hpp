// The part of an accumulator that sums integers, each held doubled. That leaves the lowest bit of a
// partial or a total free to mark it, and no add can disturb the mark.
#pragma once

#include <cuprim/atomic/detail/accumulator/accumulator.hpp>
#include <cuprim/atomic/detail/accumulator/fixed.hpp>

namespace cuprim::detail {

/// Only the first word has a mark.
template <int Words>
using marked_words = array<std::int64_t, Words>;

#ifdef __CUDACC__
/// A plane of slots for each word. They refuse a partial that is marked.
template <int Words>
class marked_slots {
 public:
  static constexpr slot_sizes sizes{Words * sizeof(std::int64_t), 0, warp_lanes};

  __device__ marked_slots(void* storage, table_shape shape)
      : plane_(shape.slot_count()), words_(storage, {Words * plane_, 1, 0, 0, 0, 0}, {}) {}

  __device__ void clear(block_team team) { words_.clear(team); }
  __device__ bool add(unsigned slot, const marked_words<Words>& value) {
    if (detail::is_marked(value[0])) return false;
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < Words; ++k) words_.add(as_unsigned(k) * plane_ + slot, value[k]);
    return true;
  }
  __device__ void settle(block_team /*team*/) {}
  [[nodiscard]] __device__ std::int64_t read(unsigned slot, int k) const {
    return words_.read(as_unsigned(k) * plane_ + slot);
  }

 private:
  unsigned plane_;
  carried_slots<std::int64_t, op::add> words_;
};
#endif

template <int Words>
struct marked_sums : accumulator_defaults {
  using partial = marked_words<Words>;
  using word = std::int64_t;
  static constexpr int words = Words;
  static constexpr unsigned atomics_per_update = Words;

  [[nodiscard]] CUPRIM_HOST_DEVICE partial identity() const { return {}; }
  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_identity(const partial& value) const {
    return (value[0] | value[Words - 1]) == 0;
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE word blank() const { return 0; }

#ifdef __CUDACC__
  using shared_slots = marked_slots<Words>;

  __device__ shared_slots make_slots(void* storage, table_shape shape) const {
    return {storage, shape};
  }

  template <class Destination>
  __device__ void flush(const shared_slots& table, replica_slots replicas, const Destination& to,
                        std::size_t bin) const {
    partial sum{};
    replicas.for_each([&](unsigned slot) {
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < Words; ++k) sum[k] = op::add{}(sum[k], table.read(slot, k));
    });
    // The slots hold no marks. Saying so drops the code that commits those.
    sum[0] &= ~word{1};
    if (!is_identity(sum)) to.commit(bin, sum);
  }
#endif

  static_assert(Words == 1 || Words == 2);
};

}  // namespace cuprim::detail
