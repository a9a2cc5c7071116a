// A graph layer, `out[dst] += w * x[src]`, and the softmax of attention scores.
#include <cuprim/grouping.hpp>
#include <string>

#include "bench/problem.cuh"
#include "bench/sparse_peers.hpp"

namespace bench {
namespace {

constexpr std::size_t nodes = std::size_t{1} << 20U;
constexpr std::size_t graph_edges = std::size_t{1} << 24U;

/// With `sorted`, the edges are in the order of their destinations.
struct graph_layer {
  graph_layer(pattern kind, std::size_t columns, bool sorted)
      : width(columns),
        name((kind == pattern::uniform ? "uniform x " : "skewed x ") + std::to_string(width)),
        dst(gpu, graph_edges),
        src(gpu, graph_edges),
        offsets(gpu, nodes + 1),
        w(gpu, graph_edges),
        x(gpu, nodes * width),
        out(gpu, nodes * width) {
    const cell shape{kind, nodes, graph_edges};
    cuprim::generate(gpu, dst, shape);
    cuprim::generate(gpu, src, any_node{});
    cuprim::generate(gpu, w, normal_values{});
    cuprim::generate(gpu, x, normal_values{});
    if (!sorted) return;
    const auto by_dst = cuprim::sort_indices<int>(gpu, dst, nodes);
    cuprim::copy(gpu, by_dst.offsets(), offsets);
    cuprim::transform(gpu, by_dst.order(), dst, shape);
  }

  struct any_node {
    __device__ std::size_t operator()(std::size_t i) const { return random_bits(i, 8) % nodes; }
  };

  [[nodiscard]] auto messages() const {
    return cuprim::weighted(w, cuprim::gathered(src, cuprim::rows(x, width)));
  }

  /// The fused kernel, with a thread for each element.
  template <class T>
  void add_plainly(T* to) const {
    const auto body = [to, k = dst.data(), from = src.data(), factor = w.data(), in = x.data(),
                       n = static_cast<unsigned>(width)] __device__(std::size_t element) {
      const auto i = static_cast<unsigned>(element);
      atomicAdd(to + k[i / n] * n + i % n, T{factor[i / n] * in[from[i / n] * n + i % n]});
    };
    plain_kernel(gpu, graph_edges * width, body);
  }

  /// Checks that `run` adds the messages, and then times it.
  double checked_seconds(const std::function<void()>& run) {
    cuprim::device_buffer<double> sums(gpu, out.size(), 0);
    add_plainly(sums.data());
    cuprim::fill(gpu, out, 0);
    run();
    require_all(gpu, out.size(), name,
                [got = out.data(), want = sums.data()] __device__(std::size_t i) {
                  return fabs(got[i] - want[i]) <= 1e-4 * fabs(want[i]) + 0.05;
                });
    return seconds(gpu, run);
  }

  cuprim::gpu gpu;
  std::size_t width;
  std::string name;
  cuprim::device_buffer<int> dst;
  cuprim::device_buffer<int> src;
  cuprim::device_buffer<int> offsets;
  cuprim::device_buffer<float> w;
  cuprim::device_buffer<float> x;
  cuprim::device_buffer<float> out;
};

void sorted_layer(report& results) {
  namespace agg = cuprim::agg;
  for (const pattern kind : {pattern::uniform, pattern::skewed}) {
    for (const std::size_t width : {1, 4, 16, 64, 128}) {
      graph_layer g(kind, width, true);
      const auto where = cuprim::segments(g.offsets);
      const auto out = cuprim::rows(g.out, width);
      cuprim::device_buffer<int> winners(g.gpu, g.out.size());
      const auto mean = [&] { cuprim::scatter_mean(g.gpu, where, g.messages(), out); };
      const auto max = [&] {
        cuprim::aggregate(g.gpu, where, agg::reduce(g.messages(), out, cuprim::op::max{}),
                          agg::argmax(g.messages(), cuprim::rows(winners, width)));
      };
      results.add({g.name,
                   g.checked_seconds([&] { cuprim::scatter_add(g.gpu, where, g.messages(), out); }),
                   {{"cuSPARSE", cusparse_seconds(g.gpu, {g.offsets, g.src, g.w}, g.x.data(),
                                                  g.out.data(), width)},
                    {"mean", seconds(g.gpu, mean)},
                    {"max and argmax", seconds(g.gpu, max)}}});
    }
  }
  results.at_least("mean speed-up", results.mean_speedup({"cuSPARSE"}), 1.3);
  results.at_most("greatest time over cuSPARSE's", 1 / results.least_speedup({"cuSPARSE"}), 1.1);
}

void unsorted_layer(report& results) {
  const auto sweep = [&](std::initializer_list<std::size_t> widths) {
    for (const pattern kind : {pattern::uniform, pattern::skewed}) {
      for (const std::size_t width : widths) {
        graph_layer g(kind, width, false);
        const auto run = [&] {
          cuprim::scatter_add(g.gpu, g.dst, g.messages(), cuprim::rows(g.out, width));
        };
        results.add({g.name,
                     g.checked_seconds(run),
                     {{"plain", seconds(g.gpu, [&] { g.add_plainly(g.out.data()); })}}});
      }
    }
  };
  sweep({64, 128});
  results.at_least("least speed-up from width 64", results.least_speedup({"plain"}), 1.5);
  sweep({1, 4, 16, 32});
  results.at_most("greatest time over the plain kernel's", 1 / results.least_speedup({"plain"}),
                  1.15);
}

/// against_pytorch.py times `torch.compile` on the same shapes.
void attention(report& results) {
  const cuprim::gpu gpu;
  const cell shape{pattern::skewed, 1'000'000, 20'000'000};
  cuprim::device_buffer<int> dst(gpu, shape.elements);
  cuprim::generate(gpu, dst, shape);
  const auto by_dst = cuprim::sort_indices<int>(gpu, dst, shape.bins);
  for (const std::size_t heads : {1, 8}) {
    cuprim::device_buffer<float> scores(gpu, shape.elements * heads);
    cuprim::device_buffer<float> shares(gpu, scores.size());
    cuprim::generate(gpu, scores, normal_values{});
    const auto in = cuprim::rows(scores, heads);
    const auto out = cuprim::rows(shares, heads);
    const auto run = [&] { cuprim::scatter_softmax(gpu, dst, shape.bins, in, out); };
    run();
    cuprim::device_buffer<double> sums(gpu, shape.bins * heads, 0);
    const auto sum_of = [heads, k = dst.data(), all = sums.data()] __device__(std::size_t i) {
      return all + k[i / heads] * heads + i % heads;
    };
    plain_kernel(gpu, scores.size(), [sum_of, x = scores.data()] __device__(std::size_t i) {
      atomicAdd(sum_of(i), exp(widen(x[i])));
    });
    const std::string name = "softmax x " + std::to_string(heads);
    require_all(gpu, scores.size(), name,
                [sum_of, x = scores.data(), got = shares.data()] __device__(std::size_t i) {
                  return fabs(got[i] * *sum_of(i) / exp(widen(x[i])) - 1) <= 1e-3;
                });
    const auto sorted = [&] {
      cuprim::scatter_softmax(gpu, by_dst.segments(), shape.bins, in, out);
    };
    results.add({name, seconds(gpu, run), {{"on segments", seconds(gpu, sorted)}}});
  }
}

const registration graph_suites{{"jobs.graph.sorted", true, sorted_layer},
                                {"jobs.graph.unsorted", true, unsorted_layer},
                                {"jobs.attention", true, attention}};

}  // namespace
}  // namespace bench
