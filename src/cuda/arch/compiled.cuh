// The architecture that this pass of nvcc compiles for, and how the host learns which pass's code the driver loaded.
//
// Code that needs a capability stands under `#if COMPILED_WITH(needs)`. A kernel that is left without its body calls
// __trap() in the #else, so that launching it by mistake is an error and never a wrong result.
#pragma once

#include "cuda/arch/capabilities.h"

#include <cuda_runtime.h>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "The kernels rely on independent thread scheduling; crout needs compute capability 7.5"
#endif

// nvcc 12.0 lacks st.async, so its code for Hopper keeps to the instructions of sm_80.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 800
#define COMPILED_ARCHITECTURE ARCH_SM75
#define COMPILED_CAPABILITIES SM75_CAPABILITIES
#elif __CUDA_ARCH__ < 900 || CUDART_VERSION < 12010
#define COMPILED_ARCHITECTURE ARCH_SM80
#define COMPILED_CAPABILITIES SM80_CAPABILITIES
#elif !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#define COMPILED_ARCHITECTURE ARCH_SM90
#define COMPILED_CAPABILITIES SM90_CAPABILITIES
#else
#define COMPILED_ARCHITECTURE ARCH_SM90A
#define COMPILED_CAPABILITIES SM90A_CAPABILITIES
#endif

#define COMPILED_WITH(needs) HAS_ALL(COMPILED_CAPABILITIES, needs)

// A kernel's PTX and binary versions are 90 for both sm_90 and sm_90a. So a marker kernel states its architecture in
// its launch bounds, as a number of warps, which the host can read without a launch or a wait.
#define ARCHITECTURE_MARK __launch_bounds__(32 * (COMPILED_ARCHITECTURE + 1))

// Bounds that are no mark give the oldest architecture, whose kernels are in every build.
inline int marked_architecture(const cudaFuncAttributes &marker)
{
    for (int architecture = 0; architecture < ARCH_COUNT; architecture++)
        if (marker.maxThreadsPerBlock == 32 * (architecture + 1))
            return architecture;
    return ARCH_SM75;
}
