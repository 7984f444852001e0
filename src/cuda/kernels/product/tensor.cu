// Products on the FP64 tensor cores, which on an H100 are as fast as its single-precision multiply-adds and need
// far fewer instructions. One launch and no scratch memory, for every type; tensor_tile.cuh has the method.
#include "cuda/kernels/product/tensor_tile.cuh"

namespace {

template <class T> struct Tiles {
    using Thin = TensorTile<T, 64, 16, 16, 16, 4, 4>;
    using Small = TensorTile<T, 32, 32, 16, 16, 3, 5>;
    using Medium = TensorTile<T, 64, 64, 32, 32, 3, 3>;
    using Large = TensorTile<T, 128, 64, 64, 32, 3, 2>;
};

template <class R> struct Tiles<Complex<R>> {
    using Thin = TensorTile<Complex<R>, 64, 16, 16, 16, 2, 3>;
    using Small = TensorTile<Complex<R>, 32, 32, 16, 16, 2, 3>;
    using Medium = Small;
    using Large = TensorTile<Complex<R>, 64, 32, 32, 16, 3, 2>;
};

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::RESIDENT) tensor_product(const RoutedProblem<Tile> p)
{
#if HOPPER_CODE
    multiply_tile<Tile>(p, p.tiles[blockIdx.x], [](int) { return true; });
#endif
}

} // namespace

extern "C" tile_shape tensor_tile_shape(int type, tile_size size)
{
    return for_tile<Tiles>(type, size, [](auto tile) { return tile_shape{tile.ROWS, tile.COLS}; });
}

extern "C" cudaError_t launch_tensor_product(const launch_target *target, const product *p, tile_size size)
{
    return for_tile<Tiles>(p->c.type, size, [&](auto tile) {
        using Tile = decltype(tile);
        return launch_tiles<tensor_product<Tile>, Tile>(target, *p);
    });
}
