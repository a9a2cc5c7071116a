// The operators that find items, and do no arithmetic.
#include "call.cuh"

namespace {

struct own_position {
  CUPRIM_HOST_DEVICE std::size_t operator()(std::size_t i) const { return i; }
};

}  // namespace

/// Takes indices, a table, and the rows of it that they name.
extern "C" cuprim_status cuprim_torch_gather(const place* where, const matrix* tensors) {
  return run_at<__half, __nv_bfloat16, float, double, std::int64_t>(
      *where, tensors[1], [&](const auto& executor, auto zero) {
        using T = decltype(zero);
        cuprim::gather(executor, tensors[0].indices(), tensors[1].rows<const T>(),
                       tensors[2].rows<T>());
      });
}

/// Takes indices, values, and the position of the greatest in each bin.
extern "C" cuprim_status cuprim_torch_argmax(const place* where, const matrix* tensors) {
  return run_at<float, double, std::int64_t>(
      *where, tensors[1], [&](const auto& executor, auto zero) {
        cuprim::scatter_argmax(executor, tensors[0].indices(),
                               tensors[1].rows<const decltype(zero)>(),
                               tensors[2].rows<std::int64_t>());
      });
}

/// Takes offsets, and the number of each item's segment.
extern "C" cuprim_status cuprim_torch_segment_numbers(const place* where, const matrix* tensors) {
  return run_at(*where, [&](const auto& executor) {
    cuprim::gather(executor, cuprim::segments(tensors[0].indices()),
                   cuprim::computed<std::int64_t>(tensors[0].count - 1, own_position{}),
                   tensors[1].all<std::int64_t>());
  });
}
