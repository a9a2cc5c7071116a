// Stream compaction: the threads that keep their element take slots from one counter, with one
// atomic for each warp.
#include <algorithm>
#include <cuprim/cuprim.hpp>
#include <iterator>
#include <numeric>
#include <vector>

#include "example.hpp"

CUPRIM_HOST_DEVICE bool is_wanted(int x) { return x % 3 == 0 || x % 7 == 0; }

__global__ void compact(cuprim::device_span<const int> in, int* out, std::size_t* kept) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < in.size() && is_wanted(in[i])) {
    out[cuprim::warp_atomic(kept, 1, cuprim::op::add{})] = in[i];
  }
}

int main() {
  return example::run_on_gpu([] {
    std::vector<int> numbers(1'000'003);
    std::iota(numbers.begin(), numbers.end(), 0);

    const cuprim::gpu gpu;
    const cuprim::device_buffer<int> in(gpu, numbers);
    cuprim::device_buffer<int> out(gpu, in.size());
    cuprim::device_buffer<std::size_t> kept(gpu, 1, 0);
    cuprim::launch(gpu, {(in.size() + 255) / 256, 256}, compact, in, out.data(), kept.data());

    std::vector<int> result(kept.to_host()[0]);
    cuprim::copy(gpu, out.subspan(0, result.size()), result);
    std::printf("Kept %zu of %zu numbers.\n", result.size(), numbers.size());

    std::vector<int> expected;
    std::copy_if(numbers.begin(), numbers.end(), std::back_inserter(expected), is_wanted);
    std::sort(result.begin(), result.end());  // warps arrive in any order
    example::expect(result == expected, "each wanted number once");
  });
}
