// A predicated FMA: sum += a b in the lanes where `active` holds. In C++ it would become a branch or a select.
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
