// wgmma: f16 and int8 products by a warpgroup, which is four warps of which the first has a number divisible by four.
// It needs GPU_WGMMA.
//
// Operands in shared memory are lines of 128 bytes, in groups of eight lines aligned to 1024 bytes. They have the
// 128-byte swizzle: the 16-byte piece p of line l lies at place p ^ l % 8.
#pragma once

#include "cuda/ptx/ldmatrix.cuh"

__device__ inline uint64_t wgmma_descriptor(uint32_t address)
{
    constexpr uint64_t SWIZZLED_128_BYTES = 1ull << 62, GROUP_PITCH = uint64_t(1024 / 16) << 32, UNUSED_PITCH = 1 << 16;
    return SWIZZLED_128_BYTES | GROUP_PITCH | UNUSED_PITCH | (address & 0x3ffff) >> 4;
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_64 SUMS_16(0), SUMS_16(16), SUMS_16(32), SUMS_16(48)

// The fence must separate any other use of the sums or fragments from the wgmma that takes them.
__device__ inline void wgmma_fence(float (&sums)[64])
{
    asm volatile("wgmma.fence.sync.aligned;" : SUMS_64 : : "memory");
}

// Starts the product of 64 lines in registers with 128 at shared address `right`, 16 deep. In warp w, sums[i] belongs
// to left line 16 w + lane / 4 + i / 2 % 2 * 8 and right line i / 4 * 8 + lane % 4 * 2 + i % 2.
__device__ inline void wgmma_m64n128k16(float (&sums)[64], const Fragment &left, uint32_t right, bool accumulate)
{
    asm volatile("{.reg .pred accumulate; setp.ne.b32 accumulate, %69, 0;"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "
                 "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, "
                 "%40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, "
                 "%59, %60, %61, %62, %63}, "
                 "{%64, %65, %66, %67}, %68, accumulate, 1, 1, 0;}"
                 : SUMS_64
                 : "r"(left.words[0]), "r"(left.words[1]), "r"(left.words[2]), "r"(left.words[3]),
                   "l"(wgmma_descriptor(right)), "r"(int(accumulate)));
}

__device__ inline void wgmma_commit_and_wait(float (&sums)[64])
{
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : SUMS_64 : : "memory");
}

#undef SUMS_4
#define SUMS_4(i) "+r"(sums[i]), "+r"(sums[(i) + 1]), "+r"(sums[(i) + 2]), "+r"(sums[(i) + 3])
#define SUMS_128 SUMS_64, SUMS_16(64), SUMS_16(80), SUMS_16(96), SUMS_16(112)

// The same fence, for sums that only wgmma has touched since they were last read.
__device__ inline void wgmma_fence()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

// Starts the product of 64 lines of unsigned bytes with 256, 32 deep, both in shared memory. The sums lie as above.
__device__ inline void wgmma_m64n256k32(unsigned (&sums)[128], uint32_t left, uint32_t right, bool accumulate)
{
    asm volatile("{.reg .pred accumulate; setp.ne.b32 accumulate, %130, 0;"
                 "wgmma.mma_async.sync.aligned.m64n256k32.s32.u8.u8 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "
                 "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, "
                 "%40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, "
                 "%59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, "
                 "%78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, "
                 "%97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, "
                 "%113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127}, %128,"
                 " %129, accumulate;}"
                 : SUMS_128
                 : "l"(wgmma_descriptor(left)), "l"(wgmma_descriptor(right)), "r"(int(accumulate)));
}

// Closes a group of wgmma, and waits for all the groups before it.
__device__ inline void wgmma_commit_and_wait_for_earlier()
{
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

__device__ inline void wgmma_wait(unsigned (&sums)[128])
{
    asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS_128 : : "memory");
}

#undef SUMS_128
#undef SUMS_4
#undef SUMS_16
#undef SUMS_64
