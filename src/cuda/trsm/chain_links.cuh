// What the blocks of a chain share, as its kernels take it.
#pragma once

#include "cuda/matrix.cuh"
#include "cuda/trsm/launchers.h"

struct ChainLinks {
    void *mailbox;
    const int32_t *skip;
    Matrix<int32_t> wanted;

    // A batch that has been folded since has other columns than the flags.
    ChainLinks(const chain_links &links, view b) : mailbox(links.mailbox), skip(links.skip), wanted(links.wanted)
    {
        if (wanted.cols != b.cols || wanted.count != b.count)
            wanted.data = nullptr;
    }

    // Whether any of up to 32 columns is wanted. The whole warp calls it.
    __device__ bool wants(int64_t member, int64_t first, int width) const
    {
        const int lane = threadIdx.x % WARP;
        return !wanted.data || __any_sync(ALL_LANES, lane < width && wanted.member(member)(0, first + lane));
    }
};
