#include "factors.h"

#include "scalapack.h"
#include "scaling.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

bool factor(job *world, const matrix *a, factors *f)
{
    size_t n = (size_t)a->rows.size;
    *f = (factors){.lu = a, .zero_pivot = -1, .rcond = 1};
    f->pivots = allocate(world, (size_t)a->rows.owned + (size_t)a->rows.block, sizeof(int));
    f->row_exponents = allocate(world, n, sizeof(int));
    f->col_exponents = allocate(world, n, sizeof(int));
    double norm = 0;
    if (!require_finite(world, a) || !equilibrate(world, a, ROWS, f->row_exponents) ||
        !equilibrate(world, a, COLUMNS, f->col_exponents) || !scalapack_norm(world, a, &norm))
        return false;
    f->zero_pivot = scalapack_factor(a, f->pivots) - 1;
    if (f->zero_pivot >= 0)
        f->rcond = 0;
    return require_finite(world, a) && (f->zero_pivot >= 0 || scalapack_rcond(world, a, norm, &f->rcond));
}

void free_factors(factors *f)
{
    free(f->pivots);
    free(f->row_exponents);
    free(f->col_exponents);
}

bool is_nearly_singular(const factors *f)
{
    return f->zero_pivot < 0 && !(f->rcond >= (is_single(f->lu->local.type) ? FLT_EPSILON : DBL_EPSILON) / 2);
}

bool solve(job *world, const factors *f, const matrix *b)
{
    scale_lines(b, ROWS, f->row_exponents);
    scalapack_solve(f->lu, f->pivots, b);
    scale_lines(b, ROWS, f->col_exponents);
    return require_finite(world, b);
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
