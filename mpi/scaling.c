#include "scaling.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* In exponents, as in crout's own scaling. */
enum { WIDEST_SPREAD = 3, SAFE_SINGLE = 32, SAFE_DOUBLE = 256 };

static int parts_of(const matrix *a)
{
    return is_complex(a->local.type) ? 2 : 1;
}

bool require_finite(team *t, const matrix *a)
{
    int finite = 1;
    for (int64_t i = 0; i < a->local.rows * a->local.cols * parts_of(a); i++)
        finite &= isfinite(part_at(a->local.data, a->local.type, i)) != 0;
    MPI_Allreduce(MPI_IN_PLACE, &finite, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (!finite)
        fail(t, EXIT_BAD_MATRIX, "NaN or Inf was met or produced: an operand is not finite, or the result overflowed");
    return all_well(t);
}

/* Of each row or column that this rank has a part of. */
static void find_largest(const matrix *a, side which, double *largest)
{
    int64_t parts = parts_of(a), height = a->rows.owned * parts;
    for (int j = 0; j < a->cols.owned; j++) {
        for (int64_t i = 0; i < height; i++) {
            double magnitude = fabs(part_at(a->local.data, a->local.type, i + j * height));
            double *most = &largest[which == ROWS ? i >> (parts - 1) : j];
            *most = magnitude > *most ? magnitude : *most;
        }
    }
}

/* Turns exponents, with INT_MIN for a line of zeros, into shifts. */
static void choose_shifts(int *exponents, int count, int safe)
{
    int least = INT_MAX, most = INT_MIN;
    for (int i = 0; i < count; i++) {
        least = exponents[i] < least && exponents[i] != INT_MIN ? exponents[i] : least;
        most = exponents[i] > most ? exponents[i] : most;
    }
    bool needed = least <= most && (most - least > WIDEST_SPREAD || most > safe || least < -safe);
    for (int i = 0; i < count; i++)
        exponents[i] = needed && exponents[i] != INT_MIN ? -exponents[i] : 0;
}

bool equilibrate(team *t, const matrix *a, side which, int *shifts)
{
    axis lines = which == ROWS ? a->rows : a->cols;
    double *largest = allocate(t, (size_t)lines.owned, sizeof *largest);
    bool well = all_well(t);
    if (well) {
        find_largest(a, which, largest);
        for (int i = 0; i < lines.size; i++) {
            int owned = owned_index(lines, i);
            shifts[i] = owned >= 0 && largest[owned] > 0 ? ilogb(largest[owned]) : INT_MIN;
        }
        MPI_Allreduce(MPI_IN_PLACE, shifts, lines.size, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        choose_shifts(shifts, lines.size, is_single(a->local.type) ? SAFE_SINGLE : SAFE_DOUBLE);
        shift(a, which, shifts);
    }
    free(largest);
    return well;
}

void shift(const matrix *a, side which, const int *shifts)
{
    bool any = false;
    for (int i = 0; i < (which == ROWS ? a->rows : a->cols).size; i++)
        any |= shifts[i] != 0;
    int64_t at = 0;
    for (int j = 0; any && j < a->cols.owned; j++) {
        for (int i = 0; i < a->rows.owned; i++) {
            int by = shifts[which == ROWS ? global_index(a->rows, i) : global_index(a->cols, j)];
            for (int part = 0; part < parts_of(a); part++, at++)
                set_part(a->local.data, a->local.type, at, scalbn(part_at(a->local.data, a->local.type, at), by));
        }
    }
}
