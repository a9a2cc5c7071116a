// A strategy is how updates reach their bins on the GPU. The host chooses a kernel from the sizes
// of a job. Only the GPU sees the indices, so each block then chooses among that kernel's
// strategies for its own share of them. docs/internals.md says when each is chosen.
#pragma once

namespace cuprim::detail {

enum class strategy : unsigned {
  automatic,       // not a strategy: none has been forced
  direct,          // one atomic in global memory for each update, from neighbouring lanes
  small_table,     // a short input, through a small table in shared memory
  counters,        // counts, in an array of plain counters in shared memory
  table,           // a table of nearly all the shared memory, which is flushed at the end
  periodic_flush,  // the same, flushed now and then as the indices move on
  passes,          // the same, with a pass over the input for each part of the bins
  buckets,         // updates are sorted by bin into buckets, each with a table of its own
  sort,            // wide rows are listed by bin, which makes them segments
  owners,          // exact sums, in the limbs of the block that owns their bins
};

}  // namespace cuprim::detail
