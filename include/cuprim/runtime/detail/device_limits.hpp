#pragma once

namespace cuprim::detail {

/// All that the algorithms know of a chip when they plan a launch.
struct device_limits {
  unsigned multiprocessors;
  unsigned max_shared_bytes;  // for one block
  unsigned l2_bytes;
};

}  // namespace cuprim::detail
