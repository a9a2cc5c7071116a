#include <complex>

#include "grid.hpp"

EXECUTOR_TEST("floats") {
  test::check_grid<__half>(ex, "half");
  test::check_grid<__nv_bfloat16>(ex, "bf16");
  test::check_grid<float>(ex, "float");
  test::check_grid<double>(ex, "double");
}

EXECUTOR_TEST("vectors and complex numbers") {
  test::check_grid<__half2, __half>(ex, "half2");
  test::check_grid<__nv_bfloat162, __nv_bfloat16>(ex, "bf16 pair");
  test::check_grid<float2, float>(ex, "float2");
  test::check_grid<float4, float>(ex, "float4");
  test::check_grid<std::complex<float>, float, true>(ex, "complex<float>");
  test::check_grid<std::complex<double>, double, true>(ex, "complex<double>");
}
