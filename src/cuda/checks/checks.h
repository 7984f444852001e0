/* The kernels behind backend/checks.h. Those with `skip` do nothing while it points to a flag that is set. */
#ifndef CROUT_CUDA_CHECKS_CHECKS_H
#define CROUT_CUDA_CHECKS_CHECKS_H

#include "backend/checks.h"
#include "checking/device/task.h"
#include "cuda/arch/target.h"

BEGIN_C_LINKAGE

cudaError_t launch_inspect(const launch_target *target, view a, inspection kind, view findings);
cudaError_t launch_conclude(const launch_target *target, view findings, view result, verdict_sink sink);
cudaError_t launch_determinant(const launch_target *target, view diagonal, view pivots, view exponents, view findings,
                               determinant_sink sink);
cudaError_t launch_measure_runs(const launch_target *target, view out, crout_norm_kind kind, view a);

cudaError_t launch_reduce_rows(const launch_target *target, view out, row_reduction kind, view a, scale_exponents s,
                               const int32_t *skip);
cudaError_t launch_rescale(const launch_target *target, view out, view in, scale_exponents s, bool sizes,
                           const int32_t *skip);
cudaError_t launch_residual(const launch_target *target, view a, scale_exponents s, residual_views v,
                            const int32_t *skip);
cudaError_t launch_task(const launch_target *target, const task *t, const int32_t *skip);

END_C_LINKAGE

#endif
