#include "cuda/batched/checked.cuh"

template cudaError_t batched::launch_checked_as<double>(const launch_target *, const small_request &);
