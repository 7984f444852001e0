#include "factors.h"

#include "condition.h"
#include "scalapack.h"
#include "scaling.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define NOT_FINITE "an operand is not finite, or the result overflowed"

/* LAPACK's tests allow a backward error of this many unit roundoffs. */
enum { MAX_STABLE_RATIO = 30 };
/* A singular matrix seldom gets an rcond above this many times the typical relative error of an entry of P L U. */
enum { SINGULAR_MARGIN = 2 };
/* B is solved for in panels, so that their sketches stay small beside it. */
enum { MAX_PANEL_COLUMNS = 1 << 15 };

static double unit_roundoff(const factors *f)
{
    return (is_single(f->lu->local.type) ? FLT_EPSILON : DBL_EPSILON) / 2;
}

static bool measure_factors(job *world, factors *f)
{
    int n = f->lu->rows.size, *swaps = allocate(world, (size_t)n, sizeof *swaps);
    sketch *work = allocate(world, 2 * (size_t)n, sizeof *work);
    bool well = all_well(world);
    if (well) {
        for (int i = 0; i < f->lu->rows.owned; i++)
            swaps[global_index(f->lu->rows, i)] = f->pivots[i];
        MPI_Allreduce(MPI_IN_PLACE, swaps, n, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        f->error = factors_error(f->of_a, f->norm, f->lu, swaps, work);
    }
    free(swaps);
    free(work);
    return well;
}

bool factor(job *world, const matrix *a, factors *f)
{
    size_t n = (size_t)a->rows.size;
    *f = (factors){.lu = a, .zero_pivot = -1, .rcond = 1};
    f->pivots = allocate(world, (size_t)a->rows.owned + (size_t)a->rows.block, sizeof(int));
    f->row_exponents = allocate(world, n, sizeof(int));
    f->col_exponents = allocate(world, n, sizeof(int));
    f->of_a = allocate(world, n, sizeof(sketch));
    if (!require_finite(world, a, NOT_FINITE) || !equilibrate(world, a, ROWS, f->row_exponents) ||
        !equilibrate(world, a, COLUMNS, f->col_exponents) || !scalapack_norm(world, a, &f->norm))
        return false;
    sketch_columns(a, 0, a->cols.size, f->of_a);
    f->zero_pivot = scalapack_factor(a, f->pivots) - 1;
    if (f->zero_pivot >= 0)
        f->rcond = 0;
    return require_finite(world, a, "the factors overflowed, through pivot growth or a subnormal pivot") &&
           measure_factors(world, f) && (f->zero_pivot >= 0 || estimate_rcond(world, a, f->pivots, f->norm, &f->rcond));
}

void free_factors(factors *f)
{
    free(f->pivots);
    free(f->row_exponents);
    free(f->col_exponents);
    free(f->of_a);
}

bool is_nearly_singular(const factors *f)
{
    double entry_error = f->error / sqrt(fmax(f->lu->rows.size, 1));
    return f->zero_pivot < 0 && !(f->rcond >= fmax(unit_roundoff(f), SINGULAR_MARGIN * entry_error));
}

/* The error must be more than stable elimination leaves, and enough to cost the result half of its digits. */
bool is_spoilt(const factors *f, double error)
{
    double u = unit_roundoff(f);
    return !(error <= fmax((f->lu->rows.size + MAX_STABLE_RATIO) * u, sqrt(u) * f->rcond));
}

bool solve(job *world, const factors *f, const matrix *b, double *error)
{
    int width = b->cols.size < MAX_PANEL_COLUMNS ? b->cols.size : MAX_PANEL_COLUMNS;
    sketch *of_b = allocate(world, 2 * (size_t)width, sizeof *of_b);
    bool well = all_well(world);
    scale_lines(b, ROWS, f->row_exponents);
    *error = 0;
    for (int first = 0, count = 0; well && b->rows.size > 0 && first < b->cols.size; first += count) {
        count = b->cols.size - first < width ? b->cols.size - first : width;
        sketch_columns(b, first, count, of_b);
        scalapack_solve(f->lu, f->pivots, false, b, first, count);
        *error = worse(*error, solution_error(f->of_a, f->norm, of_b, b, first, count, of_b + width));
    }
    free(of_b);
    scale_lines(b, ROWS, f->col_exponents);
    return well && require_finite(world, b, NOT_FINITE);
}

static crout_determinant normalised(crout_scalar value, int64_t exponent)
{
    int twos = 0;
    if (frexp(fmax(fabs(value.re), fabs(value.im)), &twos) == 0)
        return (crout_determinant){{0, 0}, 0};
    return (crout_determinant){{ldexp(value.re, -twos), ldexp(value.im, -twos)}, exponent + twos};
}

static crout_determinant product(crout_determinant a, crout_determinant b)
{
    crout_scalar x = a.mantissa, y = b.mantissa;
    return normalised((crout_scalar){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re}, a.exponent + b.exponent);
}

/* Multiplies the pivots that this rank holds, each with its row swap and its scaling undone. */
static crout_determinant own_product(const factors *f)
{
    crout_view lu = f->lu->local;
    crout_determinant so_far = normalised(crout_real(1), 0);
    for (int i = 0; i < lu.rows; i++) {
        int global = global_index(f->lu->rows, i), j = owned_index(f->lu->cols, global);
        if (j < 0)
            continue;
        int64_t at = i + j * lu.rows;
        double sign = f->pivots[i] == global + 1 ? 1 : -1;
        crout_scalar pivot = crout_real(sign * part_at(lu.data, lu.type, is_complex(lu.type) ? 2 * at : at));
        if (is_complex(lu.type))
            pivot.im = sign * part_at(lu.data, lu.type, 2 * at + 1);
        so_far = product(so_far, normalised(pivot, -f->row_exponents[global] - f->col_exponents[global]));
    }
    return so_far;
}

bool determinant(job *world, const factors *f, crout_determinant *result)
{
    crout_determinant own = own_product(f), *all = allocate(world, (size_t)world->size, sizeof *all);
    bool well = all_well(world);
    if (well)
        MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, MPI_COMM_WORLD);
    *result = normalised(crout_real(1), 0);
    for (int rank = 0; well && rank < world->size; rank++)
        *result = product(*result, all[rank]);
    free(all);
    return well;
}
