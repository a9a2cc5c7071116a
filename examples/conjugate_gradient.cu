// Conjugate gradients on a Poisson problem, with the same bits in every iterate on the GPU and on
// any number of host threads. Only the dot products have an order of summation, and exact ones have
// none. Each update is an explicit fma, so that no compiler chooses what to fuse.
#include <cmath>
#include <cstdio>
#include <cuprim/cuprim.hpp>
#include <vector>

#include "example.hpp"

constexpr std::size_t side = 400;
constexpr std::size_t unknowns = side * side;

/// Row i of the five-point Laplacian, times `x`.
struct laplacian {
  const double* x;

  CUPRIM_HOST_DEVICE double operator()(std::size_t i) const {
    const double across = (i % side > 0 ? x[i - 1] : 0) + (i % side + 1 < side ? x[i + 1] : 0);
    const double along = (i >= side ? x[i - side] : 0) + (i + side < unknowns ? x[i + side] : 0);
    return fma(4.0, x[i], -(across + along));
  }
};

struct add_multiple {
  double factor;

  CUPRIM_HOST_DEVICE double operator()(double x, double y) const { return fma(factor, y, x); }
};

struct heat_source {
  CUPRIM_HOST_DEVICE double operator()(std::size_t i) const { return i * i % 101 < 50 ? 1 : -1; }
};

/// Returns the squared residual of each step. `make()` gives a vector in the executor's memory.
template <class Executor, class Make, class Vector>
std::vector<double> solve(const Executor& ex, Make make, Vector& x) {
  Vector residual = make();
  Vector direction = make();
  Vector image = make();
  cuprim::generate(ex, residual, heat_source{});
  cuprim::generate(ex, direction, heat_source{});
  std::vector<double> norms{cuprim::dot_exact(ex, residual, residual)};
  while (norms.back() > 1e-4 * norms.front()) {
    const double before = norms.back();
    cuprim::generate(ex, image, laplacian{direction.data()});
    const double step = before / cuprim::dot_exact(ex, direction, image);
    cuprim::transform(ex, x, direction, x, add_multiple{step});
    cuprim::transform(ex, residual, image, residual, add_multiple{-step});
    norms.push_back(cuprim::dot_exact(ex, residual, residual));
    cuprim::transform(ex, residual, direction, direction, add_multiple{norms.back() / before});
  }
  return norms;
}

int main() {
  return example::run([] {
    const auto on_host = [] { return std::vector<double>(unknowns); };
    std::vector<double> first = on_host();
    const std::vector<double> norms = solve(cuprim::cpu{1}, on_host, first);
    std::printf("One thread took %zu steps, to a squared residual of %a.\n", norms.size() - 1,
                norms.back());

    std::vector<double> second = on_host();
    example::expect(solve(cuprim::cpu{2}, on_host, second) == norms && second == first,
                    "the same bits on two threads");
    std::puts("Two threads gave the same bits.");
    if (cuprim::gpu_count() == 0) return static_cast<void>(std::puts("Done, as there is no GPU."));

    const cuprim::gpu gpu;
    const auto on_gpu = [&] { return cuprim::device_buffer<double>(gpu, unknowns, 0); };
    cuprim::device_buffer<double> third = on_gpu();
    example::expect(solve(gpu, on_gpu, third) == norms && third.to_host() == first,
                    "the same bits on the GPU");
    std::puts("So did the GPU.");
  });
}
