// The scatter family on the scatter grid, and on small inputs.
#include <algorithm>
#include <cstdint>
#include <cuda/atomic>

#include "cub_peers.hpp"
#include "problem.cuh"
#include "support/graph.hpp"

namespace bench {
namespace {

void add_float(report& results) {
  const cuprim::gpu gpu;
  const double floor = read_floor_seconds(gpu, grid_elements * 8);
  double worst_small = 0;
  for (const cell& shape : scatter_grid()) {
    problem<int, float> p(gpu, shape);
    const double time = p.add_seconds(2e-6);
    if (shape.bins <= 4096) worst_small = std::max(worst_small, time / floor);
    results.add({shape.name(),
                 time,
                 {{"atomicAdd", p.atomic_add_seconds()},
                  {"CUB sort", sort_reduce_seconds(gpu, p.indices, p.values, shape.bins)},
                  {"floor", floor}}});
  }
  results.at_least("mean speed-up over atomicAdd", results.mean_speedup({"atomicAdd"}),
                   card_name().find("H100") == std::string::npos ? 25 : 21);
  results.at_least("least speed-up over the better peer",
                   results.least_speedup({"atomicAdd", "CUB sort"}), 1 / 1.05);
  results.at_least("speed-up on uniform 2^16", results.speedup("uniform 2^16", "atomicAdd"), 1.5);
  results.at_least("speed-up on uniform 2^24", results.speedup("uniform 2^24", "atomicAdd"), 1.5);
  results.at_most("most time over the floor, up to 4096 bins", worst_small, 2);
}

/// A simulation: this card's speed, but plans that keep to the shared memory of an RTX 4090.
void add_with_less_shared_memory(report& results) {
  using cuprim::detail::gpu_internals;
  const cuprim::gpu gpu;
  cuprim::detail::plan_overrides smaller{gpu_internals::limits(gpu)};
  smaller.limits.max_shared_bytes = std::min(smaller.limits.max_shared_bytes, 99U * 1024);
  for (const cell& shape : scatter_grid()) {
    problem<int, float> p(gpu_internals::overridden(gpu, smaller), shape);
    results.add({shape.name(), p.add_seconds(2e-6), {{"atomicAdd", p.atomic_add_seconds()}}});
  }
  results.at_least("simulated mean speed-up over atomicAdd", results.mean_speedup({"atomicAdd"}),
                   18);
}

/// One block that outlives the graph, as a framework's allocator would keep for it.
struct arena_resource {
  cuprim::device_buffer<char> memory;

  void* allocate(std::size_t bytes, cudaStream_t /*stream*/) {
    return bytes <= memory.size() ? memory.data() : nullptr;
  }
  void deallocate(void* /*memory*/, std::size_t /*bytes*/, cudaStream_t /*stream*/) {}
};

void add_in_graph(report& results) {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  arena_resource arena{{gpu, std::size_t{513} << 20U}};
  const cuprim::gpu own{stream, arena};
  for (const cell& shape : scatter_grid()) {
    problem<int, float> p(gpu, shape);
    const auto run = [&] { cuprim::scatter_add(own, p.indices, p.values, p.out); };
    const test::graph graph(own, run);
    results.add({shape.name(),
                 p.checked_seconds(2e-6, [&] { graph.replay(); }),
                 {{"outside", seconds(gpu, run)}}});
  }
  results.at_most("most time over the call outside a graph", 1 / results.least_speedup({"outside"}),
                  1.1);
}

template <class Index, class T>
void add_other(report& results, std::size_t elements, double epsilon) {
  const cuprim::gpu gpu;
  for (const cell& shape : scatter_grid(elements)) {
    problem<Index, T> p(gpu, shape);
    results.add({shape.name(), p.add_seconds(epsilon), {{"atomicAdd", p.atomic_add_seconds()}}});
  }
}

template <class Index, class T>
void add_wide(report& results) {
  add_other<Index, T>(results, grid_elements, sizeof(T) == 8 ? 1e-12 : 2e-6);
  results.note("mean speed-up over atomicAdd", results.mean_speedup({"atomicAdd"}));
}

/// Their atomicAdd retries, and would take minutes on the full grid.
template <class T>
void add_halves(report& results) {
  add_other<int, T>(results, std::size_t{1} << 22U, 0x1p-7);
  results.at_least("mean speed-up over atomicAdd", results.mean_speedup({"atomicAdd"}), 30);
}

void add_small(report& results) {
  const cuprim::gpu gpu;
  for (unsigned bits = 10; bits <= 20; bits += 2) {
    for (const cell& shape : scatter_grid(std::size_t{1} << bits)) {
      problem<int, float> p(gpu, shape);
      results.add({"2^" + std::to_string(bits) + " into " + shape.name(),
                   p.add_seconds(2e-6),
                   {{"atomicAdd", p.atomic_add_seconds()}}});
    }
  }
  results.at_most("most lag, over the larger of 3 us and 10%",
                  results.greatest_lag("atomicAdd", 0.1), 1);
}

void reduce_max(report& results) {
  const cuprim::gpu gpu;
  for (const cell& shape : scatter_grid()) {
    problem<int, float> p(gpu, shape);
    cuprim::device_buffer<float> expected(gpu, shape.bins);
    const int* const k = p.indices.data();
    const float* const v = p.values.data();
    const float* const got = p.out.data();
    float* const want = expected.data();
    const auto plain = [=] __device__(std::size_t i) {
      cuda::atomic_ref<float, cuda::thread_scope_device>(want[k[i]])
          .fetch_max(v[i], cuda::memory_order_relaxed);
    };
    // Every call starts from -inf, or all but the first would have nothing to write.
    const double peer = seconds(gpu, [&] {
      cuprim::fill(gpu, expected, -INFINITY);
      plain_kernel(gpu, shape.elements, plain);
    });
    const double time = seconds(gpu, [&] {
      cuprim::fill(gpu, p.out, -INFINITY);
      cuprim::scatter_reduce(gpu, p.indices, p.values, p.out, cuprim::op::max{});
    });
    require_all(gpu, shape.bins, shape.name(),
                [=] __device__(std::size_t b) { return got[b] == want[b]; });
    results.add({shape.name(), time, {{"atomic_ref", peer}}});
  }
  results.at_least("mean speed-up over atomic_ref", results.mean_speedup({"atomic_ref"}), 30);
}

void count(report& results) {
  const cuprim::gpu gpu;
  for (const cell& shape : scatter_grid()) {
    cuprim::device_buffer<int> indices(gpu, shape.elements);
    cuprim::generate(gpu, indices, shape);
    cuprim::device_buffer<unsigned> counts(gpu, shape.bins, 0);
    cuprim::device_buffer<unsigned> expected(gpu, shape.bins, 0);
    const int* const k = indices.data();
    const unsigned* const got = counts.data();
    unsigned* const want = expected.data();
    const auto body = [=] __device__(std::size_t i) { atomicAdd(want + k[i], 1U); };
    const auto plain = [&] { plain_kernel(gpu, shape.elements, body); };
    const auto run = [&] { cuprim::bincount(gpu, indices, counts); };
    plain();
    run();
    require_all(gpu, shape.bins, shape.name(),
                [=] __device__(std::size_t b) { return got[b] == want[b]; });
    results.add({shape.name(),
                 seconds(gpu, run),
                 {{"atomicAdd", seconds(gpu, plain)},
                  {"CUB", cub_histogram_seconds<int>(gpu, indices, 0, static_cast<int>(shape.bins),
                                                     shape.bins)}}});
  }
  results.at_least("mean speed-up over the better peer", results.mean_speedup({"atomicAdd", "CUB"}),
                   2);
  results.at_least("least speed-up over the better peer",
                   results.least_speedup({"atomicAdd", "CUB"}), 1 / 1.05);
}

const registration scatter_suites{
    {"scatter_add.float", true, add_float},
    {"scatter_add.simulated_99_kib", true, add_with_less_shared_memory},
    {"scatter_add.graph", true, add_in_graph},
    {"scatter_add.double", true, add_wide<int, double>},
    {"scatter_add.int64_indices", true, add_wide<std::int64_t, float>},
    {"scatter_add.half", true, add_halves<__half>},
    {"scatter_add.bf16", true, add_halves<__nv_bfloat16>},
    {"scatter_add.small", true, add_small},
    {"scatter_max", true, reduce_max},
    {"bincount", true, count}};

}  // namespace
}  // namespace bench
