/* The library computes in IEEE's default mode, whatever its caller has set: rounding to nearest, subnormal numbers
 * kept, and no traps. A compiler may move inlined arithmetic past restore_fp_mode, unless its result has been stored
 * through a pointer or in a volatile variable. */
#ifndef CROUT_BASE_FP_MODE_H
#define CROUT_BASE_FP_MODE_H

#ifdef __x86_64__

#include <stdbool.h>
#include <stdint.h>

/* The registers are read directly, since <fenv.h> would add more time than a tiny solve takes. MXCSR governs the
 * arithmetic. The x87 control word is where strtod and printf look for the rounding mode. */
typedef struct fp_mode {
    uint32_t mxcsr;
    uint16_t x87;
} fp_mode;

enum { MXCSR_DEFAULT = 0x1f80, MXCSR_FLAGS = 0x3f, X87_DEFAULT = 0x37f };

static inline bool is_default_fp_mode(fp_mode mode)
{
    return (mode.mxcsr & ~(uint32_t)MXCSR_FLAGS) == MXCSR_DEFAULT && mode.x87 == X87_DEFAULT;
}

/* The x87 flags are cleared first, because unmasking one that is raised would trap. */
static inline void set_fp_mode(fp_mode mode)
{
    __asm__ volatile("ldmxcsr %0; fnclex; fldcw %1" : : "m"(mode.mxcsr), "m"(mode.x87) : "memory");
}

/* Returns the mode that the thread had, for restore_fp_mode. */
static inline fp_mode use_default_fp_mode(void)
{
    fp_mode before = {0, 0};
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(before.mxcsr), "=m"(before.x87));
    if (!is_default_fp_mode(before))
        set_fp_mode((fp_mode){MXCSR_DEFAULT, X87_DEFAULT});
    return before;
}

static inline void restore_fp_mode(fp_mode before)
{
    if (!is_default_fp_mode(before))
        set_fp_mode(before);
}

#else

#include <fenv.h>

typedef fenv_t fp_mode;

static inline fp_mode use_default_fp_mode(void)
{
    fp_mode before;
    (void)fegetenv(&before);
    (void)fesetenv(FE_DFL_ENV);
    return before;
}

static inline void restore_fp_mode(fp_mode before)
{
    (void)fesetenv(&before);
}

#endif

#endif
