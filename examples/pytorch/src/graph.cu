// The operators on edges that are sorted by their targets.
#include "call.cuh"

namespace {

template <class T>
using weight_for = std::conditional_t<std::is_same_v<T, double>, double, float>;

}  // namespace

/// Takes offsets, the edges' sources and weights, features, and the sums to add them to.
extern "C" cuprim_status cuprim_torch_propagate(const place* where, const matrix* tensors) {
  return run_at<__half, __nv_bfloat16, float, double>(
      *where, tensors[3], [&](const auto& executor, auto zero) {
        using T = decltype(zero);
        const auto messages = cuprim::gathered(tensors[1].indices(), tensors[3].rows<const T>());
        cuprim::scatter_add_exact(
            executor, cuprim::segments(tensors[0].indices()),
            cuprim::weighted(tensors[2].rows<const weight_for<T>>(), messages),
            tensors[4].rows<T>());
      });
}

/// Takes two pairs of indices and a table, and the dot products of their rows' heads.
extern "C" cuprim_status cuprim_torch_row_dots(const place* where, const matrix* tensors) {
  return run_at<__half, __nv_bfloat16, float, double>(
      *where, tensors[1], [&](const auto& executor, auto zero) {
        using T = decltype(zero);
        cuprim::row_dots(executor,
                         cuprim::gathered(tensors[0].indices(), tensors[1].rows<const T>()),
                         cuprim::gathered(tensors[2].indices(), tensors[3].rows<const T>()),
                         tensors[4].rows<weight_for<T>>());
      });
}
