// setmaxnreg, for GPU_SETMAXNREG.
#pragma once

// Moves registers between the warpgroups of a block. COUNT is what each thread is left with.
template <int COUNT> __device__ inline void setmaxnreg_dec()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

template <int COUNT> __device__ inline void setmaxnreg_inc()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}
