#include "call.cuh"

/// Takes indices, values, and the sums to add them to.
extern "C" cuprim_status cuprim_torch_add(const place* where, const matrix* tensors) {
  const matrix& values = tensors[1];
  return run_at<__half, __nv_bfloat16, float, double, std::int64_t>(
      *where, values, [&](const auto& executor, auto zero) {
        using T = decltype(zero);
        const auto indices = tensors[0].indices();
        if constexpr (std::is_integral_v<T>) {
          cuprim::scatter_add(executor, indices, values.rows<const T>(), tensors[2].rows<T>());
        } else {
          cuprim::scatter_add_exact(executor, indices, values.rows<const T>(),
                                    tensors[2].rows<T>());
        }
      });
}
