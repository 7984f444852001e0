// Compiled as C++ and as CUDA. C++ users may wrap a C header in extern "C" themselves.
extern "C" {
#include <crout.h>
}

static_assert(crout_entry<const std::complex<float>>::type == CROUT_C64, "the type comes from the pointer");
static_assert(crout_entry<const double>::flags == CROUT_VIEW_READ_ONLY, "const data is read-only");
static_assert(crout_entry<double>::flags == 0, "other data may be written");

crout_status invert(const std::complex<double> *a, std::complex<double> *x, int n)
{
    return crout_inv(nullptr, crout_by_rows(a, n, n), crout_by_cols(x, n, n), nullptr);
}

#ifdef __CUDACC__
__global__ void count_bad_members(const crout_report *reports, int *count)
{
    atomicAdd(count, reports[threadIdx.x].verdict != CROUT_OK);
}

crout_view on_first_gpu(float2 *data, int n)
{
    return crout_on_device(crout_by_cols(data, n, n), 0);
}
#endif
