// The last kernel of the split product on an H100: the columns that its guard left undone go through the pipelined mma
// product. There are seldom any, so a single wave of blocks looks through all the tiles, and usually exits at once.
#include "cuda/gemm/mma_pipeline.cuh"
#include "cuda/gemm/split_format.cuh"

namespace {

template <class T>
using Tile = PipelinedTile<MmaTile<T, TILE_LINES<T>, TILE_LINES<T>, TILE_LINES<T> / 2, TILE_LINES<T> / 4, 4, 1>>;

template <class T>
__global__ void __launch_bounds__(Tile<T>::BLOCK_THREADS, 1)
    redo_by_mma(const LoaderProblem<Tile<T>> p, const PersistentSchedule schedule, const unsigned char *undone)
{
#if COMPILED_WITH(MMA_PIPELINE_NEEDS)
    const auto undone_at = [&](TilePlace place) { return UndoneColumns<T>(undone, p.tiles, place); };
    await_previous_kernel();
    bool any = false;
    for (unsigned index = blockIdx.x + threadIdx.x * gridDim.x; index < schedule.tiles; index += blockDim.x * gridDim.x)
        any |= bool(undone_at(p.tiles[index]));
    if (__syncthreads_or(any))
        run_mma_pipeline(p, schedule, undone_at);
#else
    __trap();
#endif
}

} // namespace

extern "C" cudaError_t launch_split_redo_mma(const launch_target *target, const product *p, const split_space *space)
{
    return for_single_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        return launch_pipelined<redo_by_mma<T>, Tile<T>>(target, *p, {INT32_MAX, false}, space->undone);
    });
}
