// The last kernel of the split product: the columns that its guard left undone go through the plain product. There are
// seldom any, so nearly all blocks exit at once.
#include "cuda/gemm/plain_tile.cuh"
#include "cuda/gemm/split_format.cuh"

namespace {

template <class T> using Tile = typename PlainTiles<T>::Large;

template <class T>
__global__ void __launch_bounds__(Tile<T>::THREADS, Tile<T>::RESIDENT)
    redo_by_plain(const LoaderProblem<Tile<T>> p, const unsigned char *undone)
{
    static_assert(Tile<T>::ROWS == TILE_LINES<T> && Tile<T>::COLS == TILE_LINES<T>);
    await_previous_kernel();
    if (const UndoneColumns<T> columns(undone, p.tiles, p.tiles[blockIdx.x]); columns)
        multiply_plain_tile(p, columns);
}

} // namespace

extern "C" cudaError_t launch_split_redo_plain(const launch_target *target, const product *p, const split_space *space)
{
    return for_single_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        return launch_tiles<redo_by_plain<T>, Tile<T>>(target, *p, space->undone);
    });
}
