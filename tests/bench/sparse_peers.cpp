#include "sparse_peers.hpp"

#include <algorithm>
#include <cstdint>
#include <cuprim/runtime/buffer.hpp>
#include <limits>
#include <memory>
#include <stdexcept>

#include "report.hpp"

#ifdef HAS_CUSPARSE
#include <cusparse.h>

namespace bench {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

/// Owns what `create(&handle, arguments...)` makes.
template <class Handle, class Destroy, class... Parameters, class... Arguments>
auto owned(cusparseStatus_t (*create)(Handle**, Parameters...), Destroy destroy,
           Arguments... arguments) {
  Handle* handle = nullptr;
  check(create(&handle, arguments...));
  return std::shared_ptr<Handle>(handle, destroy);
}

/// `call(function, last argument)` passes one of cuSPARSE's functions all the other arguments.
template <class Call, class Size, class Prepare, class Multiply>
double product_seconds(const cuprim::gpu& gpu, Call call, Size size, Prepare prepare,
                       Multiply multiply) {
  std::size_t bytes = 0;
  check(call(size, &bytes));
  cuprim::device_buffer<char> buffer(gpu, bytes + 1);
  check(call(prepare, buffer.data()));
  return seconds(gpu, [&] { check(call(multiply, buffer.data())); });
}

}  // namespace

double cusparse_seconds(const cuprim::gpu& gpu, const sparse_matrix& matrix, const float* x,
                        float* out, std::size_t width) {
  const auto nodes = static_cast<std::int64_t>(matrix.offsets.size() - 1);
  const auto columns = static_cast<std::int64_t>(width);
  const auto library = owned(cusparseCreate, cusparseDestroy);
  check(cusparseSetStream(library.get(), gpu.stream()));
  const auto describe = [&] {
    return owned(cusparseCreateConstCsr, cusparseDestroySpMat, nodes, nodes,
                 static_cast<std::int64_t>(matrix.columns.size()), matrix.offsets.data(),
                 matrix.columns.data(), matrix.weights.data(), CUSPARSE_INDEX_32I,
                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  };
  const float one = 1;
  constexpr cusparseOperation_t as_is = CUSPARSE_OPERATION_NON_TRANSPOSE;
  double best = std::numeric_limits<double>::infinity();
  if (width == 1) {
    const auto in = owned(cusparseCreateConstDnVec, cusparseDestroyDnVec, nodes, x, CUDA_R_32F);
    const auto to = owned(cusparseCreateDnVec, cusparseDestroyDnVec, nodes, out, CUDA_R_32F);
    for (const auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
      const auto call = [&, a = describe()](auto function, auto last) {
        return function(library.get(), as_is, &one, a.get(), in.get(), &one, to.get(), CUDA_R_32F,
                        algorithm, last);
      };
      best = std::min(best, product_seconds(gpu, call, cusparseSpMV_bufferSize,
                                            cusparseSpMV_preprocess, cusparseSpMV));
    }
    return best;
  }
  const auto in = owned(cusparseCreateConstDnMat, cusparseDestroyDnMat, nodes, columns, columns, x,
                        CUDA_R_32F, CUSPARSE_ORDER_ROW);
  const auto to = owned(cusparseCreateDnMat, cusparseDestroyDnMat, nodes, columns, columns, out,
                        CUDA_R_32F, CUSPARSE_ORDER_ROW);
  for (const auto algorithm :
       {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}) {
    const auto call = [&, a = describe()](auto function, auto last) {
      return function(library.get(), as_is, as_is, &one, a.get(), in.get(), &one, to.get(),
                      CUDA_R_32F, algorithm, last);
    };
    best = std::min(best, product_seconds(gpu, call, cusparseSpMM_bufferSize,
                                          cusparseSpMM_preprocess, cusparseSpMM));
  }
  return best;
}

}  // namespace bench
#else
double bench::cusparse_seconds(const cuprim::gpu& /*gpu*/, const sparse_matrix& /*matrix*/,
                               const float* /*x*/, float* /*out*/, std::size_t /*width*/) {
  return std::numeric_limits<double>::infinity();
}
#endif
