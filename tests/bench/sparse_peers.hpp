#pragma once

#include <cstddef>
#include <cuprim/core/span.hpp>
#include <cuprim/runtime/gpu.hpp>

namespace bench {

struct sparse_matrix {
  cuprim::device_span<const int> offsets;
  cuprim::device_span<const int> columns;
  cuprim::device_span<const float> weights;
};

/// The time of `out += matrix * x` by the fastest of cuSPARSE's algorithms for a square CSR matrix
/// and rows of `width`. Its buffer and its preprocessing are outside the timing. Infinite if the
/// toolkit has no cuSPARSE.
double cusparse_seconds(const cuprim::gpu& gpu, const sparse_matrix& matrix, const float* x,
                        float* out, std::size_t width);

}  // namespace bench
