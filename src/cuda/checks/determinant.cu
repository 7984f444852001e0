// Multiplies the pivots of each member, a block a member, as mantissas and exponents so that nothing overflows.
#include "cuda/checks/checks.h"
#include "cuda/launch.cuh"

namespace {

constexpr int MAX_THREADS = 512;

template <class T>
__global__ void __launch_bounds__(MAX_THREADS)
    multiply_pivots(Matrix<T> diagonal, Matrix<int> pivots, Matrix<int> exponents, Matrix<int> findings,
                    determinant_sink sink)
{
    crout_determinant *partial = dynamic_shared<crout_determinant>();
    const int member = blockIdx.x, thread = threadIdx.x;
    await_previous_kernel();
    const int exponent = thread == 0 && exponents.data ? *exponents.member(member).data : 0;
    crout_determinant product = make_determinant(real_scalar(1), exponent);
    for (int64_t i = thread; i < diagonal.rows; i += blockDim.x) {
        const T pivot = diagonal.member(member).value(i);
        const bool swaps = i < pivots.rows && pivots.member(member)(i) != i;
        product = determinant_product(product, make_determinant(to_scalar(swaps ? -pivot : pivot), 0));
    }
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (thread >= half && thread < 2 * half)
            partial[thread] = product;
        __syncthreads();
        if (thread < half)
            product = determinant_product(product, partial[thread + half]);
    }
    if (thread == 0)
        deliver_determinant(sink, member,
                            spoils_determinant(*findings.member(member).data) ? make_determinant(real_scalar(NAN), 0)
                                                                              : product);
}

} // namespace

extern "C" cudaError_t launch_determinant(const launch_target *target, view diagonal, view pivots, view exponents,
                                          view findings, determinant_sink sink)
{
    int threads = WARP;
    while (threads < MAX_THREADS && threads * 4 < diagonal.rows)
        threads *= 2;
    exponents.data = is_empty(exponents) ? nullptr : exponents.data;
    return for_type(diagonal.type, [&](auto zero) {
        using T = decltype(zero);
        return launch<multiply_pivots<T>>(target, {findings.count, threads, threads * sizeof(crout_determinant)},
                                          Matrix<T>(diagonal), Matrix<int>(pivots), Matrix<int>(exponents),
                                          Matrix<int>(findings), sink);
    });
}
