#include "cuda/batched/factor.cuh"

template cudaError_t batched::launch_factor_as<Complex<double>>(const launch_target *, const small_request &);
