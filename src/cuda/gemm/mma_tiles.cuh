// The tiles of the mma product for each type. mma.cu compiles the small ones, and mma_pipelined.cu the large ones.
#pragma once

#include "cuda/gemm/mma_pipeline.cuh"

template <class T> struct MmaTiles {
    using Thin = MmaTile<T, 64, 16, 16, 16, 4, 4>;
    using Small = MmaTile<T, 32, 32, 16, 16, 3, 5>;
    using Medium = MmaTile<T, 64, 64, 32, 32, 3, 3>;
    using Large = PipelinedTile<MmaTile<T, 128, 64, 32, 32, 6, 1>>;
    using Huge = PipelinedTile<MmaTile<T, 128, 128, 64, 32, 5, 1>>;
};

template <class R> struct MmaTiles<Complex<R>> {
    using Thin = MmaTile<Complex<R>, 64, 16, 16, 16, 2, 3>;
    using Small = MmaTile<Complex<R>, 32, 32, 16, 16, 2, 3>;
    using Medium = MmaTile<Complex<R>, 64, 32, 32, 16, 2, 3>;
    using Large = PipelinedTile<MmaTile<Complex<R>, 64, 64, 32, 16, 5, 1>>;
    using Huge = PipelinedTile<MmaTile<Complex<R>, 128, 64, 32, 32, 3, 1>>;
};

template <class Tile> constexpr bool IS_PIPELINED = false;
template <class Shape> constexpr bool IS_PIPELINED<PipelinedTile<Shape>> = true;
