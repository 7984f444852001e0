// Partial products by the pipelined mma product. After a guard there is seldom anything to do, so a single wave of
// blocks looks through all the tiles, and usually exits at once.
#include "cuda/gemm/mma_tiles.cuh"
#include "cuda/gemm/partial.cuh"

namespace {

// The split product's guard has tiles of only 64 x 64 in c64, and in c128 a larger tile would spill.
template <class T>
using UsualTile = std::conditional_t<IS_COMPLEX<T>, typename MmaTiles<T>::Large, typename MmaTiles<T>::Huge>;

template <class Tile>
__global__ void __launch_bounds__(Tile::BLOCK_THREADS, 1)
    partly_by_pipeline(const LoaderProblem<Tile> p, const PersistentSchedule schedule, const Selection selection,
                       const TriangleFold fold)
{
#if COMPILED_WITH(MMA_PIPELINE_NEEDS)
    const auto wanted_in = [&](TilePlace &place) {
        return fold.unfold(place) ? selection.in_tile<Tile>(place) : SomeEntries{};
    };
    await_previous_kernel();
    if (is_skipped(p.skip))
        return;
    bool any = !selection.undone.words;
    for (unsigned index = blockIdx.x + threadIdx.x * gridDim.x; index < schedule.tiles && !any;
         index += blockDim.x * gridDim.x) {
        TilePlace place = p.tiles[index];
        any = bool(wanted_in(place));
    }
    if (__syncthreads_or(any))
        run_mma_pipeline(p, schedule, wanted_in);
#else
    __trap();
#endif
}

template <class Tile>
cudaError_t launch_in_tiles(const launch_target *target, const product *p, undone_tiles undone, int64_t max_run)
{
    const tile_shape tile{Tile::ROWS, Tile::COLS};
    const TriangleFold fold(p->triangle, p->c, tile);
    LoaderProblem<Tile> problem(*p);
    problem.tiles = TileOrder(fold.folded(p->c), tile);
    return launch_pipelined<partly_by_pipeline<Tile>, Tile>(target, problem, {max_run, false}, Selection(*p, undone),
                                                            fold);
}

} // namespace

extern "C" cudaError_t launch_pipelined_partial_product(const launch_target *target, const product *p,
                                                        undone_tiles undone, int64_t max_run)
{
    // Where the split product's tiles would leave multiprocessors idle, they are redone in halves.
    if (undone.words && p->c.type == CROUT_F32 && undone.down * undone.across * p->c.count <= target->multiprocessors)
        return launch_in_tiles<MmaTiles<float>::Large>(target, p, undone, max_run);
    return for_type(p->c.type,
                    [&](auto zero) { return launch_in_tiles<UsualTile<decltype(zero)>>(target, p, undone, max_run); });
}
