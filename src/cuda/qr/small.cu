// Picks the instance of small.cuh for a type, and the height of a tree's leaves.
#include "cuda/qr/small_shapes.cuh"

// The least shape that holds the whole matrix or, failing that, the tallest for its width. That must at least halve it.
extern "C" int64_t small_qr_leaf_rows(int type, int64_t rows, int64_t cols)
{
    return for_type(type, [&](auto zero) {
        int64_t height = 0;
        const auto shapes = qr::shapes_for<decltype(zero), qr::SOLVE_SLOTS>();
        const auto note_height = [&](auto shape) { height = decltype(shape)::HEIGHT; };
        if (qr::for_first_shape(shapes, rows, cols, note_height))
            return height;
        while (qr::for_first_shape(shapes, height + 1, cols, note_height))
            ;
        return height >= 2 * cols ? height : 0;
    });
}

extern "C" cudaError_t launch_small_qr(const launch_target *target, const small_qr_request *request)
{
    const view a = request->a;
    const int64_t leaf_rows =
        request->goal == SMALL_QR_LEAVES ? small_qr_leaf_rows(a.type, a.rows, request->out.cols) : 0;
    return for_type(a.type,
                    [&](auto zero) { return qr::launch_small_as<decltype(zero)>(target, *request, leaf_rows); });
}
