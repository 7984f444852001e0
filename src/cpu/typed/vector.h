/* A register of reals. All that differs between instruction sets is here. */
#pragma once

#include "cpu/typed/entry.h"

#define LANES (VECTOR_BYTES / REAL_BYTES)
#define UNROLLED _Pragma("GCC unroll 16")

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));

#if REAL_BYTES == 4
typedef int32_t integers __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t bit_patterns __attribute__((vector_size(VECTOR_BYTES)));
#define SUFFIXED(name, tail) name##_ps##tail
#else
typedef int64_t integers __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t bit_patterns __attribute__((vector_size(VECTOR_BYTES)));
#define SUFFIXED(name, tail) name##_pd##tail
#endif

/* The list f(0, x), f(1, x), ... with an item for each lane. */
#define FOUR_LANES(f, x, i) f(i, x), f((i) + 1, x), f((i) + 2, x), f((i) + 3, x)
#if LANES == 2
#define EACH_LANE(f, x) f(0, x), f(1, x)
#elif LANES == 4
#define EACH_LANE(f, x) FOUR_LANES(f, x, 0)
#elif LANES == 8
#define EACH_LANE(f, x) FOUR_LANES(f, x, 0), FOUR_LANES(f, x, 4)
#else
#define EACH_LANE(f, x) FOUR_LANES(f, x, 0), FOUR_LANES(f, x, 4), FOUR_LANES(f, x, 8), FOUR_LANES(f, x, 12)
#endif
#define SAME(slot, x) (x)
#define PARTNER(slot, distance) ((slot) ^ (distance))
#define ZIPPED(slot, first) ((first) + (slot) / 2 + (slot) % 2 * LANES)
#define ZIPPED_PAIRS(slot, first) ((first) + (slot) / 4 * 2 + (slot) % 2 + (slot) / 2 % 2 * LANES)
#define ENTRY_NUMBER(slot, parts) ((slot) >> ((parts)-1))
#define IF_EVEN(slot, x) ((slot) % 2 ? 1 : (x))

#ifdef __clang__
#define SHUFFLE(a, b, f, x) __builtin_shufflevector(a, b, EACH_LANE(f, x))
#else
#define SHUFFLE(a, b, f, x) __builtin_shuffle(a, b, (integers){EACH_LANE(f, x)})
#endif

INLINE vector splat(real x)
{
    return (vector){EACH_LANE(SAME, x)};
}

INLINE vector load(const void *from)
{
    vector loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

INLINE void store(void *to, vector x)
{
    memcpy(to, &x, sizeof x);
}

INLINE vector magnitude(vector x)
{
    return (vector)((integers)x & ~(integers)splat(-0.0F));
}

/* A mask says yes or no for each lane, and takes & | ~. Comparisons with NaN say no. */
#if VECTOR_BYTES == 64

typedef __mmask16 mask;

INLINE mask less(vector a, vector b)
{
    return SUFFIXED(_mm512_cmp, _mask)(a, b, _CMP_LT_OQ);
}

INLINE mask equal(vector a, vector b)
{
    return SUFFIXED(_mm512_cmp, _mask)(a, b, _CMP_EQ_OQ);
}

INLINE vector choose(mask which, vector yes, vector no)
{
    return SUFFIXED(_mm512_mask_blend, )(which, no, yes);
}

INLINE unsigned mask_bits(mask which)
{
    return which & ((1U << LANES) - 1);
}

#else

typedef integers mask;

INLINE mask less(vector a, vector b)
{
    return (mask)(a < b);
}

INLINE mask equal(vector a, vector b)
{
    return (mask)(a == b);
}

INLINE vector choose(mask which, vector yes, vector no)
{
    return (vector)((integers)no ^ (((integers)yes ^ (integers)no) & which));
}

INLINE unsigned mask_bits(mask which)
{
#if VECTOR_BYTES == 32
    return (unsigned)SUFFIXED(_mm256_movemask, )((vector)which);
#else
    unsigned bits = 0;
    for (int slot = 0; slot < LANES; slot++)
        bits |= (unsigned)(which[slot] & 1) << slot;
    return bits;
#endif
}

#endif

INLINE bool any(mask which)
{
    return mask_bits(which) != 0;
}

INLINE mask no_lanes(void)
{
    return (mask){0};
}

INLINE mask is_nan(vector x)
{
    return ~equal(x, x);
}

INLINE mask at_most(vector a, vector b)
{
    return less(a, b) | equal(a, b);
}

INLINE mask first_lanes(int64_t count)
{
#if VECTOR_BYTES == 64
    return (mask)((1U << count) - 1);
#else
    return less((vector){EACH_LANE(PARTNER, 0)}, splat((real)count));
#endif
}

/* Loads the first `count` reals, up to LANES. The memory past them is not touched, and loads as zeros. */
INLINE vector load_first(const void *from, int64_t count)
{
    if (count >= LANES)
        return load(from);
#if VECTOR_BYTES == 64
    return SUFFIXED(_mm512_maskz_loadu, )(first_lanes(count), from);
#elif VECTOR_BYTES == 32
    return SUFFIXED(_mm256_maskload, )(from, (__m256i)first_lanes(count));
#else
    vector loaded = splat(0);
    for (int slot = 0; slot < LANES - 1; slot++)
        loaded[slot] = slot < count ? ((const real *)from)[slot] : 0;
    return loaded;
#endif
}

INLINE void store_first(void *to, int64_t count, vector x)
{
    if (count >= LANES) {
        store(to, x);
        return;
    }
#if VECTOR_BYTES == 64
    SUFFIXED(_mm512_mask_storeu, )(to, first_lanes(count), x);
#elif VECTOR_BYTES == 32
    SUFFIXED(_mm256_maskstore, )(to, (__m256i)first_lanes(count), x);
#else
    for (int slot = 0; slot < LANES - 1 && slot < count; slot++)
        ((real *)to)[slot] = x[slot];
#endif
}

/* sum + a b, rounded once where the instruction set can. */
INLINE vector multiply_add(vector sum, vector a, vector b)
{
#if VECTOR_BYTES == 64
    return SUFFIXED(_mm512_fmadd, )(a, b, sum);
#elif VECTOR_BYTES == 32
    return SUFFIXED(_mm256_fmadd, )(a, b, sum);
#else
    for (int slot = 0; slot < LANES; slot++)
        sum[slot] = real_plus_product(sum[slot], a[slot], b[slot]);
    return sum;
#endif
}

INLINE vector square_root(vector x)
{
#if VECTOR_BYTES == 64
    return SUFFIXED(_mm512_sqrt, )(x);
#elif VECTOR_BYTES == 32
    return SUFFIXED(_mm256_sqrt, )(x);
#else
    for (int slot = 0; slot < LANES; slot++)
        x[slot] = OF_REAL(sqrt)(x[slot]);
    return x;
#endif
}

/* The larger in each lane, or `a` where either is NaN. */
INLINE vector maximum(vector a, vector b)
{
#if VECTOR_BYTES == 64
    return SUFFIXED(_mm512_max, )(b, a);
#elif VECTOR_BYTES == 32
    return SUFFIXED(_mm256_max, )(b, a);
#else
    return choose(less(a, b), b, a);
#endif
}

INLINE real sum_of_lanes(vector x)
{
    x += LANES > 8 ? SHUFFLE(x, x, PARTNER, 8 % LANES) : splat(-0.0F);
    x += LANES > 4 ? SHUFFLE(x, x, PARTNER, 4 % LANES) : splat(-0.0F);
    x += LANES > 2 ? SHUFFLE(x, x, PARTNER, 2 % LANES) : splat(-0.0F);
    return x[0] + x[1];
}

INLINE real maximum_of_lanes(vector x)
{
    x = LANES > 8 ? maximum(x, SHUFFLE(x, x, PARTNER, 8 % LANES)) : x;
    x = LANES > 4 ? maximum(x, SHUFFLE(x, x, PARTNER, 4 % LANES)) : x;
    x = LANES > 2 ? maximum(x, SHUFFLE(x, x, PARTNER, 2 % LANES)) : x;
    return maximum(x, SHUFFLE(x, x, PARTNER, 1))[0];
}

/* Transposes `size` vectors of `size` items: LANES reals, or half as many pairs. */
INLINE void transpose_square(vector *rows, int size)
{
    UNROLLED
    for (int round = 0; round < __builtin_ctz(size); round++) {
        vector zipped[LANES];
        UNROLLED
        for (int i = 0; i < size; i += 2) {
            vector a = rows[i / 2], b = rows[(i + size) / 2];
            zipped[i] = size == LANES ? SHUFFLE(a, b, ZIPPED, 0) : SHUFFLE(a, b, ZIPPED_PAIRS, 0);
            zipped[i + 1] = size == LANES ? SHUFFLE(a, b, ZIPPED, LANES / 2) : SHUFFLE(a, b, ZIPPED_PAIRS, LANES / 2);
        }
        UNROLLED
        for (int i = 0; i < size; i++)
            rows[i] = zipped[i];
    }
}

/* The functions below take a vector as consecutive entries of a column, with real and imaginary parts in turn. */
enum { VECTOR_ENTRIES = LANES / PARTS };

INLINE vector parts_swapped(vector x)
{
    return SHUFFLE(x, x, PARTNER, 1);
}

INLINE vector times_i(vector x)
{
    return parts_swapped(x) * (vector){EACH_LANE(IF_EVEN, -1)};
}

INLINE vector plus_multiple(vector sum, vector x, entry factor)
{
    sum = multiply_add(sum, x, splat(real_part(factor)));
    return PARTS == 2 ? multiply_add(sum, times_i(x), splat(imaginary_part(factor))) : sum;
}

/* Each entry's size_of, in both of its lanes. */
INLINE vector sizes_of(vector x)
{
    return PARTS == 2 ? magnitude(x) + parts_swapped(magnitude(x)) : magnitude(x);
}
