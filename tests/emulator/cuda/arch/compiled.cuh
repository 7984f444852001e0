// Twin of the compiled architecture. Every kernel has its body here, except in profile code, and the twin of each
// instruction fails on a device that lacks it. CROUT_EMULATOR_PLAIN_SM90=1 stands for code that was built for sm_90
// rather than sm_90a.
#pragma once

#include "cuda/arch/capabilities.h"
#include "cuda_runtime.h"

#ifndef COMPILED_CAPABILITIES
#define COMPILED_CAPABILITIES SM90A_CAPABILITIES
#endif
#define COMPILED_WITH(needs) HAS_ALL(COMPILED_CAPABILITIES, needs)
#define ARCHITECTURE_MARK

inline bool is_plain_sm90()
{
    static const char *const setting = getenv("CROUT_EMULATOR_PLAIN_SM90");
    return setting && strcmp(setting, "1") == 0;
}

inline void require_sm90a(const char *instruction)
{
    emulator::require_capability(90, instruction);
    if (is_plain_sm90() || emulator::capability() != 90)
        emulator::fail("%s needs code for sm_90a", instruction);
}

inline int marked_architecture(const cudaFuncAttributes &marker)
{
    if (marker.ptxVersion == 90)
        return is_plain_sm90() ? ARCH_SM90 : ARCH_SM90A;
    return marker.ptxVersion < 80 ? ARCH_SM75 : marker.ptxVersion < 90 ? ARCH_SM80 : ARCH_SM90;
}
