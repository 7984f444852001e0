#include "cuda/batched/checked.cuh"

template cudaError_t batched::launch_checked_as<Complex<float>>(const launch_target *, const small_request &);
