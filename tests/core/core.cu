#include <array>
#include <type_traits>

#include "support/test.hpp"

static_assert(std::is_trivially_copyable_v<cuprim::device_span<int>>);
static_assert(std::is_convertible_v<cuprim::device_span<int>, cuprim::device_span<const int>>);
static_assert(std::is_convertible_v<cuprim::universal_span<int>, cuprim::host_span<int>>);
static_assert(!std::is_convertible_v<cuprim::device_span<const int>, cuprim::device_span<int>>);
static_assert(!std::is_convertible_v<cuprim::device_span<int>, cuprim::host_span<int>>);
static_assert(std::is_base_of_v<std::runtime_error, cuprim::error>);
static_assert(std::is_base_of_v<cuprim::error, cuprim::out_of_memory>);
static_assert(std::is_base_of_v<cuprim::error, cuprim::argument_error>);
static_assert(std::is_base_of_v<cuprim::error, cuprim::index_error>);

CPU_TEST("CUPRIM_CHECK names the call, the place and the error") {
  int calls = 0;
  const auto failing = [&] {
    ++calls;
    return cudaErrorInvalidValue;
  };
  const int line = __LINE__ + 2;
  try {
    CUPRIM_CHECK(failing());
    FAIL("nothing was thrown");
  } catch (const cuprim::cuda_error& error) {
    CHECK(error.code() == cudaErrorInvalidValue);
    CHECK_CONTAINS(error.what(), "failing()");
    CHECK_CONTAINS(error.what(), "core.cu:" + std::to_string(line));
    CHECK_CONTAINS(error.what(), "cudaErrorInvalidValue");
  }
  CHECK(calls == 1);
  CHECK_THROWS_AS(CUPRIM_CHECK(cudaErrorMemoryAllocation), cuprim::out_of_memory);
  CHECK_NOTHROW(CUPRIM_CHECK(cudaSuccess));
}

CPU_TEST("a subspan lies inside its span") {
  std::array<int, 5> items{10, 11, 12, 13, 14};
  const cuprim::host_span all{items.data(), items.size()};
  CHECK(all.subspan(1, 3).size() == 3);
  CHECK(all.subspan(1, 3)[2] == 13);
  CHECK(all.subspan(2).end() == all.end());
  CHECK(all.subspan(5).empty());
  CHECK_THROWS_AS(static_cast<void>(all.subspan(6)), cuprim::argument_error);
  CHECK_THROWS_AS(static_cast<void>(all.subspan(3, 3)), cuprim::argument_error);
  CHECK_THROWS_AS(static_cast<void>(all.subspan(2, SIZE_MAX)), cuprim::argument_error);
}

CPU_TEST("a range takes a size or an end") {
  const std::vector<int> items(7);
  CHECK(cuprim::host_range{items.begin(), items.end()}.size() == 7);
  CHECK(cuprim::host_range{items.data(), 0}.size() == 0);
  CHECK_THROWS_AS(cuprim::host_range(items.end(), items.begin()), cuprim::argument_error);
}

CPU_TEST("executors check what they are given") {
  CHECK(cuprim::cpu{3}.threads() == 3);
  CHECK(cuprim::cpu{0}.threads() == cuprim::cpu{}.threads());
  CHECK_THROWS_AS(cuprim::cpu{-1}, cuprim::argument_error);
  if (cuprim::gpu_count() == 0) {
    CHECK_CONTAINS(test::message_of<cuprim::cuda_error>([] { return cuprim::gpu{}; }),
                   "no usable GPU");
  }
}

CPU_TEST("weighted rows have no member whose offset MSVC and the device disagree on") {
  // They do on a first member that shares the class's empty base, which this ABI pads in front of.
  namespace detail = cuprim::detail;
  using elements = detail::view<float, const float*, detail::space::device>;
  using rows = detail::zipped_rows<float, detail::rows_view<elements>, elements, int*>;
  CHECK(sizeof(rows) ==
        sizeof(rows::rows) + sizeof(elements) + sizeof(int*) + 2 * sizeof(std::size_t));
}
