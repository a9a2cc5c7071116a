// Sums the same floats ten times with scatter_add and ten times with scatter_add_exact, each time
// in a different order, and counts the distinct results.
#include <algorithm>
#include <cuprim/cuprim.hpp>
#include <random>
#include <set>
#include <vector>

#include "example.hpp"

constexpr std::size_t count = 1 << 21;
constexpr std::size_t bins = 100;

std::vector<float> total(bool exact, const std::vector<int>& keys,
                         const std::vector<float>& values) {
  const auto add = [&](const auto& executor, const auto& k, const auto& v, auto& sums) {
    if (exact) return cuprim::scatter_add_exact(executor, k, v, sums);
    cuprim::scatter_add(executor, k, v, sums);
  };
  std::vector<float> sums(bins);
  if (cuprim::gpu_count() == 0) {
    add(cuprim::cpu{}, keys, values, sums);
    return sums;
  }
  const cuprim::gpu gpu;
  cuprim::device_buffer<float> out(gpu, sums);
  add(gpu, cuprim::device_buffer<int>(gpu, keys), cuprim::device_buffer<float>(gpu, values), out);
  return out.to_host();
}

int main() {
  return example::run([] {
    if (cuprim::gpu_count() == 0) std::puts("No GPU found: running on cpu.");
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::vector<int> keys(count);
    std::vector<float> values(count);
    std::generate(keys.begin(), keys.end(), [&] { return random() % bins; });
    std::generate(values.begin(), values.end(), [&] { return normal(random); });

    std::set<std::vector<float>> plain;
    std::set<std::vector<float>> exact;
    for (unsigned round = 0; round < 10; ++round) {
      std::shuffle(keys.begin(), keys.end(), std::mt19937(round));
      std::shuffle(values.begin(), values.end(), std::mt19937(round));
      plain.insert(total(false, keys, values));
      exact.insert(total(true, keys, values));
    }
    std::printf("Distinct results in 10 runs: scatter_add %zu, scatter_add_exact %zu\n",
                plain.size(), exact.size());
    example::expect(exact.size() == 1, "one exact result");
  });
}
