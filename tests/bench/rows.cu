// Scatter of rows into 2^16 rows. against_pytorch.py times PyTorch on the same shapes.
#include <string>

#include "problem.cuh"

namespace bench {
namespace {

constexpr std::size_t elements = std::size_t{1} << 27U;
constexpr std::size_t out_rows = std::size_t{1} << 16U;

template <class T>
void add_rows(report& results, const std::string& type, std::size_t width, pattern kind) {
  const cuprim::gpu gpu;
  const cell shape{kind, out_rows, elements / width};
  cuprim::device_buffer<int> indices(gpu, shape.elements);
  cuprim::device_buffer<T> values(gpu, shape.elements * width);
  cuprim::device_buffer<T> out(gpu, out_rows * width);
  cuprim::device_buffer<double> sums(gpu, out.size(), 0);
  cuprim::generate(gpu, indices, shape);
  cuprim::generate(gpu, values, normal_values{});
  const int* const k = indices.data();
  const T* const v = values.data();
  const T* const got = out.data();
  double* const want = sums.data();
  const auto add = [=] __device__(std::size_t i) {
    atomicAdd(want + k[i / width] * width + i % width, widen(v[i]));
  };
  plain_kernel(gpu, values.size(), add);

  const auto in = cuprim::rows(values, width);
  const auto to = cuprim::rows(out, width);
  for (const bool exact : {false, true}) {
    const auto run = [&] {
      exact ? cuprim::scatter_add_exact(gpu, indices, in, to)
            : cuprim::scatter_add(gpu, indices, in, to);
    };
    const std::string name =
        (exact ? "exact " : "") + type + " x " + std::to_string(width) + ", " + shape.name();
    cuprim::fill(gpu, out, T{});
    run();
    require_all(gpu, out.size(), name, [=] __device__(std::size_t i) {
      return fabs(widen(got[i]) - want[i]) <=
             (sizeof(T) == 2 ? 0x1p-7 : 1e-4) * fabs(want[i]) + 0.02;
    });
    results.add({name, seconds(gpu, run), {}});
  }
}

void rows(report& results) {
  for (const std::size_t width : {128, 3, 16, 1024}) {
    for (const pattern kind : {pattern::uniform, pattern::skewed}) {
      add_rows<float>(results, "float", width, kind);
      add_rows<__nv_bfloat16>(results, "bf16", width, kind);
    }
  }
}

const registration rows_suites{{"rows", true, rows}};

}  // namespace
}  // namespace bench
