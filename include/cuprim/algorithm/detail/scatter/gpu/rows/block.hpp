// One block of the row kernel. Each warp takes a tile of rows at a time. It reads their indices and
// looks them up in the table once, and then takes every field through those entries.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/sizes.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/reading.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/field.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/sketch.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

template <int Fields>
struct row_kernel_plan {
  row_block_plan block;
  array<field_plan, Fields> fields;
};

/// The whole block calls every member.
template <class Job, class Plan>
class row_block {
  using index = typename Job::indices_type::value_type;

 public:
  __device__ row_block(void* storage, const Job& job, const Plan& plan)
      : storage_(detail::in_register(storage)),
        job_(job),
        plan_(plan.block),
        field_plans_(plan.fields.items),
        strip_(blockIdx.x % plan_.strips),
        first_(share().begin),
        rows_(static_cast<unsigned>(share().size())) {}

  __device__ void run() {
    const block_team team{threadIdx.x, blockDim.x};
    if (plan_.slot_step != 0) team.fill(tags(), plan_.table_rows, no_key);
    const strategy chosen = plan_.settled == strategy::automatic ? choose() : plan_.settled;
    detail::note_strategy(plan_, chosen);
    const bool uses_table = chosen == strategy::table;
    const unsigned bucketed = chosen == strategy::buckets ? size_buckets() : 0;
    if (uses_table) {
      for_each_field([&](auto field) { field.clear(team); });
      __syncthreads();
    }

    // The shuffle tells the compiler that the lanes agree, so it keeps the tile in uniform
    // registers.
    const unsigned warp = __shfl_sync(full_warp, threadIdx.x / warp_lanes, 0);
    for (unsigned row = bucketed + warp * plan_.tile_rows; row < rows_;
         row += blockDim.x / warp_lanes * plan_.tile_rows) {
      const row_tile tile = look_up(row, warp, uses_table);
      for_each_field([&](auto field) { field.update(tile); });
      __syncwarp();
    }

    if (uses_table) {
      __syncthreads();
      for_each_field([&](auto field) { field.flush(team); });
    }
  }

  /// After `run`.
  __device__ void report_invalid() const {
    detail::report_invalid_among(job_.reporter, job_.indices, share(), job_.bins,
                                 !detail::is_below(highest_, detail::reachable<index>(job_.bins)));
  }

 private:
  /// The bits that are set in any, and in all, of the keys that a lane has read.
  struct key_bits {
    unsigned in_any;
    unsigned in_all;
  };

  template <class Visit>
  __device__ void for_each_field(const Visit& visit) const {
    job_.fields.for_each([&](const auto& field, int position) {
      using part = field_in_block<std::decay_t<decltype(field)>, Job::field_count == 1>;
      visit(part(field, field_plans_[position], plan_, storage_, strip_));
    });
  }

  [[nodiscard]] __device__ slice share() const {
    return plan_.rows.share_of(blockIdx.x / plan_.strips);
  }
  [[nodiscard]] __device__ unsigned* tags() const {
    return reinterpret_cast<unsigned*>(storage_ + plan_.tags_offset);
  }
  [[nodiscard]] __device__ index index_of(unsigned row) const {
    return detail::element(job_.indices, first_ + row);
  }
  [[nodiscard]] __device__ unsigned key_of(index bin) const {
    return detail::key_in(bin, plan_.window.begin, static_cast<unsigned>(plan_.window.size()));
  }
  [[nodiscard]] __device__ unsigned table_row_of(unsigned key) const {
    return detail::tagged_slot(key, plan_.slot_step, plan_.table_rows);
  }

  /// Fills a warp's entries for the tile that starts at `first`.
  __device__ row_tile look_up(unsigned first, unsigned warp, bool uses_table) {
    const unsigned rows = lesser(rows_ - first, plan_.tile_rows);
    unsigned* const entries = reinterpret_cast<unsigned*>(detail::in_register(
        storage_ + plan_.tiles_offset + warp * (plan_.tile_rows + 1) * sizeof(unsigned)));
    const key_bits bits = read_keys<2>(first, rows, entries);
    const unsigned lane = lane_id();
    if (lane == 0) entries[rows] = no_key;
    __syncwarp();
    const bool repeats = entries[lesser(lane, rows)] == entries[lesser(lane + 1, rows)];
    const unsigned repeated = count_bits(__ballot_sync(full_warp, repeats && lane < rows));
    const bool has_runs = 16 * repeated >= 9 * lesser(rows, warp_lanes);
    const bool has_one_key =
        has_runs && __all_sync(full_warp, bits.in_any == bits.in_all && bits.in_all == entries[0]);

    bool is_in_table = uses_table && bits.in_any != no_key;
    if (uses_table && plan_.slot_step != 0) {
      __syncwarp();
      CUPRIM_DETAIL_NO_UNROLL
      for (unsigned row = lane; row < rows; row += warp_lanes) {
        const unsigned key = entries[row];
        if (key == no_key) continue;
        const unsigned table_row = table_row_of(key);
        const bool is_owner = detail::claim(tags() + table_row, key);
        entries[row] = is_owner ? table_row : row_tile::missed + key;
        is_in_table = is_in_table && is_owner;
      }
      __syncwarp();
    }
    return {first_ + first,
            rows,
            warp,
            entries,
            has_runs,
            uses_table,
            __all_sync(full_warp, is_in_table) != 0,
            has_one_key};
  }

  /// Each lane reads `Count` indices at once, or twice that and so on if the tile is longer.
  template <int Count>
  __device__ key_bits read_keys(unsigned first, unsigned rows, unsigned* entries) {
    if constexpr (Count * warp_lanes < tuning::max_tile_rows) {
      if (rows > Count * warp_lanes) return read_keys<2 * Count>(first, rows, entries);
    }
    const column_reader<typename Job::indices_type> reader(job_.indices, first_ + first, 0);
    const unsigned lane = lane_id();
    array<index, Count> bins;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i)
      bins[i] = reader(lesser(lane + as_unsigned(i) * warp_lanes, rows - 1));
    key_bits bits{0, no_key};
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      const unsigned key = key_of(bins[i]);
      bits = {bits.in_any | key, bits.in_all & key};
      highest_ = detail::greater(highest_, static_cast<index_word<index>>(bins[i]));
      if (lane + as_unsigned(i) * warp_lanes < rows)
        entries[lane + as_unsigned(i) * warp_lanes] = key;
    }
    return bits;
  }

  /// The table pays if a sample of the share has a hot key, or many that come again. The sample's
  /// keys keep their rows of it, which rare keys would otherwise get to first.
  [[nodiscard]] __device__ strategy choose() const {
    constexpr int count = 4;
    const unsigned interval = ceil_div(rows_, count * blockDim.x);
    const auto sampled = [&](int i, unsigned further) {
      const unsigned number = count * threadIdx.x + as_unsigned(i);
      const unsigned row =
          number * interval + hash_below(number * number, interval, blockIdx.x) + further;
      const unsigned key = key_of(index_of(lesser(row, rows_ - 1)));
      return row < rows_ ? key : no_key;
    };
    array<unsigned, count> keys;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) keys[i] = sampled(i, 0);
    const bool is_hot = detail::has_hot_key(keys, reinterpret_cast<unsigned*>(storage_));
    CUPRIM_DETAIL_UNROLL
    for (int i = 1; i < count; ++i) {
      if (keys[i] != no_key) detail::claim(tags() + table_row_of(keys[i]), keys[i]);
    }
    const int tried = __syncthreads_count(keys[0] != no_key);
    const int found =
        __syncthreads_count(keys[0] != no_key && tags()[table_row_of(keys[0])] == keys[0]);
    if (is_hot || 4 * found > tried) return strategy::table;
    if (plan_.buckets.offsets == nullptr) return strategy::direct;

    const unsigned later = sampled(0, tuning::local_lag);
    const unsigned scattered = count_in_block(keys[0] != no_key && later != no_key &&
                                              __usad(keys[0], later, 0) > tuning::local_distance);
    return scattered >= blockDim.x / 2 ? strategy::buckets : strategy::direct;
  }

  /// Counts the elements of this block's rows by bucket, and leaves them to the kernels that fill
  /// and drain those. They take whole packs, so this returns how many rows it has left to them.
  __device__ unsigned size_buckets() {
    const row_bucket_option& option = plan_.buckets;
    const auto rows = static_cast<unsigned>(plan_.rows.packed_rows(blockIdx.x).size());
    bucket_sizes sizes(storage_, option.shift);
    const auto fetch = [&](unsigned row) { return index_of(lesser(row, rows_ - 1)); };
    detail::read_ahead(threadIdx.x, blockDim.x, rows, fetch, [&](index bin, unsigned /*row*/) {
      highest_ = detail::greater(highest_, static_cast<index_word<index>>(bin));
      const unsigned key = key_of(bin);
      for (unsigned j = 0; key != no_key && j < option.width; ++j)
        sizes.count(key * option.pitch + j);
    });
    sizes.publish(*option.offsets);
    return rows;
  }

  char* storage_;
  const Job& job_;
  const row_block_plan& plan_;
  const field_plan* field_plans_;
  unsigned strip_;
  std::size_t first_;
  unsigned rows_;
  index_word<index> highest_ = 0;  // of the indices that this thread has read
};

}  // namespace cuprim::detail
#endif
