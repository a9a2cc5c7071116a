/* A C library built on cuprim. The arrays of a call are all on the host or all on one GPU. For
 * arrays on a GPU, `stream` is the cudaStream_t to work on, or null. */
#ifndef KERNELS_H
#define KERNELS_H

#include <cuprim/interop/status.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Doubles each item. For an array on a GPU it does not wait. */
cuprim_status kernels_twice(float* items, int64_t count, void* stream);

/* sums[indices[i]] += values[i], exactly. It waits, to report an invalid index. */
cuprim_status kernels_scatter_add_exact(const int64_t* indices, const float* values, int64_t count,
                                        float* sums, int64_t bins, void* stream);

/* Why this thread's latest call failed. */
const char* kernels_last_error(void);

/* Where work on host arrays runs. */
const char* kernels_host_executor(void);

#ifdef __cplusplus
}
#endif

#endif
