#include "cuda/arch/code.h"

#include "cuda/arch/capabilities.h"

#include <string.h>

/* The build defines BUILT_CODE as a list of gpu_code, with machine code before PTX, and the newest of each first. */
static const gpu_code BUILT[] = {BUILT_CODE};

static bool serves(gpu_code code, int capability)
{
    if (code.architecture == ARCH_SM90A)
        return capability == code.capability;
    return capability >= code.capability && (code.form == PTX_CODE || capability / 10 == code.capability / 10);
}

gpu_code code_for(int capability)
{
    for (size_t i = 0; i < sizeof BUILT / sizeof *BUILT; i++)
        if (serves(BUILT[i], capability))
            return BUILT[i];
    return (gpu_code){NO_CODE, 0, ARCH_SM75};
}

/* A build with profile code defines PROFILE_CODE_FOR as the capability that can run it, or as -1 for any. */
#ifdef PROFILE_CODE_FOR
extern const profile_kernel *profile_kernels_sm75, *profile_kernels_sm80;
#else
#define PROFILE_CODE_FOR 0
static const profile_kernel *const profile_kernels_sm75 = NULL, *const profile_kernels_sm80 = NULL;
#endif

bool has_profile_code(int capability, int architecture)
{
    return architecture <= ARCH_SM80 && (PROFILE_CODE_FOR == capability || PROFILE_CODE_FOR < 0);
}

const void *find_profile_kernel(int architecture, const char *name)
{
    const profile_kernel *each = architecture == ARCH_SM75 ? profile_kernels_sm75 : profile_kernels_sm80;
    while (each && strcmp(each->name, name) != 0)
        each = each->next;
    return each ? each->kernel : NULL;
}
