#include "cuda/qr/small.cuh"

template cudaError_t qr::launch_small_as<Complex<float>>(const launch_target *, const small_qr_request &, int64_t);
