// The kernels that eliminate take the longest to compile, so each type of each has its own file in instances/.
#pragma once

#include "cuda/batched/launchers.h"

namespace batched {

template <class T> cudaError_t launch_factor_as(const launch_target *target, const small_request &request);
template <class T> cudaError_t launch_checked_as(const launch_target *target, const small_request &request);
template <class T> cudaError_t launch_definite_as(const launch_target *target, const small_request &request);
template <class T>
cudaError_t launch_invert_as(const launch_target *target, view a, view x, bool check, verdict_sink sink);

} // namespace batched
