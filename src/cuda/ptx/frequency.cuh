// Tells ptxas how often a place in a loop is passed, so that it moves the rare branches out of line. A warp that has
// its scheduler to itself waits for every jump. ptxas ignores __builtin_expect, and before CUDA 13 it has no such hint.
#pragma once

__device__ inline void mark_usual()
{
#if __CUDACC_VER_MAJOR__ >= 13
    asm volatile(".pragma \"frequency 1000\";");
#endif
}

__device__ inline void mark_rare()
{
#if __CUDACC_VER_MAJOR__ >= 13
    asm volatile(".pragma \"frequency 1\";");
#endif
}
