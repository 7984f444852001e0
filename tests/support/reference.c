/* Single precision is summed in doubles, and double precision in pairs of them (Ogita, Rump and Oishi's Dot2). */
#include "support/reference.h"
#include "support/case.h"

#include <math.h>
#include <stdlib.h>

#if defined(__x86_64__) && !defined(__clang__)
#define VECTOR_CODE __attribute__((target_clones("avx512f", "fma", "default"), no_sanitize("address", "undefined")))
#else
#define VECTOR_CODE
#endif

enum { TILE_ROWS = 16, TILE_COLS = 4, WORTH_THREADS = 1 << 19 };

typedef struct tile_sums {
    double high[TILE_COLS][TILE_ROWS], low[TILE_COLS][TILE_ROWS];
} tile_sums;

/* One part, real or imaginary, of some columns of B. */
typedef struct tile_columns {
    const double *start[TILE_COLS];
    int64_t depth;
} tile_columns;

typedef struct residual_terms {
    wide_number alpha, beta;
    wide a, b, c, d, result;
    bool compensated;
} residual_terms;

VECTOR_CODE static void add_plain(tile_sums *restrict sums, const double *restrict panel, tile_columns b)
{
    tile_sums local = *sums;
    for (int64_t k = 0; k < b.depth; k++)
#pragma GCC unroll 4
        for (int j = 0; j < TILE_COLS; j++)
#pragma omp simd
            for (int i = 0; i < TILE_ROWS; i++)
                local.high[j][i] = fma(panel[k * TILE_ROWS + i], b.start[j][2 * k], local.high[j][i]);
    *sums = local;
}

VECTOR_CODE static void add_compensated(tile_sums *restrict sums, const double *restrict panel, tile_columns b)
{
    tile_sums local = *sums;
    for (int64_t k = 0; k < b.depth; k++)
#pragma GCC unroll 4
        for (int j = 0; j < TILE_COLS; j++)
#pragma omp simd
            for (int i = 0; i < TILE_ROWS; i++) {
                double x = panel[k * TILE_ROWS + i], y = b.start[j][2 * k], before = local.high[j][i];
                double product = x * y, sum = before + product, taken = sum - before;
                local.low[j][i] += (before - (sum - taken)) + fma(x, y, -taken);
                local.high[j][i] = sum;
            }
    *sums = local;
}

static void add_part(const residual_terms *t, tile_sums *sums, const double *panel, tile_columns b, int part)
{
    for (int j = 0; j < TILE_COLS; j++)
        b.start[j] += part;
    (t->compensated ? add_compensated : add_plain)(sums, panel, b);
}

static void finish_entry(const residual_terms *t, long double re, long double im, int64_t i, int64_t j, int64_t m)
{
    long double out_re = creal(t->alpha) * re - cimag(t->alpha) * im;
    long double out_im = creal(t->alpha) * im + cimag(t->alpha) * re;
    if (t->beta != 0) {
        long double c_re = creal(*at(t->c, i, j, m)), c_im = cimag(*at(t->c, i, j, m));
        out_re += creal(t->beta) * c_re - cimag(t->beta) * c_im;
        out_im += creal(t->beta) * c_im + cimag(t->beta) * c_re;
    }
    wide_number d = t->d.entries ? *at(t->d, i, j, m) : 0;
    *at(t->result, i, j, m) =
        complex_of((double)(out_re - creal(d)), is_complex(t->a.type) ? (double)(out_im - cimag(d)) : 0);
}

/* `panels` has room for the rows' real parts, imaginary parts and negated imaginary parts. */
static void compute_rows(const residual_terms *t, int64_t top, int64_t m, double *panels)
{
    int64_t depth = t->a.cols, rows = smaller(TILE_ROWS, t->a.rows - top);
    double *re = panels, *im = re + depth * TILE_ROWS, *minus_im = im + depth * TILE_ROWS;
    for (int64_t k = 0; k < depth; k++)
        for (int64_t i = 0; i < TILE_ROWS; i++) {
            wide_number z = i < rows ? *at(t->a, top + i, k, m) : 0;
            re[k * TILE_ROWS + i] = creal(z);
            im[k * TILE_ROWS + i] = cimag(z);
            minus_im[k * TILE_ROWS + i] = -cimag(z);
        }
    for (int64_t left = 0; left < t->b.cols; left += TILE_COLS) {
        tile_columns b = {.depth = depth};
        for (int j = 0; j < TILE_COLS; j++)
            b.start[j] = (const double *)at(t->b, 0, smaller(left + j, t->b.cols - 1), m);
        tile_sums real = {0}, imaginary = {0};
        add_part(t, &real, re, b, 0);
        if (is_complex(t->a.type)) {
            add_part(t, &real, minus_im, b, 1);
            add_part(t, &imaginary, re, b, 1);
            add_part(t, &imaginary, im, b, 0);
        }
        for (int64_t j = 0; j < smaller(TILE_COLS, t->b.cols - left); j++)
            for (int64_t i = 0; i < rows; i++)
                finish_entry(t, (long double)real.high[j][i] + real.low[j][i],
                             (long double)imaginary.high[j][i] + imaginary.low[j][i], top + i, left + j, m);
    }
}

static wide compute(residual_terms t)
{
    int64_t count = larger(larger(t.a.count, t.b.count), t.d.count), strips = divide_up(t.a.rows, TILE_ROWS);
    t.result = wide_zeros(t.a.type, t.a.rows, t.b.cols, count);
#pragma omp parallel if (entry_count(t.result) * (t.a.cols + TILE_ROWS) > WORTH_THREADS)
    {
        double *panels = malloc((size_t)(t.a.cols * 3 * TILE_ROWS + 1) * sizeof *panels);
        if (!panels)
            abandon_case("the tests ran out of memory");
#pragma omp for schedule(static)
        for (int64_t task = 0; task < count * strips; task++)
            compute_rows(&t, task % strips * TILE_ROWS, task / strips, panels);
        free(panels);
    }
    return t.result;
}

wide wide_residual(wide_number alpha, wide a, wide b, wide_number beta, wide c, wide d)
{
    return compute((residual_terms){alpha, beta, a, b, c, d, .compensated = !is_single(a.type)});
}

wide wide_product(wide a, wide b)
{
    return compute((residual_terms){.alpha = 1, .a = a, .b = b});
}
