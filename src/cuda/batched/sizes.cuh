// The compiled sizes, and the shape that measured fastest for each.
#pragma once

#include "cuda/batched/warp_group.cuh"

namespace batched {

template <class... Shapes> struct ShapeList {
};

template <class T> constexpr auto shapes_for()
{
    if constexpr (sizeof(T) == 4)
        return ShapeList<Shape<T, 1, 3, 1, 64, 3>, Shape<T, 1, 4, 1, 64>, Shape<T, 2, 4, 1, 96>, Shape<T, 4, 4>,
                         Shape<T, 8, 3>, Shape<T, 32, 1, 1, 80>, Shape<T, 16, 3, 2>, Shape<T, 32, 2, 2>,
                         Shape<T, 32, 3, 4>, Shape<T, 32, 4, 8>>{};
    else if constexpr (sizeof(T) == 8)
        return ShapeList<Shape<T, 1, 4, 1, 96>, Shape<T, 4, 2, 1, 96>, Shape<T, 8, 2>, Shape<T, 32, 1>,
                         Shape<T, 32, 2, 4>, Shape<T, 32, 4, 8, 255>>{};
    else
        return ShapeList<Shape<T, 2, 2, 1, 96, 2>, Shape<T, 4, 2, 1, 128, 2>, Shape<T, 16, 1, 1, 128, 2>,
                         Shape<T, 32, 1, 2, 128, 2>, Shape<T, 32, 2, 8, 128, 2>>{};
}

// In Cholesky's kernel a matrix keeps to one warp. Larger matrices are as fast in its tile kernel.
template <class T> constexpr auto definite_shapes_for()
{
    if constexpr (sizeof(T) == 4)
        return ShapeList<Shape<T, 1, 3, 1, 64, 3>, Shape<T, 1, 4, 1, 64>, Shape<T, 2, 4, 1, 80>, Shape<T, 8, 2, 1, 64>,
                         Shape<T, 16, 2, 1, 96>, PairShape<T, 16, 3, 168>, PairShape<T, 32, 2, 168>>{};
    else if constexpr (sizeof(T) == 8)
        return ShapeList<Shape<T, 1, 4, 1, 96>, Shape<T, 4, 2, 1, 80>, Shape<T, 8, 2, 1, 96>, Shape<T, 16, 2, 1, 168>,
                         PairShape<T, 16, 3, 255>>{};
    else
        return ShapeList<Shape<T, 2, 2, 1, 96, 2>, Shape<T, 4, 2, 1, 128, 2>, Shape<T, 16, 1, 1, 128, 2>>{};
}

// Calls `launcher` with the first shape that holds `size`.
template <class... Shapes, class Launcher>
cudaError_t for_first_shape(ShapeList<Shapes...>, int64_t size, Launcher launcher)
{
    cudaError_t error = cudaErrorNotSupported;
    (void)((size <= Shapes::SIZE && (error = launcher(Shapes{}), true)) || ...);
    return error;
}

template <class T, class Launcher> cudaError_t for_shape_of(view a, Launcher launcher)
{
    return for_first_shape(shapes_for<T>(), larger(a.rows, a.cols), launcher);
}

} // namespace batched
