// The reduction of split-K: sums the products of the depth's slices into C. With few slices a thread takes several
// entries. With more, a few threads share each entry, so that hundreds of slices of a small result don't form one long
// chain of reads. The order of the sum is fixed.
#include "cuda/elementwise/sweep.cuh"
#include "cuda/gemm/problem.cuh"

namespace {

constexpr int THREADS = 256, FEW_SLICES = 16, ROWS_PER_THREAD = 4;

template <class T>
__global__ void __launch_bounds__(SWEEP_THREADS)
    sum_few_slices(Sweep<ROWS_PER_THREAD> sweep, Matrix<T> c, triangle_of_c triangle, LinearCombination<T> combination,
                   const T *slices, int count, const int32_t *skip)
{
    const Place at = sweep.place();
    await_previous_kernel();
    if (!at.inside || is_skipped(skip))
        return;
    const auto is_wanted = [&](int i) { return at.row(i) < c.rows && touches(triangle, at.row(i), at.col, 1, 1); };
    const T *column = slices + (at.member * c.cols + at.col) * c.rows;
    c = c.member(at.member);
    T old[ROWS_PER_THREAD], sums[ROWS_PER_THREAD] = {};
#pragma unroll
    for (int i = 0; i < ROWS_PER_THREAD; i++)
        old[i] = is_wanted(i) && combination.reads_c ? c(at.row(i), at.col) : T{};
#pragma unroll 2
    for (int slice = 0; slice < count; slice++, column += c.rows * c.cols * c.count)
#pragma unroll
        for (int i = 0; i < ROWS_PER_THREAD; i++)
            sums[i] = sums[i] + (is_wanted(i) ? column[at.row(i)] : T{});
#pragma unroll
    for (int i = 0; i < ROWS_PER_THREAD; i++)
        if (is_wanted(i))
            c(at.row(i), at.col) = combination(sums[i], old[i]);
}

template <class T>
__global__ void split_k_reduction(Matrix<T> c, triangle_of_c triangle, LinearCombination<T> combination,
                                  const T *slices, int count, int sharers, const int32_t *skip)
{
    if (is_skipped(skip))
        return;
    T *const shares = dynamic_shared<T>();
    const int width = THREADS / sharers, sharer = threadIdx.x / width;
    const int64_t size = c.rows * c.cols * c.count, index = int64_t(blockIdx.x) * width + threadIdx.x % width;
    const int64_t row = index % c.rows, member = c.count > 1 ? index / (c.rows * c.cols) : 0,
                  col = index / c.rows - member * c.cols;
    const bool wanted = index < size && touches(triangle, row, col, 1, 1), stores = sharer == 0 && wanted;
    T *const entry = stores ? &c.member(member)(row, col) : nullptr;
    await_previous_kernel();
    const T old = stores && combination.reads_c ? *entry : T{};
    T sum{};
    if (wanted)
#pragma unroll 8
        for (int slice = sharer; slice < count; slice += sharers)
            sum = sum + slices[slice * size + index];
    shares[threadIdx.x] = sum;
    __syncthreads();
    if (!stores)
        return;
    for (int other = 1; other < sharers; other++)
        sum = sum + shares[threadIdx.x + other * width];
    *entry = combination(sum, old);
}

} // namespace

extern "C" cudaError_t launch_split_k_reduction(const launch_target *target, const product *p, view slices)
{
    const view c = p->c;
    const int sharers = slices.count > 1024 ? THREADS : slices.count > 64 ? 16 : slices.count > FEW_SLICES ? 4 : 1;
    // A result that doesn't fill the device is done soonest with a thread for each entry.
    const bool is_large = c.rows * c.cols * c.count > int64_t(target->multiprocessors) * target->limits.threads;
    return for_type(c.type, [&](auto zero) {
        using T = decltype(zero);
        if (const Sweep<ROWS_PER_THREAD> sweep(c.rows, c.cols, c.count); sharers == 1 && is_large)
            return launch<sum_few_slices<T>>(target, sweep.grid(), sweep, Matrix<T>(c), p->triangle,
                                             LinearCombination<T>(p->alpha, p->beta),
                                             static_cast<const T *>(slices.data), int(slices.count), p->skip);
        const Grid grid{divide_up(c.rows * c.cols * c.count, THREADS / sharers), THREADS, THREADS * sizeof(T)};
        return launch<split_k_reduction<T>>(target, grid, Matrix<T>(c), p->triangle,
                                            LinearCombination<T>(p->alpha, p->beta),
                                            static_cast<const T *>(slices.data), int(slices.count), sharers, p->skip);
    });
}
