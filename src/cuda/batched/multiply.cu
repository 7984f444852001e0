#include "cuda/batched/launchers.h"
#include "cuda/batched/multiply.cuh"
#include "cuda/batched/sizes.cuh"

cudaError_t launch_small_multiply(const launch_target *target, view c, scalar alpha, view a, view b, scalar beta)
{
    using namespace batched;
    return for_type(c.type, [&](auto zero) {
        using T = decltype(zero);
        const ShapeList<ProductShape<T, 4>, ProductShape<T, 8>, ProductShape<T, 16>, ProductShape<T, 32>> shapes;
        return for_first_shape(shapes, larger(a.cols, larger(c.rows, c.cols)), [&](auto shape) {
            return launch_multiply<decltype(shape)>(target, c, alpha, a, b, beta);
        });
    });
}
