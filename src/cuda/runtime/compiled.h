/* What can be said about the build's kernels without starting a GPU. */
#ifndef CROUT_CUDA_RUNTIME_COMPILED_H
#define CROUT_CUDA_RUNTIME_COMPILED_H

#include "base/view.h"

BEGIN_C_LINKAGE

/* The lowest compute capability that the kernels were compiled for, such as 75 for 7.5. */
int min_compiled_capability(void);

END_C_LINKAGE

#endif
