/* Residuals of a few columns. Terms are summed in short runs, since the rounding of one long sum would drown them. */
#include "cpu/checks/checks.h"

enum { RUN = 64 };

typedef struct subtracting {
    view a;
    scale_exponents scales;
    residual_views v;
} subtracting;

/* r -= a x and w += |a| |x|, for a column `a` and a number x. */
static void subtract_multiple(bool complex, const double *a, const double *x, int64_t length, double *r, double *w)
{
    double re = x[0], im = complex ? x[1] : 0, size = fabs(re) + fabs(im);
    if (!complex) {
#pragma omp simd
        for (int64_t i = 0; i < length; i++) {
            r[i] -= a[i] * re;
            w[i] += fabs(a[i]) * size;
        }
        return;
    }
#pragma omp simd
    for (int64_t i = 0; i < length; i++) {
        r[2 * i] -= a[2 * i] * re - a[2 * i + 1] * im;
        r[2 * i + 1] -= a[2 * i] * im + a[2 * i + 1] * re;
        w[i] += (fabs(a[2 * i]) + fabs(a[2 * i + 1])) * size;
    }
}

/* The same for a row `a` and a column x. */
static void subtract_dot(bool complex, const double *a, const double *x, int64_t length, double *r, double *w)
{
    double re = 0, im = 0, size = 0;
    if (!complex) {
#pragma omp simd reduction(+ : re, size)
        for (int64_t i = 0; i < length; i++) {
            re += a[i] * x[i];
            size += fabs(a[i] * x[i]);
        }
    } else {
#pragma omp simd reduction(+ : re, im, size)
        for (int64_t i = 0; i < length; i++) {
            re += a[2 * i] * x[2 * i] - a[2 * i + 1] * x[2 * i + 1];
            im += a[2 * i] * x[2 * i + 1] + a[2 * i + 1] * x[2 * i];
            size += (fabs(a[2 * i]) + fabs(a[2 * i + 1])) * (fabs(x[2 * i]) + fabs(x[2 * i + 1]));
        }
        r[1] -= im;
    }
    r[0] -= re;
    *w += size;
}

static void subtract_row(const strip_source *source, const residual_views *v, int64_t row, int64_t member)
{
    double buffer[2 * STRIP];
    for (int64_t first = 0; first < v->x.rows; first += RUN) {
        int64_t length = smaller(RUN, v->x.rows - first);
        const double *a = read_strip(source, first, row, length, buffer);
        for (int64_t k = 0; k < v->x.cols; k++)
            subtract_dot(is_complex(v->x.type), a, entry_address(v->x, first, k, member), length,
                         entry_address(v->r, row, k, member), entry_address(v->w, row, k, member));
    }
}

static void subtract_rows(const strip_source *source, const residual_views *v, int64_t top, int64_t length,
                          int64_t member)
{
    bool complex = is_complex(v->x.type);
    int64_t reals = complex ? 2 * length : length;
    double buffer[2 * STRIP], run[2 * STRIP];
    for (int64_t first = 0; first < v->x.rows; first += RUN)
        for (int64_t k = 0; k < v->x.cols; k++) {
            double *r = entry_address(v->r, top, k, member), *w = entry_address(v->w, top, k, member);
            memset(run, 0, (size_t)reals * sizeof *run);
            for (int64_t j = first; j < smaller(first + RUN, v->x.rows); j++)
                subtract_multiple(complex, read_strip(source, top, j, length, buffer),
                                  entry_address(v->x, j, k, member), length, run, w);
            for (int64_t i = 0; i < reals; i++)
                r[i] += run[i];
        }
}

/* The piece's columns are rows of the matrix. */
static void subtract_piece(const void *data, piece p)
{
    const subtracting *job = data;
    const residual_views *v = &job->v;
    int64_t end = p.col + p.cols;
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        for (int64_t k = 0; k < v->x.cols; k++) {
            column b = column_of(&v->b, k, member), r = column_of(&v->r, k, member), w = column_of(&v->w, k, member);
            for (int64_t i = p.col; i < end; i++) {
                put(r, i, get(b, i));
                put(w, i, real_scalar(size_of_parts(get(b, i))));
            }
        }
        strip_source source = strip_source_of(job->a, job->scales, member);
        for (int64_t i = p.col; i < end; i += source.turned ? 1 : STRIP) {
            if (source.turned)
                subtract_row(&source, v, i, member);
            else
                subtract_rows(&source, v, i, smaller(STRIP, end - i), member);
        }
    }
}

void cpu_residual(queue *q, view a, scale_exponents s, residual_views v)
{
    subtracting job = {a, s, v};
    run_pieces(q, a, (piece_work){subtract_piece, CUT_COLUMNS, (double)v.x.cols, 0}, &job);
}
