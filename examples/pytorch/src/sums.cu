#include "call.cuh"

namespace {

cuprim_status add(const place& where, const matrix* tensors, bool from_zero) {
  const matrix& values = tensors[1];
  const matrix& sums = tensors[2];
  return run_at<__half, __nv_bfloat16, float, double, std::int64_t>(
      where, values, [&](const auto& executor, auto zero) {
        using T = decltype(zero);
        const auto indices = tensors[0].indices();
        if (from_zero) cuprim::fill(executor, sums.all<T>(), zero);
        if constexpr (std::is_integral_v<T>) {
          cuprim::scatter_add(executor, indices, values.rows<const T>(), sums.rows<T>());
        } else {
          cuprim::scatter_add_exact(executor, indices, values.rows<const T>(), sums.rows<T>());
        }
      });
}

}  // namespace

/// Takes indices, values, and the sums to add them to.
extern "C" cuprim_status cuprim_torch_add(const place* where, const matrix* tensors) {
  return add(*where, tensors, false);
}

/// The same for sums that are uninitialised. It clears them sooner than PyTorch would.
extern "C" cuprim_status cuprim_torch_sum(const place* where, const matrix* tensors) {
  return add(*where, tensors, true);
}
