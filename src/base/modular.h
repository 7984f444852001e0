/* Integer entries, and arithmetic modulo a prime, on the host and in kernels.
 *
 * Residues are signed and near 0, which quarters their products. A reduced one is within 0.501 of the prime, so it is
 * 0 exactly when the prime divides what it stands for. */
#ifndef CROUT_BASE_MODULAR_H
#define CROUT_BASE_MODULAR_H

#include "base/scalar.h"

#include <math.h>

/* Two entries of CROUT_I64. */
typedef struct prime_modulus {
    int64_t prime;      /* odd, and below 2^24 */
    int64_t reciprocal; /* 2^64 / prime, rounded down */
} prime_modulus;

HOST_AND_DEVICE int64_t high_product(int64_t a, int64_t b)
{
#ifdef __CUDA_ARCH__
    return __mul64hi(a, b);
#else
    return (int64_t)(__extension__(__int128) a * b >> 64);
#endif
}

/* The remainder is small, so the low words give it. */
HOST_AND_DEVICE int32_t remainder_after(int64_t x, int64_t quotient, prime_modulus m)
{
    return (int32_t)((uint32_t)x - (uint32_t)quotient * (uint32_t)m.prime);
}

/* Barrett's reduction, with the quotient rounded to nearest. It takes magnitudes up to 2^53. */
HOST_AND_DEVICE int32_t reduced(int64_t x, prime_modulus m)
{
    return remainder_after(x, (high_product(2 * x, m.reciprocal) + 1) >> 1, m);
}

/* The same for any x. */
HOST_AND_DEVICE int32_t residue_of(int64_t x, prime_modulus m)
{
    return x >= -(m.prime / 2) && x <= m.prime / 2 ? (int32_t)x
                                                   : reduced(remainder_after(x, high_product(x, m.reciprocal), m), m);
}

HOST_AND_DEVICE int32_t modular_product(int32_t a, int32_t b, prime_modulus m)
{
    return reduced((int64_t)a * b, m);
}

/* By Fermat's little theorem, whose squarings and products overlap better than Euclid's divisions. 0 gives 0. */
HOST_AND_DEVICE int32_t modular_inverse(int32_t x, prime_modulus m)
{
    int32_t power = 1;
    for (int32_t exponent = (int32_t)m.prime - 2; exponent > 0; exponent >>= 1) {
        power = modular_product(power, exponent & 1 ? x : 1, m);
        x = modular_product(x, x, m);
    }
    return power;
}

HOST_AND_DEVICE double floating_entry(const void *data, int type, int64_t index)
{
    return type == CROUT_F32 ? (double)((const float *)data)[index] : ((const double *)data)[index];
}

/* Whether an entry of a real or integer type is whole and fits 64 bits. */
HOST_AND_DEVICE bool is_whole_entry(const void *data, int type, int64_t index)
{
    double x = is_integer(type) ? 0 : floating_entry(data, type, index);
    return x >= -0x1p63 && x < 0x1p63 && x == (double)(int64_t)x;
}

HOST_AND_DEVICE int64_t whole_entry(const void *data, int type, int64_t index)
{
    return type == CROUT_I64   ? ((const int64_t *)data)[index]
           : type == CROUT_I32 ? ((const int32_t *)data)[index]
                               : (int64_t)floating_entry(data, type, index);
}

/* Logarithms of bounds are counted in this many parts of a bit, so that their sums don't depend on the order. */
enum { PARTS_OF_A_BIT = 1 << 16 };

/* Three entries of CROUT_I64, which start as zeros. */
typedef struct hadamard_bound {
    int64_t by_lines[2]; /* log2 of the product of the 2-norms of the rows, and of the columns, rounded up */
    int64_t first_bad;   /* the entries from the first that isn't whole, in the order of rows, to the end; or 0 */
} hadamard_bound;

/* The share of one of a square matrix's lines: the rows come first, and then the columns. */
HOST_AND_DEVICE hadamard_bound bound_of_line(const crout_view *a, int64_t member, int64_t line)
{
    hadamard_bound share = {{0, 0}, 0};
    int64_t n = a->rows, step = line < n ? a->col_stride : a->row_stride;
    int64_t start = member * a->batch_stride + (line < n ? line * a->row_stride : (line - n) * a->col_stride);
    double squares = 0;
    for (int64_t i = n - 1; i >= 0; i--) {
        bool is_whole = is_whole_entry(a->data, a->type, start + i * step);
        double x = is_whole ? (double)whole_entry(a->data, a->type, start + i * step) : 0;
        squares += x * x;
        share.first_bad = is_whole || line >= n ? share.first_bad : (n - line) * n - i;
    }
    /* The second part covers the rounding errors, which are far smaller. */
    int64_t parts = squares > 1 ? (int64_t)(log2(squares) * (0.5 * PARTS_OF_A_BIT)) + 2 : 0;
    share.by_lines[0] = line < n ? parts : 0;
    share.by_lines[1] = line < n ? 0 : parts;
    return share;
}

#endif
