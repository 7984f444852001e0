#include "cuda/batched/definite.cuh"

template cudaError_t batched::launch_definite_as<float>(const launch_target *, const small_request &);
