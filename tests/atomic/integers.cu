#include "grid.hpp"

EXECUTOR_TEST("8- and 16-bit integers") {
  test::check_grid<std::int8_t>(ex, "int8");
  test::check_grid<std::uint8_t>(ex, "uint8");
  test::check_grid<std::int16_t>(ex, "int16");
  test::check_grid<std::uint16_t>(ex, "uint16");
}

EXECUTOR_TEST("32- and 64-bit integers") {
  test::check_grid<int>(ex, "int");
  test::check_grid<unsigned>(ex, "unsigned");
  test::check_grid<long>(ex, "long");
  test::check_grid<unsigned long>(ex, "unsigned long");
  test::check_grid<long long>(ex, "long long");
  test::check_grid<unsigned long long>(ex, "unsigned long long");
}

CPU_TEST("the history check rejects a lost update and a detached cycle") {
  CHECK(test::is_one_history("0", "2", {"1", "0"}, {"2", "1"}));
  CHECK_FALSE(test::is_one_history("0", "1", {"0", "0"}, {"1", "1"}));
  CHECK_FALSE(test::is_one_history("0", "1", {"0", "5", "6"}, {"1", "6", "5"}));
}

CPU_TEST("128-bit integers") {
  test::check_grid<__int128_t>(cuprim::cpu{}, "int128");
  test::check_grid<__uint128_t>(cuprim::cpu{}, "uint128");
}

#if defined(__CUDACC__) && CUPRIM_TEST_OLDEST_CHIP >= 900
GPU_TEST("128-bit integers") {
  test::check_grid<__int128_t>(cuprim::gpu{}, "int128");
  test::check_grid<__uint128_t>(cuprim::gpu{}, "uint128");
}
#endif
