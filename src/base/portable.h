/* Macros for the few headers that serve both C on the host and kernels on the device. */
#ifndef CROUT_BASE_PORTABLE_H
#define CROUT_BASE_PORTABLE_H

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__ inline
#else
#define HOST_AND_DEVICE static inline
#endif

#ifdef __cplusplus
#define BEGIN_C_LINKAGE extern "C" {
#define END_C_LINKAGE }
#else
#define BEGIN_C_LINKAGE
#define END_C_LINKAGE
#endif

#endif
