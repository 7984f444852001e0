/* Hager and Higham's estimate of the 1-norm of an inverse, as in LAPACK's gecon. ScaLAPACK's own p?gecon often gives an
 * rcond that is 30 times too large, which lets singular matrices pass.
 *
 * Every rank holds the whole vector, so all of them take the same decisions. */
#include "condition.h"

#include "scalapack.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROUNDS = 5 };

typedef struct search {
    const matrix *lu;
    const int *pivots;
    matrix column; /* the vector as ScaLAPACK takes it */
    double complex *v;
} search;

/* Solves in place, and returns the 1-norm of the solution. NaN can only come from overflow. */
static double solve_vector(const search *s, bool adjoint)
{
    const matrix *b = &s->column;
    int n = b->rows.size, type = b->local.type, owned = b->cols.owned > 0 ? b->rows.owned : 0;
    int64_t parts = is_complex(type) ? 2 : 1;
    double(*whole)[2] = (double(*)[2])s->v;
    for (int64_t i = 0; i < owned * parts; i++)
        set_part(b->local.data, type, i, whole[global_index(b->rows, (int)(i / parts))][i % parts]);
    scalapack_solve(s->lu, s->pivots, adjoint, b, 0, 1);
    memset(s->v, 0, (size_t)n * sizeof *s->v);
    for (int64_t i = 0; i < owned * parts; i++)
        whole[global_index(b->rows, (int)(i / parts))][i % parts] = part_at(b->local.data, type, i);
    MPI_Allreduce(MPI_IN_PLACE, s->v, n, MPI_C_DOUBLE_COMPLEX, MPI_SUM, MPI_COMM_WORLD);
    double norm = 0;
    for (int i = 0; i < n; i++)
        norm += cabs(s->v[i]);
    return isnan(norm) ? INFINITY : norm;
}

/* Replaces the last solution with the column of the identity that its signs point to. */
static void pick_column(const search *s)
{
    int n = s->column.rows.size, picked = 0;
    for (int i = 0; i < n; i++)
        s->v[i] = s->v[i] == 0 ? 1 : s->v[i] / cabs(s->v[i]);
    (void)solve_vector(s, true);
    for (int i = 1; i < n; i++)
        picked = cabs(s->v[i]) > cabs(s->v[picked]) ? i : picked;
    for (int i = 0; i < n; i++)
        s->v[i] = i == picked;
}

static double inverse_norm(const search *s)
{
    int n = s->column.rows.size;
    for (int i = 0; i < n; i++)
        s->v[i] = 1.0 / n;
    double best = solve_vector(s, false);
    for (int round = 0; round < MAX_ROUNDS && best < INFINITY; round++) {
        pick_column(s);
        double norm = solve_vector(s, false);
        if (norm <= best)
            break;
        best = norm;
    }
    for (int i = 0; i < n; i++)
        s->v[i] = (i % 2 ? -1 : 1) * (1 + i / fmax(n - 1, 1)) / (1.5 * n);
    return fmax(best, solve_vector(s, false));
}

bool estimate_rcond(job *world, const matrix *lu, const int *pivots, double norm, double *rcond)
{
    axis one_column = make_axis(1, lu->cols.block, lu->cols.processes, lu->cols.process);
    search s = {lu, pivots, shape_matrix(world, lu->local.type, lu->rows, one_column), NULL};
    s.column.local.data = allocate(world, (size_t)lu->rows.owned, crout_type_size(lu->local.type));
    s.v = allocate(world, (size_t)lu->rows.size, sizeof *s.v);
    bool well = all_well(world);
    if (well)
        *rcond = lu->rows.size > 0 ? fmin(1, 1 / (norm * inverse_norm(&s))) : 1;
    free(s.column.local.data);
    free(s.v);
    return well;
}
