// cuprim's first call runs in a context that then ends, taking its pinned pages and streams with
// it, as after `cudaDeviceReset`. Later calls, and the program's exit, must not touch them.
#include <cuda.h>

#include <cuprim/cuprim.hpp>
#include <optional>

#include "../../examples/example.hpp"

namespace {

template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* address = nullptr;
  CUPRIM_CHECK(cudaGetDriverEntryPointByVersion(name, &address, 11000, cudaEnableDefault));
  example::expect(
      reinterpret_cast<CUresult (*)(Arguments...)>(address)(arguments...) == CUDA_SUCCESS, name);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  call_driver("cuCtxGetCurrent", &context);
  return context;
}

template <class Executor, class Keys, class Counts>
void count_with_one_invalid(const Executor& executor, const Keys& keys, Counts& counts) try {
  cuprim::bincount(executor, keys, counts);
  executor.sync();
  example::expect(false, "an index_error");
} catch (const cuprim::index_error& error) {
  example::expect(error.position() == keys.size() - 1, "the last index to be named");
}

}  // namespace

int main() {
  return example::run_on_gpu([] {
    std::vector<int> keys(1 << 21);
    keys.back() = 1;
    std::optional<cuprim::gpu> survivor;
    for (int round = 0; round < 3; ++round) {
      CUcontext own = nullptr;
      call_driver("cuCtxCreate", &own, 0U, CUdevice{0});
      if (!survivor) survivor.emplace();
      {
        cuprim::device_buffer<int> counts(*survivor, 1, 0);
        count_with_one_invalid(*survivor, cuprim::device_buffer<int>(*survivor, keys), counts);
        std::vector<int> host = counts.to_host();
        count_with_one_invalid(cuprim::staged{}, keys, host);
        example::expect(host[0] == (1 << 22) - 2, "both calls to count");
      }
      survivor->sync();
      {
        const cuprim::detail::context_scope other(cuprim::detail::primary_context(0));
        example::expect(current_context() != own, "the primary context inside the scope");
      }
      example::expect(current_context() == own, "the user's context to stay current");
      call_driver("cuCtxDestroy", own);
    }
  });
}
