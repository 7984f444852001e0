/* Finding and loading the system's BLAS, which happens when it is first needed. */
#ifndef CROUT_CPU_BLAS_LIBRARY_H
#define CROUT_CPU_BLAS_LIBRARY_H

#include "crout.h"

#include <stdbool.h>

typedef void any_function(void);

typedef struct blas_library {
    bool loaded;
    char text[512]; /* its name and version if it is loaded, and otherwise the reason */
    any_function *gemm[CROUT_C128 + 1];
    int (*thread_count)(void); /* NULL unless it is OpenBLAS */
} blas_library;

/* Whether the process has a limit on its address space or data, under which no BLAS is to be loaded or called.
 * OpenBLAS maps large buffers for each thread, and exits or tries for ever when it can't. */
bool memory_is_limited(void);

const blas_library *system_blas(void);

#endif
