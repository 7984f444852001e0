#include "cuda/batched/invert.cuh"

template cudaError_t batched::launch_invert_as<Complex<float>>(const launch_target *, view, view, bool, verdict_sink);
