#pragma once

namespace cuprim::detail {

/// All that the algorithms know of a chip when they plan a launch.
struct device_limits {
  unsigned multiprocessors;
  unsigned max_shared_bytes;  // for one block
  unsigned l2_bytes;
  bool has_vector_atomics = true;
};

/// Lets tests and benchmarks plan as if for another chip, and choose and watch the strategies.
struct plan_overrides {
  device_limits limits;
  unsigned forced_strategy = 0;        // a `strategy`; it is ignored where that cannot run
  unsigned* strategies_run = nullptr;  // in device memory; each strategy that runs sets its bit
};

}  // namespace cuprim::detail
