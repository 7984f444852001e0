/* What each architecture has that the kernels can use. The host asks target_has(), and device code COMPILED_WITH().
 * These are macros so that #if can test them. */
#ifndef CROUT_CUDA_ARCH_CAPABILITIES_H
#define CROUT_CUDA_ARCH_CAPABILITIES_H

#define GPU_HALF_MMA 0x001u         /* f16 tensor cores, with ldmatrix and mma.sync in the shape m16n8k8 */
#define GPU_HALF_MMA_K16 0x002u     /* the shape m16n8k16 too */
#define GPU_CP_ASYNC 0x004u         /* cp.async, from global to shared memory */
#define GPU_WARP_REDUCE 0x008u      /* redux.sync */
#define GPU_FP64_MMA 0x010u         /* FP64 tensor cores, with mma.sync in the shape m8n8k4 */
#define GPU_FP64_MMA_M16 0x020u     /* the shapes m16n8k8 and m16n8k16 too */
#define GPU_DEPENDENT_LAUNCH 0x040u /* programmatic dependent launch */
#define GPU_CLUSTERS 0x080u         /* thread-block clusters, with st.async and the mbarriers that count its bytes */
#define GPU_TMA 0x100u              /* the Tensor Memory Accelerator, and the mbarriers that count its bytes */
#define GPU_WGMMA 0x200u            /* wgmma, the asynchronous product of a warpgroup */
#define GPU_SETMAXNREG 0x400u       /* setmaxnreg, which moves registers between warpgroups */
#define GPU_INT8_MMA 0x800u         /* int8 tensor cores, with mma.sync in the shape m8n8k16 */
#define GPU_INT8_MMA_K32 0x1000u    /* the shape m16n8k32 too */

/* An architecture is a set of instructions that the kernels are compiled to. It serves every GPU up to the next one
 * here, and ARCH_SM90 also serves Blackwell and what comes after. ARCH_SM90A is Hopper's alone. */
#define ARCH_SM75 0
#define ARCH_SM80 1
#define ARCH_SM90 2
#define ARCH_SM90A 3
#define ARCH_COUNT 4

#define SM75_CAPABILITIES (GPU_HALF_MMA | GPU_INT8_MMA)
#define SM80_CAPABILITIES                                                                                              \
    (SM75_CAPABILITIES | GPU_HALF_MMA_K16 | GPU_INT8_MMA_K32 | GPU_CP_ASYNC | GPU_WARP_REDUCE | GPU_FP64_MMA)
#define SM90_CAPABILITIES (SM80_CAPABILITIES | GPU_FP64_MMA_M16 | GPU_DEPENDENT_LAUNCH | GPU_CLUSTERS | GPU_TMA)
#define SM90A_CAPABILITIES (SM90_CAPABILITIES | GPU_WGMMA | GPU_SETMAXNREG)

#define HAS_ALL(capabilities, needs) (((capabilities) & (needs)) == (needs))

#endif
