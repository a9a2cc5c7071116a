// torch.ops.cuprim.index_add_(self, index, source): as self.index_add_(0, index, source), but
// exact, and so the same on every run. It works on PyTorch's current stream, with PyTorch's
// allocator.
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include <cstddef>
#include <cstdint>
#include <cuprim/cuprim.hpp>

namespace {

struct torch_resource {
  static void* allocate(std::size_t bytes, cudaStream_t stream) {
    return c10::cuda::CUDACachingAllocator::raw_alloc_with_stream(bytes, stream);
  }
  static void deallocate(void* memory, std::size_t /*bytes*/, cudaStream_t /*stream*/) {
    c10::cuda::CUDACachingAllocator::raw_delete(memory);
  }
};

template <class T>
cuprim::device_span<T> span_of(const at::Tensor& tensor) {
  return {static_cast<T*>(tensor.data_ptr()), tensor.numel()};
}

template <class T>
void add_as(const at::Tensor& self, const at::Tensor& index, const at::Tensor& source) {
  torch_resource resource;
  const cuprim::gpu gpu{c10::cuda::getCurrentCUDAStream(), resource};
  const auto keys = span_of<const std::int64_t>(index);
  const auto values = span_of<const T>(source);
  const std::size_t width = values.size() / keys.size();
  if (width == 1) {
    cuprim::scatter_add_exact(gpu, keys, values, span_of<T>(self));
  } else {
    cuprim::scatter_add_exact(gpu, keys, cuprim::rows(values, width),
                              cuprim::rows(span_of<T>(self), width));
  }
  try {
    gpu.sync();  // to report an invalid index; with skip_invalid, nothing need wait
  } catch (const cuprim::index_error& error) {
    TORCH_CHECK_INDEX(false, error.what());
  }
}

void index_add(const at::Tensor& self, const at::Tensor& index, const at::Tensor& source) {
  TORCH_CHECK(index.device() == self.device() && source.device() == self.device(),
              "the tensors must be on one GPU");
  TORCH_CHECK(index.scalar_type() == at::kLong && index.dim() == 1,
              "index must be a vector of int64");
  TORCH_CHECK(source.scalar_type() == self.scalar_type(), "self and source must have one type");
  TORCH_CHECK(self.dim() > 0 && source.dim() > 0 && source.size(0) == index.size(0) &&
                  source.sizes().slice(1) == self.sizes().slice(1),
              "source must have a row like self's for each index");
  TORCH_CHECK(self.is_contiguous(), "self must be contiguous");
  if (source.numel() == 0) return;

  const c10::cuda::CUDAGuard current(self.device());
  const auto type = self.scalar_type();
  const auto add = type == at::kFloat      ? add_as<float>
                   : type == at::kDouble   ? add_as<double>
                   : type == at::kHalf     ? add_as<__half>
                   : type == at::kBFloat16 ? add_as<__nv_bfloat16>
                                           : nullptr;
  TORCH_CHECK(add != nullptr, "self must be of a floating type, not ", type);
  self.unsafeGetTensorImpl()->bump_version();  // or autograd would trust the values that it saved
  add(self, index.contiguous(), source.contiguous());
}

}  // namespace

TORCH_LIBRARY(cuprim, library) {
  library.def("index_add_(Tensor(a!) self, Tensor index, Tensor source) -> ()");
}

TORCH_LIBRARY_IMPL(cuprim, CUDA, library) { library.impl("index_add_", &index_add); }
