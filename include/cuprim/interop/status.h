/* What a function built on cuprim::c::guard returns. This header is C99. */
#ifndef CUPRIM_INTEROP_STATUS_H
#define CUPRIM_INTEROP_STATUS_H

/* NOLINTNEXTLINE(modernize-use-using) */
typedef enum cuprim_status {
  CUPRIM_OK = 0,
  CUPRIM_ARGUMENT_ERROR = 1, /* outputs are as they were */
  CUPRIM_INDEX_ERROR = 2,    /* every valid index was applied */
  CUPRIM_OUT_OF_MEMORY = 3,  /* outputs are as they were */
  CUPRIM_CUDA_ERROR = 4,
  CUPRIM_OTHER_ERROR = 5
} cuprim_status;

#endif
