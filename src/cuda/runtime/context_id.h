/* Tells CUDA contexts apart, since cudaDeviceReset replaces a device's context and all that was set in it. */
#ifndef CROUT_CUDA_RUNTIME_CONTEXT_ID_H
#define CROUT_CUDA_RUNTIME_CONTEXT_ID_H

#include "base/view.h"

BEGIN_C_LINKAGE

/* The id of the context in which this thread's call works. It is never 0, and never used for another context. */
uint64_t current_context_id(void);

END_C_LINKAGE

#endif
