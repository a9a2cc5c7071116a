// A table in shared memory that has slots for some of a destination's bins; see shape.hpp.
#pragma once

#include <cuprim/atomic/detail/destination.hpp>
#include <cuprim/atomic/detail/table/shape.hpp>
#include <cuprim/atomic/detail/table/shared_slots.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

template <class Destination>
class keyed_table {
 public:
  using destination_type = Destination;
  using slots_type = typename Destination::accumulator_type::shared_slots;

  /// `storage` is `shape.bytes()` of shared memory, aligned to 16. Call `open` first.
  __device__ keyed_table(void* storage, table_shape shape, const Destination& to, block_team team)
      : to_(to),
        shape_(shape),
        team_(team),
        storage_(detail::in_register(storage)),
        slots_(to.accumulator.make_slots(storage_, shape)),
        tags_(reinterpret_cast<unsigned*>(storage_ + shape.tags_offset)),
        replica_(team.rank % shape.replicas) {}

  /// Starts an empty table whose key 0 is `first_bin`. The whole block calls it.
  __device__ void open(std::size_t first_bin) {
    first_bin_ = first_bin;
    slots_.clear(team_);
    team_.fill(tags_, shape_.tagged_slots, no_key);
    __syncthreads();
  }

  /// The slot that takes this thread's updates of `key`, or `no_key` if the table has none.
  __device__ unsigned find(unsigned key) {
    if (key < shape_.direct_keys) return key * shape_.replicas + replica_;
    if (key == no_key) return no_key;
    const unsigned tagged = tagged_slot(key);
    return claim(tags_ + tagged, key) ? shape_.direct_keys + tagged : no_key;
  }

  /// Whether `key` has a slot already.
  [[nodiscard]] __device__ bool has_slot(unsigned key) const {
    return key < shape_.direct_keys || detail::peek(tags_ + tagged_slot(key)) == key;
  }

  /// Commits every slot to the output. The whole block calls it, and meets at a barrier before it
  /// opens the table again.
  __device__ void flush() {
    __syncthreads();
    slots_.settle(team_);
    for (unsigned i = team_.rank; i < shape_.direct_keys + shape_.tagged_slots; i += team_.size) {
      // Replicas and tags never occur together.
      const unsigned key = i < shape_.direct_keys ? i : tags_[i - shape_.direct_keys];
      if (key != no_key) {
        to_.accumulator.flush(slots_, {i * shape_.replicas, shape_.replicas}, to_,
                              first_bin_ + key);
      }
    }
  }

  [[nodiscard]] __device__ const Destination& to() const { return to_; }
  [[nodiscard]] __device__ const table_shape& shape() const { return shape_; }
  [[nodiscard]] __device__ std::size_t first_bin() const { return first_bin_; }
  __device__ slots_type& cells() { return slots_; }

 private:
  [[nodiscard]] __device__ unsigned tagged_slot(unsigned key) const {
    return detail::tagged_slot(key, shape_.slot_step, shape_.tagged_slots);
  }

  Destination to_;
  table_shape shape_;
  block_team team_;
  char* storage_;
  slots_type slots_;
  unsigned* tags_;
  unsigned replica_;
  std::size_t first_bin_ = 0;
};

}  // namespace cuprim::detail
#endif
