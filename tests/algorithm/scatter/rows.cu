// Scatter and gather of rows, against the same work element by element.
#include <algorithm>
#include <functional>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"
#include "support/indices.hpp"

namespace {

/// The rows are padded, and the output's padding must not change. `reference(out, indices, values)`
/// scatters single elements.
template <class T, class Executor, class Make, class Scatter, class Reference>
void check_rows(const Executor& ex, Make make, Scatter scatter, Reference reference) {
  constexpr std::size_t count = 1500;
  for (const std::size_t width : {1, 3, 8}) {
    for (const std::size_t bins : {2, 300, 40'000}) {
      CAPTURE(width);
      CAPTURE(bins);
      const auto indices = test::make_indices(test::pattern::skewed, count, bins);
      const std::vector<T> values = make(count * (width + 1) - 1);
      const std::vector<T> start = test::small_values<T>(bins * (width + 2));
      auto out = test::put(ex, start);
      const auto in = test::put(ex, values);
      scatter(test::put(ex, indices), cuprim::rows(in, width, width + 1),
              cuprim::rows(out, width, width + 2));

      const auto flat_indices = test::tabulate<std::size_t>(count * width, [&](std::size_t i) {
        return indices[i / width] * (width + 2) + i % width;
      });
      const auto flat_values =
          test::tabulate<T>(count * width, [&](std::size_t i) { return values[i + i / width]; });
      CHECK_SAME(test::get(out), reference(start, flat_indices, flat_values));
    }
  }
}

const auto exact = [](const auto&... arguments) { return test::exact_scatter(arguments...); };

}  // namespace

ALGORITHM_TEST("rows are added, and halves rounded once") {
  const auto add = [&](const auto& keys, auto in, auto out) {
    cuprim::scatter_add(ex, keys, in, out);
  };
  check_rows<float>(ex, test::small_values<float>, add, exact);
  check_rows<__nv_bfloat16>(ex, test::small_values<__nv_bfloat16>, add, exact);
}

ALGORITHM_TEST("rows are reduced") {
  check_rows<double>(
      ex, [](std::size_t n) { return test::normal_values<double>(n); },
      [&](const auto& keys, auto in, auto out) {
        cuprim::scatter_reduce(ex, keys, in, out, cuprim::op::min{});
      },
      [](const auto&... arguments) {
        return test::serial_scatter(arguments...,
                                    [](double a, double b) { return std::min(a, b); });
      });
}

ALGORITHM_TEST("rows are added exactly") {
  const auto add = [&](const auto& keys, auto in, auto out) {
    cuprim::scatter_add_exact(ex, keys, in, out);
  };
  check_rows<float>(ex, [](std::size_t n) { return test::normal_values<float>(n); }, add, exact);
  check_rows<float>(ex, [](std::size_t n) { return test::any_finite<float>(n); }, add, exact);
  check_rows<double>(ex, [](std::size_t n) { return test::any_finite<double>(n); }, add, exact);

  auto out = test::put<float>(ex, {1, 1, -0.0F});
  const auto in = test::put<float>(ex, {INFINITY, INFINITY, 2, 1, -INFINITY, -2});
  add(test::put<int>(ex, {0, 0}), cuprim::rows(in, 3), cuprim::rows(out, 3));
  CHECK_SAME(test::get(out), {INFINITY, NAN, -0.0F});
}

EXECUTOR_TEST("gather is the inverse, for elements and rows") {
  const auto table = test::put(ex, test::tabulate<int>(12, [](auto i) { return 10 * i; }));
  const auto keys = test::put<int>(ex, {2, 0, 2});
  auto few = test::put<float>(ex, {0, 0, 0});
  cuprim::gather(ex, keys, table, few);
  CHECK_SAME(test::get(few), {20, 0, 20});

  auto out = test::put(ex, std::vector<int>(12, -1));
  cuprim::gather(ex, keys, cuprim::rows(table, 3, 4), cuprim::rows(out, 3, 4));
  CHECK_SAME(test::get(out), {80, 90, 100, -1, 0, 10, 20, -1, 80, 90, 100, -1});
  cuprim::gather(ex, test::put<int>(ex, {1, -1, 0}), cuprim::rows(table, 4), cuprim::rows(out, 4),
                 cuprim::skip_invalid);
  CHECK_SAME(test::get(out), {40, 50, 60, 70, 0, 10, 20, -1, 0, 10, 20, 30});

  const auto beyond = [&] {
    cuprim::gather(ex, test::put<int>(ex, {11, 12, 1}), table, few);
    ex.sync();
  };
  CHECK_CONTAINS(test::message_of<cuprim::index_error>(beyond), "index 12 at position 1");
  CHECK_SAME(test::get(few), {110, 0, 10});
}

EXECUTOR_TEST("bad rows") {
  const auto in = test::put<float>(ex, {1, 2, 3, 4, 5, 6});
  auto out = test::put<float>(ex, {0, 0, 0, 0, 0, 0});
  const auto keys = test::put<int>(ex, {1, 3, 1});
  CHECK_THROWS_AS(cuprim::rows(in, 0), cuprim::argument_error);
  CHECK_THROWS_AS(cuprim::rows(in, 4), cuprim::argument_error);
  CHECK_THROWS_AS(cuprim::rows(in, 3, 2), cuprim::argument_error);
  const auto add = [&](std::size_t in_width, std::size_t out_width) {
    cuprim::scatter_add(ex, keys, cuprim::rows(in, in_width), cuprim::rows(out, out_width));
    ex.sync();
  };
  CHECK_THROWS_AS(add(2, 3), cuprim::argument_error);
  CHECK_THROWS_AS(add(3, 3), cuprim::argument_error);
  CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] { add(2, 2); }),
                 "index 3 at position 1");
  CHECK_SAME(test::get(out), {0, 0, 6, 8, 0, 0});
}

GPU_TEST("rows replay from a graph") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  const cuprim::device_buffer<int> keys(gpu, 1000, 1);
  const cuprim::device_buffer<float> ones(gpu, 2000, 1);
  cuprim::device_buffer<float> out(gpu, 4, 0);
  const test::graph work(
      gpu, [&] { cuprim::scatter_add(gpu, keys, cuprim::rows(ones, 2), cuprim::rows(out, 2)); });
  work.replay();
  work.replay();
  CHECK_SAME(out.to_host(), {0, 0, 2000, 2000});
}
