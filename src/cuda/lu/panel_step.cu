// A whole step of LU in one launch, for matrices whose time is the chain of their panels. The first cluster brings the
// next panel up to date with the last one on the way into its registers, and factors it. Meanwhile the other blocks do
// the same update for a slab of the later columns each, or make the moves in the earlier ones. No block waits for
// another cluster, and all that lies between two panels is a few microseconds.
#include "cuda/lu/panel_registers.cuh"
#include "cuda/lu/slab_update.cuh"

using namespace register_panel;

namespace {

template <class T, Layout LAYOUT> struct Step {
    Dense<T, LAYOUT> left, done, right;
    Matrix<int> done_moves, pivots, moves;
    int offset, blocks, threads; // the last two are the panel's
    int sharers;                 // the blocks that share a slab: one, or a cluster
    int strips_offset;           // in shared memory
};

template <class T, Layout LAYOUT> __device__ __forceinline__ void help(const Step<T, LAYOUT> &s, Strip<T> *strips)
{
    const int later = (s.right.cols - 1) / WARP, earlier = (s.left.cols + WARP - 1) / WARP;
    const int helper = blockIdx.x - s.blocks, helpers = gridDim.x - s.blocks, sharer = helper % s.sharers;
    const int top = STEP_WIDTH + sharer * PANEL_THREADS + warp_uniform(threadIdx.x);
    // Beside a tall step runs the trailing product, from which a waiting step would take multiprocessors.
    if (s.sharers > 1)
        await_previous_kernel_only();
    else
        await_previous_kernel();
#pragma unroll 1
    for (int index = helper / s.sharers; index < later; index += helpers / s.sharers) {
        const Dense<T, LAYOUT> slab = s.right.slab(1 + index);
        update_slab<2>(strips, s.done, slab, s.done_moves, top, s.sharers * PANEL_THREADS, slab.rows, s.sharers > 1,
                       [](const auto &own, int row, int col, auto run) {
                           if (row < own.rows && col < own.cols)
                               own.run(row, col) = run;
                       });
        if (s.sharers > 1)
            sync_cluster();
        __syncthreads();
        if (sharer == 0)
            store_upper(strips, slab);
        __syncthreads();
    }
    // The last blocks have had the least to do.
#pragma unroll 1
    for (int index = helpers - 1 - helper; index < earlier; index += helpers) {
        move_slab(strips, s.left.slab(index), s.done_moves);
        __syncthreads();
    }
}

template <int ROWS, class T, Layout LAYOUT> __device__ __forceinline__ void factor(Step<T, LAYOUT> &s, Strip<T> *strips)
{
    const Dense<T, LAYOUT> slab = s.right.slab(0);
    Matrix<T> panel = slab.general();
    panel.data = &slab(STEP_WIDTH, 0), panel.rows -= STEP_WIDTH;
    const int first_thread = warp_uniform(threadIdx.x);
    __builtin_assume(s.blocks > 1); // spares each column a branch
    // Each of the panel's warps has a spare one beside it, which updates the lower half of its rows. Any others only go
    // through the same barriers.
    const auto fill = [&](auto staged, int top) {
        const int half = first_thread / s.threads, first = STEP_WIDTH + top + half * ROWS * STRIP_ROWS;
        if (half >= 2)
            solve_upper(strips, s.done, slab, LaneMoves(s.done_moves), false, [] {});
        else
            update_slab<ROWS>(strips, s.done, slab, s.done_moves, first, 1, first + 1, false,
                              [&](const auto &, int row, int col, auto run) {
                                  for (const T entry : run.entries)
                                      staged(0).entries[col++ * staged_pitch(ROWS) + row - STEP_WIDTH - top] = entry;
                              });
        __syncthreads();
    };
    factor_staged_panel<ClusterExchange, STEP_WIDTH, ROWS>(panel, s.pivots, s.offset, s.moves, s.blocks, s.threads,
                                                           nullptr, fill);
    if (first_thread >= s.threads)
        ClusterExchange<T, STEP_WIDTH>::stand_by(slab.cols);
    // Every block has read its rows before it took part in choosing a pivot.
    if (blockIdx.x == unsigned(s.blocks) - 1)
        store_upper(strips, slab);
}

// A block takes all of a multiprocessor's registers, which keeps away the neighbours that would slow a panel.
template <int ROWS, class T, Layout LAYOUT>
__global__ void __launch_bounds__(PANEL_THREADS, 1) take_step(Step<T, LAYOUT> s)
{
#if COMPILED_WITH(PANEL_STEP_NEEDS)
    auto *const strips = reinterpret_cast<Strip<T> *>(dynamic_shared<char>() + s.strips_offset);
    if (blockIdx.x >= unsigned(s.blocks))
        help(s, strips);
    else
        factor<ROWS>(s, strips);
#else
    __trap();
#endif
}

bool is_tall(const panel_step *step)
{
    return step->right.rows > MAX_ROWS_OF_A_BLOCKS_SLAB + STEP_WIDTH;
}

// The device has room for so many clusters, of which one is this step's panel and one the next step's, which waits.
int64_t helping_clusters(const launch_target *target, const panel_step *step, int64_t blocks)
{
    constexpr int TALL_SLABS_A_CLUSTER = 2;
    const int64_t room = target->max_cluster / blocks * (target->multiprocessors / (MAX_CLUSTER_BLOCKS + 2));
    const int64_t later = divide_up(step->right.cols, WARP) - 1;
    const int64_t wanted = is_tall(step) ? larger(divide_up(later, TALL_SLABS_A_CLUSTER), 1)
                                         : divide_up(later + divide_up(step->left.cols, 4 * WARP), blocks);
    return smaller(wanted, larger(room - 2, 1));
}

template <class T, Layout LAYOUT>
cudaError_t launch_step(const launch_target *target, panel_shape shape, const panel_step *step)
{
    using View = Dense<T, LAYOUT>;
    const int strips_offset = int(round_up(panel_shared_bytes(step->done.type, shape), 16));
    const Step<T, LAYOUT> s{View(step->left),
                            View(step->done),
                            View(step->right),
                            Matrix<int>(step->done_moves),
                            Matrix<int>(step->pivots),
                            Matrix<int>(step->moves),
                            int(step->offset),
                            int(shape.blocks),
                            shape.threads,
                            is_tall(step) ? int(shape.blocks) : 1,
                            strips_offset};
    const Grid grid{(1 + helping_clusters(target, step, shape.blocks)) * shape.blocks, PANEL_THREADS,
                    strips_offset + 2 * sizeof(Strip<T>), int(shape.blocks)};
    return shape.rows_per_thread == 1 ? launch<take_step<1, T, LAYOUT>>(target, grid, s)
                                      : launch<take_step<2, T, LAYOUT>>(target, grid, s);
}

template <class T> cudaError_t launch_typed_step(const launch_target *target, panel_shape shape, const panel_step *step)
{
    constexpr Layout BEST = sizeof(T) == 4 ? Layout::ALIGNED_ROWS : Layout::ROWS;
    // The step's parts start whole panels apart.
    const view right = step->right;
    const bool is_aligned = reinterpret_cast<uintptr_t>(right.data) % sizeof(Pack<T>) == 0 &&
                            right.row_stride % Pack<T>::SIZE == 0 && right.cols % Pack<T>::SIZE == 0;
    return (!runs_along_rows(step->done) ? launch_step<T, Layout::COLUMNS>
            : is_aligned                 ? launch_step<T, BEST>
                                         : launch_step<T, Layout::ROWS>)(target, shape, step);
}

} // namespace

extern "C" cudaError_t launch_panel_step(const launch_target *target, panel_shape shape, const panel_step *step)
{
    static_assert(PANEL_STEP_WIDTH == STEP_WIDTH);
    return (is_single(step->done.type) ? launch_typed_step<float> : launch_typed_step<double>)(target, shape, step);
}
