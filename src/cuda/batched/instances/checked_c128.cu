#include "cuda/batched/checked.cuh"

template cudaError_t batched::launch_checked_as<Complex<double>>(const launch_target *, const small_request &);
