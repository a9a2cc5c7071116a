// atomic.hpp and bits.hpp under NVRTC, with only include folders as options.
#include <nvrtc.h>

#include <cuprim/cuprim.hpp>
#include <string>
#include <vector>

#include "support/test.hpp"

namespace {

/// The PTX, or NVRTC's log if it has anything to say.
std::string ptx_from_nvrtc(const std::string& file = "interop/nvrtc_kernels.cu") {
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, ("#include <" + file + ">").c_str(), "kernels.cu", 0,
                             nullptr, nullptr) == NVRTC_SUCCESS);
  const std::vector<const char*> options{"-I" SOURCE_FOLDER "/include", "-I" SOURCE_FOLDER "/tests",
                                         "-I" CUDA_HEADERS, "-I" CUDA_HEADERS "/cccl"};
  nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  const bool is_clean = size <= 1;
  if (is_clean) nvrtcGetPTXSize(program, &size);
  std::string text(size, 0);
  (is_clean ? nvrtcGetPTX : nvrtcGetProgramLog)(program, text.data());
  nvrtcDestroyProgram(&program);
  return text;
}

template <class... Arguments>
void run_from_library(cudaLibrary_t library, const char* name, Arguments... arguments) {
  cudaKernel_t kernel = nullptr;
  CUPRIM_CHECK(cudaLibraryGetKernel(&kernel, library, name));
  void* addresses[] = {static_cast<void*>(&arguments)...};
  CUPRIM_CHECK(cudaLaunchKernel(kernel, {1}, {256}, addresses, 0, nullptr));
}

}  // namespace

CPU_TEST("NVRTC compiles the atomics, the combiners and the views with no warning") {
  CHECK_CONTAINS(ptx_from_nvrtc(), "match.any.sync");
}

CPU_TEST("a header that NVRTC cannot compile names those that it can") {
  for (const std::string header :
       {"cuprim", "core", "runtime", "timing", "grouping", "algorithm/sum_exact"}) {
    const std::string log = ptx_from_nvrtc("cuprim/" + header + ".hpp");
    CHECK_CONTAINS(log, "include only cuprim/atomic.hpp and cuprim/bits.hpp");
    CHECK_CONTAINS(log, "1 catastrophic error detected");
  }
}

GPU_TEST("kernels from NVRTC work, and share views with those from nvcc") {
  const cuprim::gpu gpu;
  cudaLibrary_t library = nullptr;
  CUPRIM_CHECK(cudaLibraryLoadData(&library, ptx_from_nvrtc().c_str(), nullptr, nullptr, 0, nullptr,
                                   nullptr, 0));
  cuprim::device_buffer<std::uint64_t> words(gpu, 7, 0);
  cuprim::device_buffer<float> floats(gpu, 7, 0);
  run_from_library(library, "atomics", words.data(), floats.data());
  CHECK_SAME(words.to_host(), {0 - std::uint64_t{256}, 768, std::uint64_t{255} << 32U, 0,
                               0x400fffffffffffff, 0x3ff00000, 0x5c00});
  CHECK_SAME(floats.to_host(), {-255, 128, 256, 128, 256, 86, 85});

  cuprim::exact_sums<double> exact(gpu, 4);
  cuprim::fixed_sums<float> fixed(gpu, 4, 100);
  run_from_library(library, "sums", exact.view(), fixed.view());
  cuprim::device_buffer<double> rounded(gpu, 4);
  constexpr double rest = 0x1.0000000000001p-893;
  exact.round_to(rounded);
  CHECK_SAME(rounded.to_host(), {rest, rest, rest, -rest});
  fixed.round_to(rounded);
  CHECK_SAME(rounded.to_host(), {64, 64, 64, -64});

  cuprim::device_buffer<std::uint64_t> memory(gpu, cuprim::exact_sums_view<float>::bytes(2) / 8, 0);
  cuprim::device_buffer<float> values(gpu, 2);
  run_from_library(library, "own_sums", memory.data(), values.data());
  CHECK_SAME(values.to_host(), {0, 128});
  CUPRIM_CHECK(cudaLibraryUnload(library));
}
