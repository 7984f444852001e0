// Makes and checks the benchmark's data where it lies, which is far quicker than moving it. None of this is timed.
#include "gpu.h"

#include <cuda_runtime.h>

namespace {

constexpr int THREADS = 128, MAX_BLOCKS = 1 << 13;

template <class Work> __global__ void for_each_kernel(int64_t count, Work work)
{
    for (int64_t i = int64_t(blockIdx.x) * THREADS + threadIdx.x; i < count; i += int64_t(gridDim.x) * THREADS)
        work(i);
}

template <class Work> void for_each(int64_t count, Work work)
{
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(count / THREADS < MAX_BLOCKS ? unsigned(count / THREADS + 1) : MAX_BLOCKS);
    config.blockDim = dim3(THREADS);
    config.stream = static_cast<cudaStream_t>(gpu_stream());
    gpu_require(cudaLaunchKernelEx(&config, for_each_kernel<Work>, count, work), "launching a kernel of the benchmark");
}

struct Fill {
    crout_view packed;
    pattern kind;
    uint64_t seed;

    __device__ void operator()(int64_t i) const { fill_real(&packed, kind, seed, i); }
};

struct Point {
    char **pointers, *first;
    int64_t step;

    __device__ void operator()(int64_t i) const { pointers[i] = first + i * step; }
};

struct Multiply {
    wide *sums;
    crout_view a;
    part taken;
    const wide *x;
    int slices;

    __device__ void operator()(int64_t i) const
    {
        const int64_t row = i % a.rows;
        wide sum = {};
        for (int64_t col = i / a.rows; col < a.cols; col += slices)
            add_term(&sum, &a, taken, row, col, x);
        sums[i] = sum;
    }
};

} // namespace

void gpu_fill(crout_view packed, pattern kind, uint64_t seed)
{
    for_each(reals_in(&packed), Fill{packed, kind, seed});
}

void gpu_point_at_members(void *pointers, crout_view batch)
{
    const int64_t step = batch.batch_stride * int64_t(crout_type_size(crout_type(batch.type)));
    for_each(batch.count, Point{static_cast<char **>(pointers), static_cast<char *>(batch.data), step});
}

void gpu_multiply_wide(wide *sums, crout_view a, part taken, const wide *x, int slices)
{
    for_each(a.rows * slices, Multiply{sums, a, taken, x, slices});
}
