// What the row kernel asks of its planner, and what it gets back. Both are plain data.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/element_plan.hpp>

namespace cuprim::detail {

/// One for each aggregate of a call.
inline constexpr int max_fields = 16;

/// A key must fit 31 bits, and not set them all.
inline constexpr std::size_t max_row_window = (std::size_t{1} << 31U) - 1;

/// How many values a lane has in flight.
constexpr unsigned row_batch(std::size_t bytes_each) { return bytes_each <= 8 ? 8 : 4; }

struct field_request {
  std::size_t width;
  slot_sizes slot;
  unsigned batch;
};

struct row_request {
  std::size_t count;
  slice window;
  unsigned threads;
  int field_count;
  field_request fields[max_fields];

  [[nodiscard]] const field_request* begin() const { return fields; }
  [[nodiscard]] const field_request* end() const { return fields + field_count; }
};

/// How a warp reads one field, and where that field's slots are.
struct field_plan {
  unsigned lanes;          // that share a row, each on a column of its own
  unsigned lane_divisor;   // 2^16 / lanes, rounded up
  unsigned rows_per_step;  // that a warp takes side by side
  unsigned columns;        // of a row of the table
  unsigned replicas;       // of each row of the table; a power of two
  unsigned spill_slots;
  unsigned offset;  // of the slots in shared memory, in bytes
};

/// Buckets hold elements, so these count in those, even if the kernel takes its rows in vectors.
struct row_bucket_option {
  bucket_offsets* offsets;  // null if there are no buckets
  unsigned shift;
  unsigned width;
  unsigned pitch;
};

/// What each block of the row kernel is told. A block takes a share of the rows, and a strip of
/// their columns.
struct row_block_plan {
  slice window;
  partition rows;
  unsigned strips;
  unsigned strip_columns;
  unsigned tile_rows;    // that a warp takes at a time
  unsigned table_rows;   // none if there is no table
  unsigned slot_step;    // as in `table_shape`; 0 if every bin has a row of the table
  unsigned tags_offset;  // in bytes: the slots come first, then their tags, then the warps' tiles
  unsigned tiles_offset;
  /// The strategy of every block, or `automatic` if each must choose from a sample.
  strategy settled;
  row_bucket_option buckets;
  unsigned* strategies_run;
};

struct row_plan {
  launch_shape launch;
  row_block_plan block;
  field_plan fields[max_fields];
};

}  // namespace cuprim::detail
