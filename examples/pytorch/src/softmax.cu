#include "call.cuh"

/// Takes indices, values, their softmaxes, and a matrix that has a row for each bin.
extern "C" cuprim_status cuprim_torch_softmax(const place* where, const matrix* tensors) {
  return run_at<float, double>(*where, tensors[1], [&](const auto& executor, auto zero) {
    using T = decltype(zero);
    cuprim::scatter_softmax(executor, tensors[0].indices(), tensors[3].count,
                            tensors[1].rows<const T>(), tensors[2].rows<T>());
  });
}

/// Takes indices, values, and the logsumexp of each bin.
extern "C" cuprim_status cuprim_torch_logsumexp(const place* where, const matrix* tensors) {
  return run_at<float, double>(*where, tensors[1], [&](const auto& executor, auto zero) {
    using T = decltype(zero);
    cuprim::aggregate(executor, tensors[0].indices(),
                      cuprim::agg::logsumexp(tensors[1].rows<const T>(), tensors[2].rows<T>()));
  });
}
