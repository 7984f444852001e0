// The plain product: FMA in the entries' own precision. It serves the strict setting, and cards whose tensor cores are
// no faster. plain_tile.cuh has the details.
#include "cuda/gemm/plain_tile.cuh"

namespace {

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, PLAIN_RESIDENT<Tile>) plain_product(const LoaderProblem<Tile> p)
{
    if (!is_skipped(p.skip))
        multiply_plain_tile(p, EveryEntry{});
}

} // namespace

extern "C" tile_shape plain_tile_shape(int type, tile_size size)
{
    return for_tile<PlainTiles>(type, size, [](auto tile) { return tile_shape{tile.ROWS, tile.COLS}; });
}

extern "C" cudaError_t launch_plain_product(const launch_target *target, const product *p, tile_size size)
{
    return for_tile<PlainTiles>(p->c.type, size, [&](auto tile) {
        using Tile = decltype(tile);
        return launch_tiles<plain_product<Tile>, Tile>(target, *p);
    });
}
