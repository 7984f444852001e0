#include "cpu/kernels.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

extern const kernels f32_portable, f64_portable, c64_portable, c128_portable;
extern const kernels f32_avx2, f64_avx2, c64_avx2, c128_avx2;
extern const kernels f32_avx512, f64_avx512, c64_avx512, c128_avx512;

static const kernels *const tables[SET_COUNT][CROUT_I64] = {
    {&f32_portable, &f64_portable, &c64_portable, &c128_portable, &f32_portable, &f64_portable},
#ifdef __x86_64__
    {&f32_avx2, &f64_avx2, &c64_avx2, &c128_avx2, &f32_avx2, &f64_avx2},
    {&f32_avx512, &f64_avx512, &c64_avx512, &c128_avx512, &f32_avx512, &f64_avx512},
#endif
};

static atomic_int chosen = SET_COUNT;

static instruction_set widest_instruction_set(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return SET_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return SET_AVX2;
#endif
    return SET_PORTABLE;
}

const char *instruction_set_name(instruction_set set)
{
    return set == SET_AVX512 ? "avx512" : set == SET_AVX2 ? "avx2" : "portable";
}

bool choose_instruction_set(instruction_set set)
{
    if (set > widest_instruction_set())
        return false;
    atomic_store_explicit(&chosen, set, memory_order_relaxed);
    return true;
}

instruction_set chosen_instruction_set(void)
{
    instruction_set set = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (set != SET_COUNT)
        return set;
    const char *limit = getenv("CROUT_CPU_KERNELS");
    instruction_set widest = widest_instruction_set();
    for (set = SET_PORTABLE; set < widest; set++) {
        if (limit && strcmp(limit, instruction_set_name(set)) == 0)
            break;
    }
    atomic_store_explicit(&chosen, set, memory_order_relaxed);
    return set;
}

const kernels *kernels_for(int type)
{
    return tables[chosen_instruction_set()][type - CROUT_F32];
}
