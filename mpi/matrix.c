#include "matrix.h"

#include "machine.h"

#include <limits.h>

/* Then no place has over a quarter more than its share. */
enum { FEWEST_BLOCKS_A_PLACE = 4 };

int fair_block(int size, int places, int block)
{
    int fair = places > 1 ? size / places / FEWEST_BLOCKS_A_PLACE : size;
    return fair < 1 ? 1 : fair < block ? fair : block;
}

axis make_axis(int size, int block, int places, int place)
{
    int whole = size / block, extra = whole % places;
    int owned = whole / places * block + (place < extra ? block : place == extra ? size % block : 0);
    return (axis){size, block, places, place, owned};
}

matrix shape_matrix(const team *t, crout_type type, axis rows, axis cols)
{
    enum { DENSE = 1 };
    int leading = rows.owned > 0 ? rows.owned : 1;
    return (matrix){rows,
                    cols,
                    crout_view_by_cols(NULL, type, 0, rows.owned, cols.owned),
                    {DENSE, t->grid, rows.size, cols.size, rows.block, cols.block, 0, 0, leading}};
}

double local_bytes(const matrix *a)
{
    return (double)a->rows.owned * a->cols.owned * (double)crout_type_size(a->local.type);
}

bool allocate_matrices(team *t, matrix *each, int count)
{
    double bytes = 0;
    for (matrix *a = each; a < each + count; a++) {
        bytes += local_bytes(a);
        if (a->local.rows * a->local.cols > INT_MAX)
            fail(t, EXIT_BAD_INPUT,
                 "a rank's part of the %d x %d matrix is past ScaLAPACK's limit of 2^31 entries; use more ranks",
                 a->rows.size, a->cols.size);
    }
    if (!require_memory(t, bytes))
        return false;
    for (matrix *a = each; a < each + count; a++)
        a->local.data = allocate(t, (size_t)(a->local.rows * a->local.cols), crout_type_size(a->local.type));
    return all_well(t);
}
