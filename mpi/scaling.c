#include "scaling.h"

#include "common/equilibration.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static int parts_of(const matrix *a)
{
    return is_complex(a->local.type) ? 2 : 1;
}

bool require_finite(job *world, const matrix *a, const char *cause)
{
    int finite = 1;
    for (int64_t i = 0; i < a->local.rows * a->local.cols * parts_of(a); i++)
        finite &= isfinite(part_at(a->local.data, a->local.type, i)) != 0;
    MPI_Allreduce(MPI_IN_PLACE, &finite, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (!finite)
        fail(world, EXIT_BAD_MATRIX, "NaN or Inf was met or produced: %s", cause);
    return all_well(world);
}

/* Finds the largest magnitude in this rank's part of each row or column. */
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

/* Turns the exponents of the lines' largest entries, with INT_MIN for a line of zeros, into scale exponents. */
static void choose_scale_exponents(int *exponents, int count, int safe)
{
    int least = INT_MAX, most = INT_MIN;
    for (int i = 0; i < count; i++) {
        least = exponents[i] < least && exponents[i] != INT_MIN ? exponents[i] : least;
        most = exponents[i] > most ? exponents[i] : most;
    }
    bool needed = least <= most && (most - least > MAX_UNSCALED_SPREAD || most > safe || least < -safe);
    for (int i = 0; i < count; i++)
        exponents[i] = needed && exponents[i] != INT_MIN ? -exponents[i] : 0;
}

bool equilibrate(job *world, const matrix *a, side which, int *exponents)
{
    axis lines = which == ROWS ? a->rows : a->cols;
    double *largest = allocate(world, (size_t)lines.owned, sizeof *largest);
    bool well = all_well(world);
    if (well) {
        find_largest(a, which, largest);
        for (int i = 0; i < lines.size; i++) {
            int owned = owned_index(lines, i);
            exponents[i] = owned >= 0 && largest[owned] > 0 ? ilogb(largest[owned]) : INT_MIN;
        }
        MPI_Allreduce(MPI_IN_PLACE, exponents, lines.size, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        choose_scale_exponents(exponents, lines.size,
                               is_single(a->local.type) ? SAFE_SINGLE_EXPONENT : SAFE_DOUBLE_EXPONENT);
        scale_lines(a, which, exponents);
    }
    free(largest);
    return well;
}

void scale_lines(const matrix *a, side which, const int *exponents)
{
    bool any = false;
    for (int i = 0; i < (which == ROWS ? a->rows : a->cols).size; i++)
        any |= exponents[i] != 0;
    int64_t at = 0;
    for (int j = 0; any && j < a->cols.owned; j++) {
        for (int i = 0; i < a->rows.owned; i++) {
            int by = exponents[which == ROWS ? global_index(a->rows, i) : global_index(a->cols, j)];
            for (int part = 0; part < parts_of(a); part++, at++)
                set_part(a->local.data, a->local.type, at, scalbn(part_at(a->local.data, a->local.type, at), by));
        }
    }
}
