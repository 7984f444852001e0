/* The fused kernels for small matrices. Where there is none for the size, or the device has too little shared memory
 * for it, a launcher does nothing and returns cudaErrorNotSupported. Strides in bytes must fit in an int.
 * A sink with no `first` asks for the arithmetic alone. */
#ifndef CROUT_CUDA_BATCHED_LAUNCHERS_H
#define CROUT_CUDA_BATCHED_LAUNCHERS_H

#include "base/determinant.h"
#include "base/verdict.h"
#include "cuda/arch/target.h"

typedef enum small_goal { SMALL_FACTORS, SMALL_DETERMINANT, SMALL_SOLUTION, SMALL_INVERSE } small_goal;

/* The fields that the goal doesn't use stay zero. */
typedef struct small_request {
    small_goal goal;
    view a, b, out, pivots;
    int64_t pivot_offset;
    determinant_sink determinants;
    verdict_sink sink;
    view findings;  /* of kept factors */
    unsigned flags; /* crout_lu_solve's */
} small_request;

BEGIN_C_LINKAGE

/* The largest order that launch_small_factor is sure to factor on this target. */
int largest_small_size(const launch_target *target, int type);

cudaError_t launch_small_factor(const launch_target *target, const small_request *request);
cudaError_t launch_small_checked(const launch_target *target, const small_request *request);
/* This one alone takes SMALL_INVERSE, and it checks nothing. */
cudaError_t launch_small_definite(const launch_target *target, const small_request *request);
/* Solves with the factors in `a`, which are LU's if there are pivots, and otherwise Cholesky's. */
cudaError_t launch_small_solve_factored(const launch_target *target, const small_request *request);
cudaError_t launch_small_invert(const launch_target *target, view a, view x, bool check, verdict_sink sink);
cudaError_t launch_small_trsm(const launch_target *target, view lower, bool unit, scalar alpha, view b, view x,
                              verdict_sink sink);
cudaError_t launch_small_multiply(const launch_target *target, view c, scalar alpha, view a, view b, scalar beta);

END_C_LINKAGE

#endif
