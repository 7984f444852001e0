#include "check.h"
#include "probe.h"

#include <complex.h>

enum { SAMPLED_MEMBERS = 24, SAMPLED_COLUMNS = 4, MAX_HOST_TERMS = 1 << 24 };

/* One member of a batch. */
typedef struct sample {
    crout_view a, b, x, addend;
    const int32_t *pivots; /* on the host */
    double roundoff;
} sample;

/* The ith of `wanted` indices below `count`: all if they are few, else the first, the last and random ones. */
static int64_t sampled(int i, int wanted, int64_t count)
{
    return count <= wanted || i == 0 ? i : i == 1 ? count - 1 : (int64_t)(scrambled(9, (uint64_t)i) % (uint64_t)count);
}

/* Returns 0, or NaN if an entry is not finite. Entries that were never written are NaN. */
static double finite_or_nan(crout_view x)
{
    return 0 * vector_norm(times(x, WHOLE, random_signs(x.cols)));
}

static double entrywise_ratio(vector computed, vector exact, double unit)
{
    double worst = 0;
    for (int64_t i = 0; i < exact.length; i++) {
        double limit = unit * exact.entries[i].bound;
        add_to((vector){&computed.entries[i], 1}, -1, (vector){&exact.entries[i], 1});
        double error = magnitude(computed.entries[i]);
        worst = worse(worst, error == 0 ? 0 : error / limit);
    }
    return worst;
}

/* The unit of the product's entrywise bound. */
static double product_unit(const sample *s, int64_t depth)
{
    return (double)(depth + 16) * s->roundoff * parts_of(s->a.type);
}

static double sum_error(const sample *s)
{
    vector probe = random_signs(s->x.cols), exact = times(s->a, WHOLE, probe);
    if (s->b.data)
        add_to(exact, 1, times(s->b, WHOLE, probe));
    return entrywise_ratio(times(s->x, WHOLE, probe), exact, product_unit(s, 0));
}

static crout_view every_nth_row(crout_view a, int64_t step)
{
    a.rows = (a.rows + step - 1) / step;
    a.row_stride *= step;
    return a;
}

static double product_columns_error(const sample *s)
{
    int64_t step = s->a.device == CROUT_CPU ? s->a.rows * s->a.cols / MAX_HOST_TERMS + 1 : 1;
    double worst = 0;
    for (int i = 0; i < SAMPLED_COLUMNS && i < s->x.cols; i++) {
        int64_t col = sampled(i, SAMPLED_COLUMNS, s->x.cols);
        vector exact = times(every_nth_row(s->a, step), WHOLE, column(s->b, col));
        if (s->addend.data)
            add_to(exact, 1, column(every_nth_row(s->addend, step), col));
        worst =
            worse(worst, entrywise_ratio(column(every_nth_row(s->x, step), col), exact, product_unit(s, s->a.cols)));
    }
    return worst;
}

static double product_error(const sample *s)
{
    sample flipped = {crout_transposed(s->b),
                      crout_transposed(s->a),
                      crout_transposed(s->x),
                      crout_transposed(s->addend),
                      NULL,
                      s->roundoff};
    return worse(product_columns_error(s), product_columns_error(&flipped)) + finite_or_nan(s->x);
}

static double solution_ratio(const sample *s, part taken)
{
    double a_norm = matrix_norm(s->a, taken), worst = finite_or_nan(s->x);
    for (int i = 0; i < SAMPLED_COLUMNS && i < s->x.cols; i++) {
        int64_t col = sampled(i, SAMPLED_COLUMNS, s->x.cols);
        vector x = column(s->x, col), residual = add_to(column(s->b, col), -1, times(s->a, taken, x));
        worst = worse(worst, vector_norm(residual) / (a_norm * vector_norm(x) * s->roundoff));
    }
    return worst;
}

/* Estimates the 1-norm of a residual matrix from its last column, and from random signs, which give a typical one. */
static double residual_norm(const sample *s, vector (*residual_times)(const sample *, vector))
{
    int64_t n = s->a.cols;
    return worse(vector_norm(residual_times(s, unit_vector(n, n - 1))),
                 vector_norm(residual_times(s, random_signs(n))) / sqrt((double)n));
}

static int64_t steps_of(const sample *s)
{
    return s->a.rows < s->a.cols ? s->a.rows : s->a.cols;
}

static vector lu_residual_times(const sample *s, vector probe)
{
    int64_t steps = steps_of(s);
    vector swapped = times(s->a, WHOLE, probe);
    for (int64_t i = 0; i < steps; i++) {
        wide kept = swapped.entries[i];
        swapped.entries[i] = swapped.entries[s->pivots[i]];
        swapped.entries[s->pivots[i]] = kept;
    }
    vector upper = times(crout_block(s->x, 0, 0, steps, s->x.cols), UPPER, probe);
    return add_to(swapped, -1, times(crout_block(s->x, 0, 0, s->x.rows, steps), UNIT_LOWER, upper));
}

static bool pivots_in_range(const sample *s)
{
    for (int64_t i = 0; i < steps_of(s); i++) {
        if (s->pivots[i] < i || s->pivots[i] >= s->a.rows)
            return false;
    }
    return true;
}

static double lu_ratio(const sample *s)
{
    return residual_norm(s, lu_residual_times) / ((double)s->a.cols * matrix_norm(s->a, WHOLE) * s->roundoff);
}

static vector cholesky_residual_times(const sample *s, vector probe)
{
    return add_to(times(s->a, WHOLE, probe), -1, times(s->x, WHOLE, times(crout_adjoint(s->x), UPPER, probe)));
}

static double cholesky_ratio(const sample *s)
{
    return residual_norm(s, cholesky_residual_times) / ((double)s->a.cols * matrix_norm(s->a, WHOLE) * s->roundoff);
}

/* R is right, but for signs, if it has A's Gram matrix. */
static vector qr_residual_times(const sample *s, vector probe)
{
    crout_view r = crout_block(s->x, 0, 0, steps_of(s), s->x.cols);
    return add_to(times(crout_adjoint(s->a), WHOLE, times(s->a, WHOLE, probe)), -1,
                  times(crout_adjoint(r), LOWER, times(r, UPPER, probe)));
}

static double qr_ratio(const sample *s)
{
    double scale = matrix_norm(s->a, WHOLE) * matrix_norm(crout_adjoint(s->a), WHOLE);
    return residual_norm(s, qr_residual_times) / (scale * s->roundoff) + finite_or_nan(s->x);
}

/* The residual of a least-squares solution is orthogonal to A's columns. */
static double least_squares_ratio(const sample *s)
{
    vector x = column(crout_block(s->x, 0, 0, s->a.cols, 1), 0), b = column(s->b, 0);
    double scale =
        matrix_norm(crout_adjoint(s->a), WHOLE) * (vector_norm(b) + matrix_norm(s->a, WHOLE) * vector_norm(x));
    return vector_norm(times(crout_adjoint(s->a), WHOLE, add_to(b, -1, times(s->a, WHOLE, x)))) / (scale * s->roundoff);
}

static vector inverse_residual_times(const sample *s, vector probe)
{
    return add_to(times(s->x, WHOLE, times(s->a, WHOLE, probe)), -1, probe);
}

static double inverse_ratio(const sample *s)
{
    double scale = (double)s->a.cols * matrix_norm(s->a, WHOLE) * matrix_norm(s->x, WHOLE);
    return residual_norm(s, inverse_residual_times) / (scale * s->roundoff);
}

static crout_determinant determinant_of(const operands *o, int64_t member)
{
    crout_determinant found = {{0, 0}, 0};
    if (o->determinants)
        fetch(&found, o->device, o->determinants + member, sizeof found);
    else
        found.mantissa = rounded(column(crout_members(o->numbers, member, 1), 0).entries[0]);
    return found;
}

/* Compares a determinant with the product of the pivots of factors that pass their own check. The limit is what the
 * error allowed in those factors does to the least pivot. */
static double determinant_error(const sample *s, crout_determinant found)
{
    crout_view diagonal = s->x;
    diagonal.row_stride += diagonal.col_stride;
    vector pivots = column(diagonal, 0);
    long double _Complex quotient = found.mantissa.re + found.mantissa.im * I;
    double exponent = (double)found.exponent, least = INFINITY;
    for (int64_t i = 0; i < pivots.length; i++) {
        crout_scalar pivot = rounded(pivots.entries[i]);
        int shift = 0;
        quotient /= (pivot.re + pivot.im * I) * (s->pivots[i] == i ? 1 : -1);
        (void)frexpl(cabsl(quotient), &shift);
        quotient *= ldexpl(1, -shift);
        exponent += shift;
        least = fmin(least, magnitude(pivots.entries[i]));
    }
    double limit = RATIO_LIMIT * (double)pivots.length * s->roundoff * matrix_norm(s->a, WHOLE) / least;
    return (double)cabsl(quotient * exp2l(exponent) - 1) / fmin(limit, 0.5);
}

static double norm_error(const sample *s, crout_view found)
{
    crout_view a = s->a;
    a.data = buffer(CROUT_CPU, SLOT_SPARE, bytes_of(a));
    fetch(a.data, a.device, s->a.data, bytes_of(a));
    wide_real squares = {0, 0};
    for (int64_t i = 0; i < reals_in(&a); i++)
        add_real_product(&squares, real_at(&a, i), (wide_real){real_at(&a, i), 0});
    double exact = sqrt(squares.high + squares.low);
    return fabs(rounded(column(found, 0).entries[0]).re - exact) / (RATIO_LIMIT * s->roundoff * exact);
}

static crout_view member_of(crout_view a, int64_t member)
{
    return a.count == 1 ? a : crout_members(a, member, 1);
}

static double member_error(const side *timed, crout_view addend, int64_t member)
{
    const bench_case *c = &timed->task;
    const operands *o = &timed->operands;
    sample s = {.a = member_of(o->a, member),
                .x = crout_members(o->x, member, 1),
                .roundoff = has_floats(c->type) ? 0x1p-24 : 0x1p-53};
    if (o->b.data)
        s.b = member_of(o->b, member);
    if (addend.data)
        s.addend = crout_members(addend, member, 1);
    if (o->pivots.data) {
        crout_view pivots = crout_members(o->pivots, member, 1);
        int32_t *on_host = buffer(CROUT_CPU, SLOT_PROBE, bytes_of(pivots));
        fetch(on_host, o->device, pivots.data, bytes_of(pivots));
        s.pivots = on_host;
        if (!pivots_in_range(&s))
            return INFINITY;
    }
    switch (c->operation) {
    case ADD:
    case COPY: return sum_error(&s);
    case MUL: return product_error(&s);
    case GRAM: s.b = crout_adjoint(s.a); return product_error(&s);
    case CHOLESKY: return cholesky_ratio(&s) / RATIO_LIMIT;
    case LU: return c->variants & (ALL_NAN | ALL_ZERO) ? 0 : lu_ratio(&s) / RATIO_LIMIT;
    case DET: return worse(lu_ratio(&s) / RATIO_LIMIT, determinant_error(&s, determinant_of(o, member)));
    case INV_SPD:
    case INV: return inverse_ratio(&s) / RATIO_LIMIT;
    case TRSM: return solution_ratio(&s, UPPER) / RATIO_LIMIT;
    case LU_SOLVE:
    case SOLVE_SPD:
    case SOLVE: return solution_ratio(&s, WHOLE) / RATIO_LIMIT;
    case QR: return qr_ratio(&s) / RATIO_LIMIT;
    case LSTSQ: return least_squares_ratio(&s) / RATIO_LIMIT;
    case NORM: return norm_error(&s, crout_members(o->numbers, member, 1));
    }
    return NAN;
}

double error_over_limit(const side *s)
{
    crout_view addend = {0};
    if (s->task.accumulates) {
        addend = moved_to(SLOT_SPARE, s->operands.x);
        fill(&s->task, addend, FROM_ADDEND);
    }
    if (traits_of(s->task.operation).result == DETERMINANT)
        our_factors(s, s->operands.x);
    double worst = 0;
    for (int i = 0; i < SAMPLED_MEMBERS && i < s->task.count; i++) {
        worst = worse(worst, member_error(s, addend, sampled(i, SAMPLED_MEMBERS, s->task.count)));
        forget_vectors();
    }
    return worst;
}
