/* The GPU's table of primitives. */
#include "cuda/primitives.h"
#include "cuda/runtime/stream.h"

const backend cuda_backend = {&cuda_runtime,  &cuda_elementwise, &cuda_gemm,   &cuda_trsm, &cuda_lu,
                              &cuda_cholesky, &cuda_qr,          &cuda_checks, &cuda_exact};
