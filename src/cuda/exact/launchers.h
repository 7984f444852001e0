/* The launchers of the kernels for exact determinants, whose contracts are those of the back end's slots. They compute
 * in integers, which are fast on every card. */
#ifndef CROUT_CUDA_EXACT_LAUNCHERS_H
#define CROUT_CUDA_EXACT_LAUNCHERS_H

#include "backend/exact.h"
#include "cuda/arch/target.h"

enum { MODULAR_LEAF_COLUMNS = 64, MAX_FUSED_MODULAR_ORDER = 32 };

BEGIN_C_LINKAGE

cudaError_t launch_hadamard_bounds(const launch_target *target, view a, view bounds);
cudaError_t launch_take_residues(const launch_target *target, view out, view a, modular_group group);
cudaError_t launch_reduce_modulo(const launch_target *target, view a, modular_group group);
cudaError_t launch_invert_leaf_modulo(const launch_target *target, view a, int64_t first, int64_t width,
                                      modular_group group);
cudaError_t launch_solve_leaf_modulo(const launch_target *target, view inverse, view b, modular_group group);
cudaError_t launch_small_residues(const launch_target *target, view a, modular_group group, int64_t count);

END_C_LINKAGE

#endif
