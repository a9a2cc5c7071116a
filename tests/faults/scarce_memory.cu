// With little scratch memory, a scatter takes more passes; with none, it changes nothing.
#include "support/exact_reference.hpp"
#include "support/hostile_memory.hpp"
#include "support/indices.hpp"

CPU_TEST("on cpu, scratch that is refused at any point leaves the output right or untouched") {
  const auto indices = test::make_indices(test::pattern::uniform, 400'000, 1000);
  const auto values = test::small_values<double>(indices.size());
  const std::vector<std::int64_t> start(1000, 7);
  std::vector<std::int64_t> expected(1000, -1);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    std::int64_t& best = expected[indices[i]];
    if (best < 0 || values[i] > values[best]) best = static_cast<std::int64_t>(i);
  }
  for (std::size_t request = 0; request < 3; ++request) {
    CAPTURE(request);
    test::hostile_memory memory;
    memory.serve_host();
    memory.refused_request = request;
    std::vector<std::int64_t> out = start;
    try {
      cuprim::scatter_argmax(cuprim::cpu{4}, indices, values, out);
      CHECK_SAME(out, expected);
    } catch (const cuprim::out_of_memory&) {
      CHECK_SAME(out, start);
    }
    CHECK(memory.refusals == 1);
  }
}

EXECUTOR_TEST("heavy: exact sums whose totals do not fit take more passes") {
  constexpr std::size_t bins = test::is_gpu<Executor> ? 1 << 24 : 1 << 18;
  const auto values = test::any_finite<float>(bins);
  const auto keys =
      test::put(ex, test::tabulate<int>(bins, [](std::size_t i) { return bins - 1 - i; }));
  const auto in = test::put(ex, values);
  auto out = test::put(ex, std::vector<float>(bins));
  test::hostile_memory memory;
  memory.capacity = 32 * bins;
  if constexpr (test::is_gpu<Executor>) {
    cuprim::scatter_add_exact(cuprim::gpu{ex.stream(), memory}, keys, in, out);
  } else {
    memory.serve_host();
    cuprim::scatter_add_exact(ex, keys, in, out);
  }
  CHECK_SAME(test::get(out), test::tabulate<float>(
                                 bins, [&](std::size_t i) { return values[bins - 1 - i] + 0.0F; }));
  CHECK_NO_FAULT(memory.find_fault());
}
