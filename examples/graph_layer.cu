// Layers of a graph network: each node takes the weighted sum of its neighbours' features. The
// graph does not change, so its edges are sorted once. Each layer is then one call, which makes no
// array of messages and gives the same bits on every run.
#include <cmath>
#include <cstdio>
#include <cuprim/grouping.hpp>
#include <random>
#include <utility>
#include <vector>

#include "example.hpp"

constexpr std::size_t nodes = 20'000;
constexpr std::size_t edges = 300'000;
constexpr std::size_t width = 32;
constexpr int layers = 3;

struct graph {
  std::vector<int> sources;
  std::vector<int> destinations;
  std::vector<float> weights;
};

std::vector<float> propagate(const graph& network, const std::vector<float>& features) {
  const cuprim::gpu gpu;
  const auto sorted =
      cuprim::sort_indices<int>(gpu, cuprim::device_buffer<int>(gpu, network.destinations), nodes);
  cuprim::device_buffer<int> sources(gpu, edges);
  cuprim::device_buffer<float> weights(gpu, edges);
  cuprim::gather(gpu, sorted.order(), cuprim::device_buffer<int>(gpu, network.sources), sources);
  cuprim::gather(gpu, sorted.order(), cuprim::device_buffer<float>(gpu, network.weights), weights);

  cuprim::device_buffer<float> x(gpu, features);
  cuprim::device_buffer<float> next(gpu, features.size());
  for (int layer = 0; layer < layers; ++layer) {
    cuprim::fill(gpu, next, 0);
    const auto messages =
        cuprim::weighted(weights, cuprim::gathered(sources, cuprim::rows(x, width)));
    cuprim::scatter_add(gpu, sorted.segments(), messages, cuprim::rows(next, width));
    std::swap(x, next);
  }
  return x.to_host();
}

std::vector<double> propagate_serially(const graph& network, std::vector<double> x) {
  for (int layer = 0; layer < layers; ++layer) {
    std::vector<double> next(x.size());
    for (std::size_t e = 0; e < edges; ++e) {
      for (std::size_t j = 0; j < width; ++j) {
        next[network.destinations[e] * width + j] +=
            network.weights[e] * x[network.sources[e] * width + j];
      }
    }
    x = std::move(next);
  }
  return x;
}

int main() {
  return example::run_on_gpu([] {
    // A few nodes get most of the edges, as in real graphs.
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit(0, 1);
    graph network;
    for (std::size_t e = 0; e < edges; ++e) {
      network.sources.push_back(static_cast<int>(random() % nodes));
      network.destinations.push_back(static_cast<int>(std::pow(nodes, unit(random))) - 1);
      network.weights.push_back(unit(random));
    }
    std::vector<float> features(nodes * width);
    for (float& feature : features) feature = unit(random);

    const std::vector<float> got = propagate(network, features);
    const std::vector<double> expected =
        propagate_serially(network, {features.begin(), features.end()});
    for (std::size_t i = 0; i < got.size(); ++i)
      example::expect(std::fabs(got[i] - expected[i]) <= 1e-5 * expected[i],
                      "a serial loop's sums");
    example::expect(propagate(network, features) == got, "the same bits on a second run");
    std::printf("%d layers over %zu edges agree with a serial loop, and repeat their bits.\n",
                layers, edges);
  });
}
