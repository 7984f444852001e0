// Twin of TMA transfers through a tensor map, each of which is done as late as it could be.
#pragma once

#include "cuda/ptx/mbarrier.cuh"

constexpr int BOX_ROWS = 16;

struct TensorMap {
    double *data;
    int64_t rows, cols, col_stride;
    int box_cols;

    cudaError_t describe(void *first, int64_t height, int64_t width, int64_t stride, int box_width)
    {
        *this = {static_cast<double *>(first), height, width, stride, box_width};
        const bool aligned = reinterpret_cast<uintptr_t>(first) % 16 == 0 && stride % 2 == 0;
        return aligned && stride >= height ? cudaSuccess : cudaErrorInvalidValue;
    }

    void load(void *box, int row, int col, Mbarrier *barrier) const
    {
        const int bytes = box_cols * BOX_ROWS * int(sizeof(double));
        emulator::poison(box, bytes);
        barrier->deliver(bytes, [=, *this] {
            each_entry(box, row, col, [](double &inside, const double *outside) { inside = outside ? *outside : 0; });
        });
    }

    void load_multicast(void *box, int row, int col, Mbarrier *barrier) const
    {
        for (int rank = 0; rank < 2; rank++)
            load(emulator::in_block(rank, box), row, col, static_cast<Mbarrier *>(emulator::in_block(rank, barrier)));
    }

    void prefetch(int, int) const {}

    void store(void *box, int row, int col, bool adding) const
    {
        if (shared_address(box) % 1024 != 0)
            emulator::fail("a box must start at a multiple of 1024 bytes");
        if (rows % 2 != 0)
            emulator::fail("a store would write the entry below an odd column");
        emulator::defer(emulator::BULK_COPIES, [=, *this] {
            each_entry(box, row, col, [=](double inside, double *outside) {
                if (outside)
                    *outside = adding ? *outside + inside : inside;
            });
        });
        emulator::commit(emulator::BULK_COPIES);
    }

    template <class Visit> void each_entry(void *box, int row, int col, Visit visit) const
    {
        for (int j = 0; j < box_cols; j++)
            for (int i = 0; i < BOX_ROWS; i++)
                visit(static_cast<double *>(box)[j * BOX_ROWS + (i ^ j % 8 * 2)],
                      row + i < rows && col + j < cols ? data + row + i + (col + j) * col_stride : nullptr);
    }
};

inline void fence_proxy_async_shared()
{
}

template <int PENDING> void await_tma_stores()
{
    emulator::await_groups(emulator::BULK_COPIES, PENDING);
}
