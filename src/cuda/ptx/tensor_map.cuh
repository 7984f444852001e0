// TMA transfers through a tensor map, between a matrix of doubles and boxes of it in shared memory. TMA reads zeros
// beyond the matrix's edges, and writes no 16-byte piece that lies wholly there.
//
// A box starts at a multiple of 1024 bytes, and is a run of columns of 16 entries. It has the 128-byte swizzle: the
// 16-byte piece p of its column j lies at place p ^ j % 8 in that column.
#pragma once

#include "cuda/ptx/mbarrier.cuh"

#include <cuda.h>
#include <cuda_runtime.h>

constexpr int BOX_ROWS = 16;

struct TensorMap {
    CUtensorMap encoded;

    // Encodes the map of a matrix that is stored by columns, each of which starts at a multiple of 16 bytes.
    cudaError_t describe(void *data, int64_t rows, int64_t cols, int64_t col_stride, int box_cols)
    {
        void *encode = nullptr;
#if CUDART_VERSION >= 12050
        const cudaError_t error =
            cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
#else
        const cudaError_t error = cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &encode, cudaEnableDefault);
#endif
        if (error != cudaSuccess || !encode)
            return cudaErrorNotSupported;
        const cuuint64_t sizes[] = {cuuint64_t(rows), cuuint64_t(cols)}, stride = col_stride * sizeof(double);
        const cuuint32_t box[] = {BOX_ROWS, cuuint32_t(box_cols)}, steps[] = {1, 1};
        const CUresult result = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
            &encoded, CU_TENSOR_MAP_DATA_TYPE_FLOAT64, 2, data, sizes, &stride, box, steps,
            CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
            CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
        return result == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue;
    }

    // The functions below need GPU_TMA, and a map that is a __grid_constant__ parameter.

    // Starts to load a box, and counts all of its bytes on `barrier`.
    __device__ void load(void *box, int row, int col, Mbarrier *barrier) const
    {
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     "[%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(box)),
                     "l"(this), "r"(row), "r"(col), "r"(shared_address(barrier))
                     : "memory");
    }

    // Loads the box into both blocks of a cluster of two.
    __device__ void load_multicast(void *box, int row, int col, Mbarrier *barrier) const
    {
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                     "[%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(box)),
                     "l"(this), "r"(row), "r"(col), "r"(shared_address(barrier)), "h"(uint16_t(3))
                     : "memory");
    }

    // Asks for the box to be brought into the L2 cache.
    __device__ void prefetch(int row, int col) const
    {
        asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];" ::"l"(this), "r"(row), "r"(col));
    }

    // Starts to write the box into the matrix, or to add it with IEEE rounding.
    __device__ void store(const void *box, int row, int col, bool adding) const
    {
        if (adding)
            asm volatile("cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%1, {%2, %3}], [%0];" ::"r"(
                             shared_address(box)),
                         "l"(this), "r"(row), "r"(col)
                         : "memory");
        else
            asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%1, {%2, %3}], [%0];" ::"r"(
                             shared_address(box)),
                         "l"(this), "r"(row), "r"(col)
                         : "memory");
        asm volatile("cp.async.bulk.commit_group;");
    }
};

// Makes what this thread has written to shared memory visible to TMA.
__device__ inline void fence_proxy_async_shared()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Waits until at most PENDING of this thread's TMA stores are still reading their boxes.
template <int PENDING> __device__ inline void await_tma_stores()
{
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}
