/* What each architecture has that the kernels can use. The host asks target_has(), and device code COMPILED_WITH().
 * These are macros so that #if can test them. */
#ifndef CROUT_CUDA_ARCH_CAPABILITIES_H
#define CROUT_CUDA_ARCH_CAPABILITIES_H

#define GPU_CP_ASYNC 0x001u         /* cp.async, from global to shared memory */
#define GPU_WARP_REDUCE 0x002u      /* redux.sync */
#define GPU_DEPENDENT_LAUNCH 0x004u /* programmatic dependent launch */
#define GPU_CLUSTERS 0x008u         /* thread-block clusters, with st.async and the mbarriers that count its bytes */
#define GPU_TMA 0x010u              /* the Tensor Memory Accelerator, and the mbarriers that count its bytes */
#define GPU_FP64_MMA 0x020u         /* FP64 tensor cores, with mma.sync in the shapes m16n8k8 and m16n8k16 */
#define GPU_LARGE_SHARED 0x040u     /* 227 KB of shared memory for a block */
#define GPU_WGMMA 0x080u            /* wgmma, the asynchronous product of a warpgroup */
#define GPU_SETMAXNREG 0x100u       /* setmaxnreg, which moves registers between warpgroups */

/* An architecture is a compiler's target, and serves every GPU up to the next one here. GPUs after Hopper count as
 * ARCH_SM80, because no kernel that needs more has been planned or tested for them. */
#define ARCH_SM75 0
#define ARCH_SM80 1
#define ARCH_SM90 2
#define ARCH_SM90A 3
#define ARCH_COUNT 4

#define SM75_CAPABILITIES 0u
#define SM80_CAPABILITIES (SM75_CAPABILITIES | GPU_CP_ASYNC | GPU_WARP_REDUCE)
#define SM90_CAPABILITIES                                                                                              \
    (SM80_CAPABILITIES | GPU_DEPENDENT_LAUNCH | GPU_CLUSTERS | GPU_TMA | GPU_FP64_MMA | GPU_LARGE_SHARED)
#define SM90A_CAPABILITIES (SM90_CAPABILITIES | GPU_WGMMA | GPU_SETMAXNREG)

#define HAS_ALL(capabilities, needs) (((capabilities) & (needs)) == (needs))

#endif
