/* The library computes in IEEE's default mode, whatever its caller has set: rounding to nearest, subnormal numbers
 * kept, and no traps. */
#ifndef CROUT_BASE_FP_MODE_H
#define CROUT_BASE_FP_MODE_H

#ifdef __x86_64__

#include <xmmintrin.h>

/* MXCSR is all that matters here, and <fenv.h> would add more time than a tiny solve takes. */
typedef unsigned fp_mode;

enum { MXCSR_DEFAULT = 0x1f80, MXCSR_FLAGS = 0x3f };

/* Returns the mode that the thread had, for restore_fp_mode. */
static inline fp_mode use_default_fp_mode(void)
{
    fp_mode before = _mm_getcsr();
    if ((before & ~(unsigned)MXCSR_FLAGS) != MXCSR_DEFAULT)
        _mm_setcsr(MXCSR_DEFAULT);
    return before;
}

static inline void restore_fp_mode(fp_mode before)
{
    if ((before & ~(unsigned)MXCSR_FLAGS) != MXCSR_DEFAULT)
        _mm_setcsr(before);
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
