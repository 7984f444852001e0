/* What can be said about the build's kernels without starting a GPU. Capabilities are numbers such as 75 for 7.5. */
#ifndef CROUT_CUDA_ARCH_CODE_H
#define CROUT_CUDA_ARCH_CODE_H

#include "base/view.h"

typedef enum code_form { NO_CODE, MACHINE_CODE, PTX_CODE } code_form;

typedef struct gpu_code {
    code_form form;
    int capability;   /* that it was made for */
    int architecture; /* the ARCH_ number of its instructions */
} gpu_code;

/* Profile code is a second copy of the kernels, compiled from an older architecture's source paths and instructions to
 * Hopper's machine code. Each copy lists its kernels when the library is loaded. */
typedef struct profile_kernel {
    const char *name;
    const void *kernel;
    const struct profile_kernel *next;
} profile_kernel;

BEGIN_C_LINKAGE

/* The code that the driver will choose for a card. */
gpu_code code_for(int capability);

bool has_profile_code(int capability, int architecture);
/* The kernel of this name in an architecture's profile code. Kernels that don't differ there aren't in it. */
const void *find_profile_kernel(int architecture, const char *name);

END_C_LINKAGE

#endif
