// Attention layers of a graph network: each node takes the sum of its neighbours' features,
// weighted by the softmax of their edges' scores. The graph does not change, so its edges are
// sorted once. Each layer is then one call, which makes no array of messages, and has the same bits
// everywhere.
#include <cmath>
#include <cstdio>
#include <cuprim/grouping.hpp>
#include <random>
#include <utility>
#include <vector>

#include "either_executor.hpp"

constexpr std::size_t nodes = 4'000;
constexpr std::size_t edges = 60'000;
constexpr std::size_t width = 32;
constexpr int layers = 3;

struct graph {
  std::vector<int> sources;
  std::vector<int> destinations;
  std::vector<float> scores;
};

template <class Executor>
std::vector<float> propagate(const Executor& ex, const graph& network,
                             const std::vector<float>& features) {
  const auto sorted =
      cuprim::sort_indices<int>(ex, example::array_on(ex, network.destinations), nodes);
  auto sources = example::array_on(ex, std::vector<int>(edges));
  auto weights = example::array_on(ex, std::vector<float>(edges));
  cuprim::gather(ex, sorted.order(), example::array_on(ex, network.sources), sources);
  cuprim::gather(ex, sorted.order(), example::array_on(ex, network.scores), weights);
  cuprim::scatter_softmax(ex, sorted.segments(), nodes, weights, weights);

  auto x = example::array_on(ex, features);
  auto next = example::array_on(ex, features);
  for (int layer = 0; layer < layers; ++layer) {
    cuprim::fill(ex, next, 0);
    const auto messages =
        cuprim::weighted(weights, cuprim::gathered(sources, cuprim::rows(x, width)));
    cuprim::scatter_add_exact(ex, sorted.segments(), messages, cuprim::rows(next, width));
    std::swap(x, next);
  }
  return example::to_host(x);
}

std::vector<double> propagate_serially(const graph& network, std::vector<double> x) {
  std::vector<double> totals(nodes);
  for (std::size_t e = 0; e < edges; ++e)
    totals[network.destinations[e]] += std::exp(network.scores[e]);
  for (int layer = 0; layer < layers; ++layer) {
    std::vector<double> next(x.size());
    for (std::size_t e = 0; e < edges; ++e) {
      const double weight = std::exp(network.scores[e]) / totals[network.destinations[e]];
      for (std::size_t j = 0; j < width; ++j)
        next[network.destinations[e] * width + j] += weight * x[network.sources[e] * width + j];
    }
    x = std::move(next);
  }
  return x;
}

int main() {
  return example::run([] {
    // A few nodes get most of the edges, as in real graphs.
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit(0, 1);
    graph network;
    for (std::size_t e = 0; e < edges; ++e) {
      network.sources.push_back(static_cast<int>(random() % nodes));
      network.destinations.push_back(static_cast<int>(std::pow(nodes, unit(random))) - 1);
      network.scores.push_back(5 * unit(random));
    }
    std::vector<float> features(nodes * width);
    for (float& feature : features) feature = unit(random);

    const std::vector<double> expected =
        propagate_serially(network, {features.begin(), features.end()});
    example::expect_same_on_both([&](const auto& executor) {
      std::vector<float> got = propagate(executor, network, features);
      for (std::size_t i = 0; i < got.size(); ++i)
        example::expect(std::fabs(got[i] - expected[i]) <= 1e-5 * expected[i],
                        "a serial loop's sums");
      return got;
    });
  });
}
