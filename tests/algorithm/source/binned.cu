// The bins themselves are compared with NumPy's, in against_numpy.py.
#include <cmath>

#include "support/test.hpp"

EXECUTOR_TEST("wrong edges are named, and count nothing") {
  using error =
      std::conditional_t<test::is_gpu<Executor>, cuprim::index_error, cuprim::argument_error>;
  const auto samples = test::put<float>(ex, {0.5, 1.5, 2.5});
  const auto fault_of = [&](const std::vector<float>& given) {
    const auto edges = test::put(ex, given);
    auto counts = test::put<std::int64_t>(ex, {7, 7, 7});
    std::string message = test::message_of<error>([&] {
      cuprim::bincount(ex, cuprim::binned(samples, edges), counts, cuprim::skip_invalid);
      ex.sync();
    });
    CHECK_SAME(test::get(counts), {7, 7, 7});
    return message;
  };
  CHECK_CONTAINS(fault_of({0, 2, 1, 3}), "not rising: edge 2 is not above");
  CHECK_CONTAINS(fault_of({-1, -0.0F, 0, 3}), "not rising: edge 2 is not above");
  CHECK_CONTAINS(fault_of({0, NAN, 2, 3}), "edge 1 is NaN");
  CHECK_CONTAINS(fault_of({0, 1, 2, NAN}), "edge 3 is NaN");
}

CPU_TEST("binned and crossed check their arguments") {
  const std::vector<float> two{0, 1};
  const std::vector<float> one{0};
  std::vector<int> counts(3);
  const auto fault_of = [](auto call) { return test::message_of<cuprim::argument_error>(call); };
  const auto halves = cuprim::binned(two, 0, 1, 2);
  CHECK_CONTAINS(fault_of([&] { cuprim::binned(two, one); }), "too few edges: 1");
  CHECK_CONTAINS(fault_of([&] { cuprim::binned(two, 1, 0, 2); }), "empty or reversed");
  CHECK_CONTAINS(fault_of([&] { cuprim::crossed(halves, cuprim::binned(one, two)); }),
                 "sizes disagree");
  const auto many = cuprim::binned(two, 0, 1, std::size_t{1} << 40U);
  CHECK_CONTAINS(fault_of([&] { cuprim::crossed(many, many); }), "overflows");
  CHECK_CONTAINS(
      fault_of([&] { cuprim::bincount(cuprim::cpu{}, cuprim::crossed(halves, halves), counts); }),
      "the samples are for 4 bins, and there are 3");
}

CPU_TEST("integer samples meet integer edges with no rounding") {
  const std::vector<std::uint64_t> samples{0, INT64_MAX - 1, INT64_MAX, UINT64_MAX};
  const std::vector<std::int64_t> edges{INT64_MIN, -1, INT64_MAX - 1, INT64_MAX};
  std::vector<int> counts(3);
  cuprim::bincount(cuprim::cpu{}, cuprim::binned(samples, edges), counts);
  CHECK_SAME(counts, {0, 1, 2});
}
