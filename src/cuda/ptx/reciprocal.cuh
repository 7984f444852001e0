// 1 / x and 1 / sqrt(x) to the last bit or so, without the branches that other inputs need. x and the result must be
// normal. The second is NaN for an x that isn't positive and finite.
#pragma once

__device__ inline float reciprocal_of_normal(float x)
{
    float guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    return fmaf(guess, fmaf(-x, guess, 1), guess);
}

__device__ inline double reciprocal_of_normal(double x)
{
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const double error = fma(-x, guess, 1.0);
    guess = fma(guess, fma(error, error, error), guess);
    return fma(guess, fma(-x, guess, 1.0), guess);
}

__device__ inline float reciprocal_root_of_normal(float x)
{
    float guess;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    return fmaf(guess * 0.5f, fmaf(-x * guess, guess, 1), guess);
}

__device__ inline double reciprocal_root_of_normal(double x)
{
    double guess;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const double error = fma(-x * guess, guess, 1.0);
    return fma(guess * error, fma(error, 0.375, 0.5), guess);
}
