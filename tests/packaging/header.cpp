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
#include <cuda/std/complex>
#include <thrust/complex.h>

static_assert(crout_entry<thrust::complex<float>>::type == CROUT_C64, "Thrust's complex type is known");
static_assert(crout_entry<const thrust::complex<double>>::type == CROUT_C128, "also in double precision");
static_assert(crout_entry<cuda::std::complex<float>>::type == CROUT_C64, "so is libcu++'s");
static_assert(crout_entry<const cuda::std::complex<double>>::flags == CROUT_VIEW_READ_ONLY, "with its constness");

crout_status multiply(const thrust::complex<double> *a, cuda::std::complex<double> *c, int n)
{
    return crout_mul(nullptr, crout_by_rows(a, n, n), crout_by_cols(a, n, n), crout_by_rows(c, n, n));
}

__global__ void count_bad_members(const crout_report *reports, int *count)
{
    atomicAdd(count, reports[threadIdx.x].verdict != CROUT_OK);
}

crout_view on_first_gpu(float2 *data, int n)
{
    return crout_on_device(crout_by_cols(data, n, n), 0);
}
#endif
