// The last stage of the split product: the columns that its guard left undone, on the FP64 tensor cores.
// There are seldom any, so a single wave of blocks looks through all the tiles.
#include "cuda/kernels/product/split_format.cuh"
#include "cuda/kernels/product/tensor_tile.cuh"

namespace {

// Half of a tile of the split product: four bands, whose counts are the bytes of one word.
template <class T>
using Half = TensorTile<T, TILE_LINES<T>, TILE_LINES<T> / 2, TILE_LINES<T> / 2, TILE_LINES<T> / 4, 3, 2>;

template <class T>
__global__ void __launch_bounds__(Half<T>::THREADS, Half<T>::RESIDENT)
    split_redo(const RoutedProblem<Half<T>> p, const TileOrder whole_tiles, const unsigned char *undone)
{
#if HOPPER_CODE
    const auto counts_at = [&](TilePlace place) {
        const int64_t band = first_band(whole_tiles, {place.member, place.down, place.across / 2});
        return reinterpret_cast<const uint32_t *>(undone + band)[place.across % 2];
    };
    await_previous_kernel();
    uint32_t any = 0;
    for (int64_t index = blockIdx.x + threadIdx.x * gridDim.x; index < p.tiles.count; index += blockDim.x * gridDim.x)
        any |= counts_at(p.tiles[unsigned(index)]);
    if (!__syncthreads_or(any != 0))
        return;

#pragma unroll 1
    for (unsigned index = blockIdx.x; index < p.tiles.count; index += gridDim.x) {
        constexpr int BAND_COLS = TILE_LINES<T> / BANDS;
        const TilePlace place = p.tiles[index];
        const uint32_t counts = counts_at(place);
        if (counts == 0)
            continue;
        multiply_tile<Half<T>>(
            p, place, [=](int col) { return BAND_COLS - col % BAND_COLS <= int(counts >> col / BAND_COLS * 8 & 255); });
        __syncthreads();
    }
#endif
}

} // namespace

extern "C" cudaError_t launch_split_redo(const launch_target *target, const product *p, const split_space *space)
{
    return for_single_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        using Tile = Half<T>;
        const RoutedProblem<Tile> problem(*p);
        const int64_t blocks = smaller(problem.tiles.count, Tile::RESIDENT * target->multiprocessors);
        return launch<split_redo<T>>(target, {blocks, Tile::THREADS, Tile::SHARED_BYTES}, problem,
                                     TileOrder(p->c, {Tile::ROWS, Tile::ROWS}), space->undone);
    });
}
