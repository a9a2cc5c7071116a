// Adds two arrays with the same call on the CPU and on the GPU, and times both.
#include <cuprim/cuprim.hpp>
#include <vector>

#include "example.hpp"

constexpr std::size_t count = 30'000'000;

template <class Executor, class Array>
void add(const char* name, const Executor& executor, const Array& a, const Array& b, Array& sums) {
  const auto plus = [] CUPRIM_HOST_DEVICE(float x, float y) { return x + y; };
  const double seconds =
      cuprim::measure(executor, [&] { cuprim::transform(executor, a, b, sums, plus); }).seconds;
  std::printf("%s: %8.3f ms, %6.0f GB/s\n", name, 1e3 * seconds,
              3e-9 * count * sizeof(float) / seconds);
}

void add_everywhere() {
  std::vector<float> a(count);
  std::vector<float> b(count);
  std::vector<float> expected(count);
  for (std::size_t i = 0; i < count; ++i) {
    a[i] = static_cast<float>(i % 1000);
    b[i] = static_cast<float>(i % 777) / 8;
    expected[i] = a[i] + b[i];
  }

  std::vector<float> sums(count);
  add("cpu", cuprim::cpu{}, a, b, sums);
  example::expect(sums == expected, "a + b on the CPU");

  if (cuprim::gpu_count() == 0) {
    std::puts("No GPU found: only the CPU was timed.");
    return;
  }
  const cuprim::gpu gpu;
  using buffer = cuprim::device_buffer<float>;
  buffer device_sums(gpu, count);
  add("gpu", gpu, buffer(gpu, a), buffer(gpu, b), device_sums);
  example::expect(device_sums.to_host() == expected, "a + b on the GPU");
}

int main() { return example::run(add_everywhere); }
