// sum += a b in the lanes where `active` holds. Written in C++, it becomes a branch or a select after the arithmetic.
#pragma once

__device__ inline void fma_if(bool active, float a, float b, float &sum)
{
    asm("{.reg .pred active; setp.ne.b32 active, %3, 0; @active fma.rn.f32 %0, %1, %2, %0;}"
        : "+f"(sum)
        : "f"(a), "f"(b), "r"(int(active)));
}

__device__ inline void fma_if(bool active, double a, double b, double &sum)
{
    asm("{.reg .pred active; setp.ne.b32 active, %3, 0; @active fma.rn.f64 %0, %1, %2, %0;}"
        : "+d"(sum)
        : "d"(a), "d"(b), "r"(int(active)));
}
