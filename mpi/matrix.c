#include "matrix.h"

#include "machine.h"

#include <limits.h>

/* With this many blocks, no process has over a quarter more than its share. */
enum { MIN_BLOCKS_PER_PROCESS = 4 };

int fair_block(int size, int processes, int block)
{
    int fair = processes > 1 ? size / processes / MIN_BLOCKS_PER_PROCESS : size;
    return fair < 1 ? 1 : fair < block ? fair : block;
}

axis make_axis(int size, int block, int processes, int process)
{
    int whole = size / block, extra = whole % processes;
    int owned = whole / processes * block + (process < extra ? block : process == extra ? size % block : 0);
    return (axis){size, block, processes, process, owned};
}

matrix shape_matrix(const job *world, crout_type type, axis rows, axis cols)
{
    enum { DENSE = 1 };
    int leading = rows.owned > 0 ? rows.owned : 1;
    return (matrix){rows,
                    cols,
                    crout_view_by_cols(NULL, type, 0, rows.owned, cols.owned),
                    {DENSE, world->grid, rows.size, cols.size, rows.block, cols.block, 0, 0, leading}};
}

double local_bytes(const matrix *a)
{
    return (double)a->rows.owned * a->cols.owned * (double)crout_type_size(a->local.type);
}

bool allocate_matrices(job *world, matrix *each, int count)
{
    double bytes = 0;
    for (matrix *a = each; a < each + count; a++) {
        bytes += local_bytes(a);
        if (a->local.rows * a->local.cols > INT_MAX)
            fail(world, EXIT_BAD_INPUT,
                 "a rank's part of the %d x %d matrix is past ScaLAPACK's limit of 2^31 entries; use more ranks",
                 a->rows.size, a->cols.size);
    }
    if (!require_memory(world, bytes))
        return false;
    for (matrix *a = each; a < each + count; a++)
        a->local.data = allocate(world, (size_t)(a->local.rows * a->local.cols), crout_type_size(a->local.type));
    return all_well(world);
}
