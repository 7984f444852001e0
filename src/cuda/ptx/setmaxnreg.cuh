// setmaxnreg moves registers between the warpgroups of a block. It needs GPU_SETMAXNREG.
#pragma once

// The whole warpgroup calls these. COUNT is the number of registers that each of its threads is left with.
template <int COUNT> __device__ inline void setmaxnreg_dec()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

template <int COUNT> __device__ inline void setmaxnreg_inc()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}
