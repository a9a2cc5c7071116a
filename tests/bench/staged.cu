// Host arrays through the GPU, against the usual copies and against staying on the host.
#include <algorithm>
#include <vector>

#include "problem.cuh"

namespace bench {
namespace {

struct twice {
  CUPRIM_HOST_DEVICE float operator()(float x) const { return 2 * x; }
};

/// About a hundred operations for each element.
struct wavy {
  CUPRIM_HOST_DEVICE float operator()(float x) const { return sinf(x) * expf(cosf(x)); }
};

/// cudaMemcpy, a kernel, cudaMemcpy. With `allocates`, cudaMalloc and cudaFree are timed too.
template <class Function>
double plain_seconds(const float* in, float* out, std::size_t count, bool allocates) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<float> kept(gpu, allocates ? 0 : count);
  const auto through = [&](float* items) {
    CUPRIM_CHECK(cudaMemcpy(items, in, count * sizeof(float), cudaMemcpyHostToDevice));
    const cuprim::device_span all{items, count};
    cuprim::transform(gpu, all, all, Function{});
    CUPRIM_CHECK(cudaMemcpy(out, items, count * sizeof(float), cudaMemcpyDeviceToHost));
  };
  return seconds(cuprim::cpu{}, [&] {
    if (!allocates) return through(kept.data());
    float* items = nullptr;
    CUPRIM_CHECK(cudaMalloc(&items, count * sizeof(float)));
    through(items);
    CUPRIM_CHECK(cudaFree(items));
  });
}

template <class Function, class Array>
void time_transform(report& results, const std::string& name, Array in, Array out) {
  cuprim::generate(cuprim::cpu{}, in, [](std::size_t i) { return random_unit(i, 1); });
  const auto on = [&](const auto& executor) {
    return seconds(cuprim::cpu{}, [&] { cuprim::transform(executor, in, out, Function{}); });
  };
  const double time = on(cuprim::staged{});
  const auto agree = [](float x, float y) { return std::fabs(Function{}(x)-y) < 1e-5F; };
  require(std::equal(in.begin(), in.end(), out.begin(), agree), name);
  results.add({name,
               time,
               {{"cudaMemcpy",
                 plain_seconds<Function>(in.data(), out.data(), in.size(), in.size() <= 1024)},
                {"cpu", on(cuprim::cpu{})}}});
}

void time_scatter(report& results, const cell& shape) {
  const cuprim::cpu cpu;
  std::vector<int> indices(shape.elements);
  std::vector<float> values(shape.elements);
  cuprim::generate(cpu, indices, shape);
  cuprim::generate(cpu, values, normal_values{});
  std::vector<float> sums(shape.bins);
  std::vector<float> expected(shape.bins);
  const auto exact = [&](const auto& executor, auto& out) {
    cuprim::scatter_add_exact(executor, indices, values, out);
  };
  exact(cuprim::staged{}, sums);
  exact(cpu, expected);
  require(sums == expected, shape.name());
  results.add({"exact, " + shape.name(),
               seconds(cpu, [&] { exact(cuprim::staged{}, sums); }),
               {{"cpu", seconds(cpu, [&] { exact(cpu, sums); })}}});
}

void staged(report& results) {
  using pageable = std::vector<float>;
  using pinned = cuprim::pinned_buffer<float>;
  const cuprim::gpu gpu;
  constexpr std::size_t large = std::size_t{1} << 26U;
  time_transform<twice>(results, "4 KiB", pageable(1024), pageable(1024));
  time_transform<twice>(results, "1 MiB", pageable(large / 256), pageable(large / 256));
  time_transform<twice>(results, "16 MiB", pageable(large / 16), pageable(large / 16));
  time_transform<twice>(results, "256 MiB", pageable(large), pageable(large));
  time_transform<twice>(results, "256 MiB, pinned", pinned(gpu, large), pinned(gpu, large));
  time_transform<wavy>(results, "256 MiB, sin and exp", pageable(large), pageable(large));
  for (const std::size_t bins : {4096, 1 << 20}) time_scatter(results, {pattern::uniform, bins});
  results.at_least("speed-up at 256 MiB", results.speedup("256 MiB", "cudaMemcpy"), 4);
  results.at_least("speed-up at 4 KiB", results.speedup("4 KiB", "cudaMemcpy"), 1);
}

const registration staged_suites{{"staged", true, staged}};

}  // namespace
}  // namespace bench
