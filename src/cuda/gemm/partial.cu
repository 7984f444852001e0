// Partial products by the plain and the mma product, with a block for each tile. After a guard there is seldom
// anything to do, so nearly all blocks exit at once.
#include "cuda/gemm/mma_block.cuh"
#include "cuda/gemm/mma_tiles.cuh"
#include "cuda/gemm/partial.cuh"
#include "cuda/gemm/plain_tile.cuh"

namespace {

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::RESIDENT)
    partly_by_plain(const LoaderProblem<Tile> p, const Selection selection)
{
    await_previous_kernel();
    if (is_skipped(p.skip))
        return;
    if (const SomeEntries wanted = selection.in_tile<Tile>(p.tiles[blockIdx.x]))
        multiply_plain_tile(p, wanted);
}

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::RESIDENT)
    partly_by_mma(const LoaderProblem<Tile> p, const Selection selection)
{
#if COMPILED_WITH(MMA_PRODUCT_NEEDS)
    await_previous_kernel();
    if (is_skipped(p.skip))
        return;
    if (const SomeEntries wanted = selection.in_tile<Tile>(p.tiles[blockIdx.x]))
        multiply_mma_tile(p, wanted);
#else
    __trap();
#endif
}

cudaError_t launch_partial(const launch_target *target, const product *p, undone_tiles undone, bool strict,
                           int64_t max_run)
{
    const product_method method = general_method(target, p->c.type, strict);
    if (method == METHOD_MMA && target_has(target, MMA_PIPELINE_NEEDS))
        return launch_pipelined_partial_product(target, p, undone, max_run);
    return for_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        using Plain = typename PlainTiles<T>::Large;
        using Mma = typename MmaTiles<T>::Medium;
        if constexpr (sizeof(Real<T>) == 8)
            if (method == METHOD_MMA)
                return launch_tiles<partly_by_mma<Mma>, Mma>(target, *p, Selection(*p, undone));
        return launch_tiles<partly_by_plain<Plain>, Plain>(target, *p, Selection(*p, undone));
    });
}

} // namespace

extern "C" cudaError_t launch_partial_product(const launch_target *target, const product *p, undone_tiles undone)
{
    return launch_partial(target, p, undone, false, INT32_MAX);
}

extern "C" cudaError_t launch_triangle_product(const launch_target *target, const product *p, bool strict,
                                               int64_t max_run)
{
    return launch_partial(target, p, {}, strict, max_run);
}
