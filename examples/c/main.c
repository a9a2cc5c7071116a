/* Calls the library from C99, on arrays on the stack. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"

static void expect(int holds, const char* claim) {
  if (holds) return;
  fprintf(stderr, "wrong result: expected %s. %s\n", claim, kernels_last_error());
  exit(1);
}

static void double_first(int count) {
  float items[1024];
  for (int i = 0; i < 1024; ++i) items[i] = (float)i;
  expect(kernels_twice(items, count, NULL) == CUPRIM_OK, "doubling to succeed");
  for (int i = 0; i < 1024; ++i) {
    expect(items[i] == (float)(i < count ? 2 * i : i), "just the first items to be doubled");
  }
  printf("Doubled %d of 0..1023; the last item is %g.\n", count, items[1023]);
}

int main(void) {
  const int64_t indices[] = {0, 0, 0, 1};
  const float values[] = {1e30F, 1, -1e30F, 5};
  float sums[] = {0, 0};

  printf("Host arrays run on %s.\n", kernels_host_executor());
  double_first(1024);
  double_first(1000);
  double_first(0);

  expect(kernels_scatter_add_exact(indices, values, 4, sums, 2, NULL) == CUPRIM_OK &&
             sums[0] == 1 && sums[1] == 5,
         "sums of 1 and 5");
  printf("1e30 + 1 - 1e30 = %g\n", sums[0]);

  expect(kernels_scatter_add_exact(indices, values, 4, sums, 1, NULL) == CUPRIM_INDEX_ERROR &&
             sums[0] == 2 && sums[1] == 5,
         "an index error, with the valid indices applied");
  printf("One bin too few: %s\n", kernels_last_error());
  expect(kernels_twice(NULL, 3, NULL) == CUPRIM_ARGUMENT_ERROR, "a null array to be refused");
  printf("A null array: %s\n", kernels_last_error());
  return 0;
}
