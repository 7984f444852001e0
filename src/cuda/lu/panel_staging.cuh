// How a register panel is read from global memory and written back.
#pragma once

#include "cuda/matrix.cuh"
#include "cuda/ptx/async_copy.cuh"

namespace register_panel {

// A column holds all of a warp's rows, so that a thread finds its own at fixed offsets and needs only one address.
__host__ __device__ constexpr int staged_pitch(int rows_per_thread)
{
    return rows_per_thread * WARP + 1;
}

// 32 rows of the panel in shared memory, by columns. Passing through here lets either layout move in whole lines.
template <class T, int WIDTH, int PITCH> struct Staged {
    static constexpr int ROWS_AT_ONCE = WARP / WIDTH;
    T *entries; // with room for the panel's own columns, which may be fewer than WIDTH

    __device__ void fetch(const Matrix<T> &a, int top, int lane) const
    {
        const int row = a.along_rows ? lane / WIDTH : lane, col = a.along_rows ? lane % WIDTH : 0;
        const int rows_left = int(a.rows) - top - row;
        const int count = col >= a.cols || rows_left <= 0 ? 0
                          : a.along_rows                  ? (rows_left + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE
                                                          : int(a.cols);
        const int64_t stride = a.along_rows ? ROWS_AT_ONCE * a.row_stride : a.col_stride;
        const T *from = &a(top + row, col);
        T *to = entries + col * PITCH + row;
#pragma unroll 8
        for (int e = 0; e < WIDTH; e++, from += stride, to += a.along_rows ? ROWS_AT_ONCE : PITCH)
            if (e < count)
                copy_async(to, from);
    }

    // Each lane's row goes to its `position`, unless that is negative.
    __device__ void store(const Matrix<T> &a, int position, int lane) const
    {
        constexpr int BATCH = WIDTH < 8 ? WIDTH : 8;
        const int cols = int(a.cols);
#pragma unroll 1
        for (int first = 0; first < WIDTH; first += BATCH) {
            T values[BATCH];
            if (a.along_rows) {
                int rows[BATCH];
#pragma unroll
                for (int e = 0; e < BATCH; e++) {
                    const int owner = (first + e) * ROWS_AT_ONCE + lane / WIDTH;
                    values[e] = entries[min(lane % WIDTH, cols - 1) * PITCH + owner];
                    rows[e] = from_lane(position, owner);
                }
#pragma unroll
                for (int e = 0; e < BATCH; e++)
                    if (T *to = &a(unsigned(rows[e]), lane % WIDTH); (rows[e] >= 0) & (lane % WIDTH < cols))
                        *to = values[e];
            } else {
                T *to = &a(position, first);
#pragma unroll
                for (int e = 0; e < BATCH; e++)
                    values[e] = entries[min(first + e, cols - 1) * PITCH + lane];
#pragma unroll
                for (int e = 0; e < BATCH; e++, to += a.col_stride)
                    if ((position >= 0) & (first + e < cols))
                        *to = values[e];
            }
        }
    }
};

} // namespace register_panel
