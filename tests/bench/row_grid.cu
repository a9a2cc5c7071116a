// Scatter of narrow rows of floats, beside the three kernels that a user might write instead.
#include <cuprim/cuprim.hpp>
#include <string>

#include "bench/problem.cuh"

namespace bench {
namespace {

/// Divides as cheaply as a width known at compile time would. Exact while `i * width` is below
/// 2^32.
struct divider {
  unsigned width;
  unsigned inverse = width == 1 ? 0 : UINT32_MAX / width + 1;

  [[nodiscard]] __device__ unsigned flat_index(const int* indices, unsigned i) const {
    const unsigned row = width == 1 ? i : __umulhi(i, inverse);
    return indices[row] * width + (i - row * width);
  }
};

struct flat_indices {
  const int* indices;
  divider by;

  __device__ unsigned operator()(std::size_t i) const { return by.flat_index(indices, i); }
};

template <class Vector>
struct add_vector {
  flat_indices flat;
  const Vector* values;
  Vector* out;

  __device__ void operator()(std::size_t i) const {
#if __CUDA_ARCH__ >= 900
    atomicAdd(out + flat(i), values[i]);
#else
    cuprim::atomic_add(out + flat(i), values[i]);
#endif
  }
};

struct row_problem {
  row_problem(const cell& rows_of, unsigned row_width)
      : shape(rows_of),
        width(row_width),
        indices(gpu, shape.elements),
        flat(gpu, {shape.kind, shape.bins * width, shape.elements * width}) {
    cuprim::generate(gpu, indices, shape);
    cuprim::generate(gpu, flat.indices, flat_indices{indices.data(), {width}});
  }

  void scatter() {
    cuprim::scatter_add(gpu, indices, cuprim::rows(flat.values, width),
                        cuprim::rows(flat.out, width));
  }
  double rows_seconds() {
    return flat.checked_seconds(2e-6, [&] { scatter(); });
  }

  row exactly() {
    const auto run = [&] {
      cuprim::scatter_add_exact(gpu, indices, cuprim::rows(flat.values, width),
                                cuprim::rows(flat.out, width));
    };
    return slowest_kind(name(), {{"scatter_add", rows_seconds()}}, flat.on_each_kind([&] {
      return flat.checked_seconds(flat.rounding, run);
    }));
  }

  template <class Vector>
  double atomics_seconds() {
    constexpr unsigned n = sizeof(Vector) / sizeof(float);
    const add_vector<Vector> body{{indices.data(), {width / n}},
                                  reinterpret_cast<const Vector*>(flat.values.data()),
                                  reinterpret_cast<Vector*>(flat.out.data())};
    return seconds(gpu, [&] { plain_kernel(gpu, flat.values.size() / n, body); });
  }

  double vector_seconds() {
    return width % 4 == 0   ? atomics_seconds<float4>()
           : width % 2 == 0 ? atomics_seconds<float2>()
                            : atomics_seconds<float>();
  }

  double flattened_seconds() {
    const auto bins =
        cuprim::computed<int>(flat.values.size(), flat_indices{indices.data(), {width}});
    return seconds(gpu, [&] { cuprim::scatter_add(gpu, bins, flat.values, flat.out); });
  }

  [[nodiscard]] std::string name() const {
    return "x " + std::to_string(width) + ", " + shape.name();
  }

  row against_all() {
    return {name(),
            rows_seconds(),
            {{"plain", atomics_seconds<float>()},
             {"vector", vector_seconds()},
             {"flattened", flattened_seconds()}}};
  }

  cuprim::gpu gpu;
  cell shape;
  unsigned width;
  cuprim::device_buffer<int> indices;
  problem<int, float> flat;  // the same work element by element, which checks the result
};

void sweep_rows(report& results, std::initializer_list<unsigned> widths,
                std::initializer_list<std::size_t> bin_counts) {
  for (const unsigned width : widths) {
    for (const pattern kind : {pattern::uniform, pattern::skewed, pattern::sorted}) {
      for (const std::size_t bins : bin_counts)
        results.add(row_problem({kind, bins, grid_elements / width}, width).against_all());
    }
  }
}

void row_grid(report& results) {
  sweep_rows(results, {2, 3, 4, 8, 16, 64}, {256, 1U << 14U, 1U << 20U});
  results.at_least("mean speed-up over plain", results.mean_speedup({"plain"}), 4.5);
  results.at_most("greatest time over the best peer's",
                  1 / results.least_speedup({"plain", "vector", "flattened"}), 1.15);
}

void exact_rows(report& results, std::initializer_list<unsigned> widths, double mean) {
  for (const unsigned width : widths) {
    for (const pattern kind : {pattern::uniform, pattern::skewed, pattern::sorted}) {
      for (const std::size_t bins : {256U, 1U << 14U, width <= 16 ? 1U << 20U : 1U << 16U})
        results.add(row_problem({kind, bins, grid_elements / width}, width).exactly());
    }
  }
  for (const char* const kind : test::value_kind_names)
    results.ratios_at_most(kind, "scatter_add", mean, 3);
}

void exact_narrow_rows(report& results) { exact_rows(results, {2, 3, 6, 16}, 2); }
void exact_wide_rows(report& results) { exact_rows(results, {48, 128, 1024}, 3); }

/// Between and beyond the grid's shapes.
void other_rows(report& results) {
  sweep_rows(results, {5, 12, 20, 33, 47}, {3000, 200'000});
  sweep_rows(results, {2, 3, 4}, {1U << 24U});
  results.note("greatest time over the best peer's",
               1 / results.least_speedup({"plain", "vector", "flattened"}));
}

void single_column(report& results) {
  for (const pattern kind : {pattern::uniform, pattern::skewed}) {
    for (const std::size_t bins : {256U, 1U << 20U}) {
      row_problem p({kind, bins}, 1);
      results.add({p.name(), p.rows_seconds(), {{"span", p.flat.add_seconds(2e-6)}}});
    }
  }
  results.at_most("greatest time over a span's", 1 / results.least_speedup({"span"}), 1.03);
}

void short_rows(report& results) {
  const std::pair<std::size_t, unsigned> shapes[] = {{256, 1024}, {10'000, 64},  {30, 8},
                                                     {5000, 3},   {100'000, 16}, {4000, 256}};
  for (const auto& [count, width] : shapes) {
    for (const pattern kind : {pattern::uniform, pattern::skewed}) {
      row_problem p({kind, 1U << 14U, count}, width);
      results.add({std::to_string(count) + " " + p.name(),
                   p.rows_seconds(),
                   {{"plain", p.atomics_seconds<float>()}}});
    }
  }
  results.at_most("greatest lag, over the larger of 15% and 3 us",
                  results.greatest_lag("plain", 0.15), 1);
}

const registration row_grid_suites{{"rows.grid", true, row_grid},
                                   {"exact.narrow_rows", true, exact_narrow_rows},
                                   {"exact.wide_rows", true, exact_wide_rows},
                                   {"rows.others", true, other_rows},
                                   {"rows.single", true, single_column},
                                   {"rows.short", true, short_rows}};

}  // namespace
}  // namespace bench
