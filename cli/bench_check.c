/* Checks the results of the bench command. A product with a vector of signs takes the place of a matrix's columns. */
#include "bench.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_CHECKED_MEMBERS = 256 };

/* A residual may be this many times the unit roundoff times the Frobenius norms of its two factors. Right results stay
 * ten times below that, and a wrong entry or pivot goes far above. */
static const double PRODUCT_TOLERANCE = 10, SOLUTION_TOLERANCE = 300;

static double real_at(crout_view a, int64_t index)
{
    return a.type == CROUT_F32 ? ((const float *)a.data)[index] : ((const double *)a.data)[index];
}

static double frobenius_norm(crout_view a)
{
    double sum = 0;
    for (int64_t i = 0; i < a.rows * a.cols; i++)
        sum += real_at(a, i) * real_at(a, i);
    return sqrt(sum);
}

static void multiply_vector(crout_view a, const double *in, double *out)
{
    for (int64_t i = 0; i < a.rows; i++) {
        double sum = 0;
        for (int64_t j = 0; j < a.cols; j++)
            sum += real_at(a, i * a.cols + j) * in[j];
        out[i] = sum;
    }
}

/* Whether left right = wanted, or the identity if `wanted` has no data. `space` holds four columns. */
static bool is_product(crout_view left, crout_view right, crout_view wanted, double tolerance, double *space)
{
    int64_t n = left.rows;
    double *signs = space, *middle = space + n, *got = space + 2 * n, *expected = wanted.data ? space + 3 * n : signs;
    for (int64_t j = 0; j < n; j++)
        signs[j] = __builtin_parityll((uint64_t)j * UINT64_C(0x9E3779B97F4A7C15)) ? -1 : 1;
    multiply_vector(right, signs, middle);
    multiply_vector(left, middle, got);
    if (wanted.data)
        multiply_vector(wanted, signs, expected);
    double squares = 0, roundoff = (left.type == CROUT_F32 ? FLT_EPSILON : DBL_EPSILON) / 2;
    for (int64_t i = 0; i < n; i++)
        squares += (got[i] - expected[i]) * (got[i] - expected[i]);
    return sqrt(squares) <= tolerance * roundoff * frobenius_norm(left) * frobenius_norm(right) && isfinite(squares);
}

static bool is_member_right(bench_operation operation, bench_operands o, int64_t member, double *space)
{
    crout_view a = crout_members(o.a, member, 1), b = crout_members(o.b, member, 1), x = crout_members(o.x, member, 1);
    switch (operation) {
    case BENCH_PRODUCT: return is_product(a, b, x, PRODUCT_TOLERANCE, space);
    case BENCH_INVERSE: return is_product(x, a, (crout_view){0}, SOLUTION_TOLERANCE, space);
    case BENCH_LU:
    case BENCH_SOLVE: break;
    }
    return is_product(a, x, b, SOLUTION_TOLERANCE, space);
}

bool is_right(bench_operation operation, bench_operands on_host)
{
    double *space = calloc(4 * (size_t)on_host.a.rows, sizeof *space);
    int64_t step = 1 + on_host.a.count / MAX_CHECKED_MEMBERS;
    bool right = space != NULL;
    for (int64_t member = on_host.a.count - 1; member >= 0 && right; member -= step)
        right = is_member_right(operation, on_host, member, space);
    free(space);
    return right;
}
