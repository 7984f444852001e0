/* The groups of the GPU's table. Each is filled in beside its kernels. */
#ifndef CROUT_CUDA_PRIMITIVES_H
#define CROUT_CUDA_PRIMITIVES_H

#include "backend/backend.h"

extern const runtime_primitives cuda_runtime;
extern const elementwise_primitives cuda_elementwise;
extern const gemm_primitives cuda_gemm;
extern const trsm_primitives cuda_trsm;
extern const lu_primitives cuda_lu;
extern const cholesky_primitives cuda_cholesky;
extern const qr_primitives cuda_qr;
extern const check_primitives cuda_checks;
extern const exact_primitives cuda_exact;

#endif
