/* Residuals of a few columns. Terms are summed in short runs, since the rounding of one long sum would drown them. */
#include "cpu/checks/checks.h"
#include "cpu/kernels.h"

enum { RUN = 64 };

typedef struct subtracting {
    view a;
    scale_exponents scales;
    residual_views v;
} subtracting;

/* The complex forms of the two residual_kernels. */
static void subtract_complex_multiple(const double *a, const double *x, int64_t length, double *r, double *w)
{
    double re = x[0], im = x[1], size = fabs(re) + fabs(im);
#pragma omp simd
    for (int64_t i = 0; i < length; i++) {
        r[2 * i] -= a[2 * i] * re - a[2 * i + 1] * im;
        r[2 * i + 1] -= a[2 * i] * im + a[2 * i + 1] * re;
        w[i] += (fabs(a[2 * i]) + fabs(a[2 * i + 1])) * size;
    }
}

static void subtract_complex_dot(const double *a, const double *x, int64_t length, double *r, double *w)
{
    double re = 0, im = 0, size = 0;
#pragma omp simd reduction(+ : re, im, size)
    for (int64_t i = 0; i < length; i++) {
        re += a[2 * i] * x[2 * i] - a[2 * i + 1] * x[2 * i + 1];
        im += a[2 * i] * x[2 * i + 1] + a[2 * i + 1] * x[2 * i];
        size += (fabs(a[2 * i]) + fabs(a[2 * i + 1])) * (fabs(x[2 * i]) + fabs(x[2 * i + 1]));
    }
    r[0] -= re;
    r[1] -= im;
    *w += size;
}

/* The real kernel keeps so many sums apart that a whole strip is a short run for each. */
static void subtract_row(const strip_source *source, const residual_views *v, int64_t row, int64_t member)
{
    bool complex = is_complex(v->x.type);
    residual_kernel *subtract = complex ? subtract_complex_dot : kernels_for(CROUT_F64)->subtract_dot;
    double buffer[2 * STRIP];
    for (int64_t first = 0; first < v->x.rows; first += complex ? RUN : STRIP) {
        int64_t length = smaller(complex ? RUN : STRIP, v->x.rows - first);
        const double *a = read_strip(source, first, row, length, buffer);
        for (int64_t k = 0; k < v->x.cols; k++)
            subtract(a, entry_address(v->x, first, k, member), length, entry_address(v->r, row, k, member),
                     entry_address(v->w, row, k, member));
    }
}

static void subtract_rows(const strip_source *source, const residual_views *v, int64_t top, int64_t length,
                          int64_t member)
{
    bool complex = is_complex(v->x.type);
    residual_kernel *subtract = complex ? subtract_complex_multiple : kernels_for(CROUT_F64)->subtract_multiple;
    int64_t reals = complex ? 2 * length : length;
    double buffer[2 * STRIP], run[2 * STRIP];
    for (int64_t first = 0; first < v->x.rows; first += RUN)
        for (int64_t k = 0; k < v->x.cols; k++) {
            double *r = entry_address(v->r, top, k, member), *w = entry_address(v->w, top, k, member);
            memset(run, 0, (size_t)reals * sizeof *run);
            for (int64_t j = first; j < smaller(first + RUN, v->x.rows); j++) {
                if (k == 0)
                    prefetch_later_strip(source, top, j, length);
                subtract(read_strip(source, top, j, length, buffer), entry_address(v->x, j, k, member), length, run, w);
            }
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
    run_pieces(q, a, (piece_work){subtract_piece, CUT_COLUMNS, 0.4 * (double)v.x.cols, 0}, &job);
}
