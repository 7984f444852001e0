// The last kernel of the split product: the columns that its guard left undone go through the pipelined mma product.
// There are seldom any, so a single wave of blocks looks through all the tiles, and usually exits at once.
#include "cuda/gemm/mma_pipeline.cuh"
#include "cuda/gemm/split_format.cuh"

namespace {

template <class T>
using Tile = PipelinedTile<MmaTile<T, TILE_LINES<T>, TILE_LINES<T>, TILE_LINES<T> / 2, TILE_LINES<T> / 4, 4, 1>>;

template <class T> struct UndoneColumns {
    static constexpr int BAND_COLS = TILE_LINES<T> / BANDS;
    uint64_t counts; // a byte for each band

    __device__ explicit operator bool() const { return counts != 0; }
    __device__ bool operator()(unsigned col) const
    {
        return BAND_COLS - col % BAND_COLS <= (counts >> col / BAND_COLS * 8 & 255);
    }
};

template <class T>
__global__ void __launch_bounds__(Tile<T>::BLOCK_THREADS, 1)
    split_redo(const LoaderProblem<Tile<T>> p, const PersistentSchedule schedule, const unsigned char *undone)
{
#if COMPILED_WITH(SPLIT_PRODUCT_NEEDS)
    const auto undone_at = [&](TilePlace place) {
        return UndoneColumns<T>{*reinterpret_cast<const uint64_t *>(undone + first_band(p.tiles, place))};
    };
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

extern "C" cudaError_t launch_split_redo(const launch_target *target, const product *p, const split_space *space)
{
    return for_single_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        return launch_pipelined<split_redo<T>, Tile<T>>(target, *p, {INT32_MAX, false}, space->undone);
    });
}
