/* A file is a run of lines, which are rows or, in Fortran's order, columns. A rank's view of it shows its own part of
 * its own lines. These pass through a small buffer, which is where the order and the type change. */
#include "blocks.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 8 << 20 };

typedef struct transfer {
    job *world;
    const npy_file *file;
    direction way;
    int exit_code;
    MPI_File handle;
    MPI_Datatype item;
    axis lines, along;
    crout_view local; /* this rank's blocks, with each line as a column */
} transfer;

static bool checked(const transfer *x, int error)
{
    return mpi_succeeded(x->world, error, x->exit_code, x->file->path);
}

/* The view describes one cycle of blocks, which MPI repeats. A view of the whole file would list every block. */
static void set_view(const transfer *x)
{
    MPI_Datatype round = x->item;
    if (x->along.owned > 0) {
        int sizes[] = {x->lines.block * x->lines.processes, x->along.size}, blocks[] = {x->lines.block, x->along.block};
        int processes[] = {x->lines.processes, x->along.processes},
            cyclic[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC};
        MPI_Type_create_darray(x->world->size, x->lines.process * x->along.processes + x->along.process, 2, sizes,
                               cyclic, blocks, processes, MPI_ORDER_C, x->item, &round);
        MPI_Type_commit(&round);
    }
    checked(x,
            MPI_File_set_view(x->handle, (MPI_Offset)x->file->header_bytes, x->item, round, "native", MPI_INFO_NULL));
    if (x->along.owned > 0)
        MPI_Type_free(&round);
}

/* Converts integers to doubles in place, from the end because the entries may grow. */
static void widen_integers(char *buffer, int count, int item_bytes)
{
    for (int64_t i = count - 1; i >= 0; i--) {
        union {
            int32_t narrow;
            int64_t wide;
        } item = {0};
        memcpy(&item, buffer + i * item_bytes, (size_t)item_bytes);
        double value = item_bytes == sizeof item.narrow ? (double)item.narrow : (double)item.wide;
        memcpy(buffer + i * sizeof value, &value, sizeof value);
    }
}

static void copy(job *world, crout_view from, crout_view to)
{
    if (crout_copy(NULL, from, to) != CROUT_OK)
        fail(world, EXIT_NO_RESOURCE, "%s", crout_last_error());
}

static void move_lines(const transfer *x, void *buffer, int first, int lines)
{
    int count = lines * x->along.owned, moved = 0;
    crout_view near = crout_view_by_cols(buffer, x->file->type, 0, x->along.owned, lines);
    crout_view own = crout_block(x->local, 0, first, x->along.owned, lines);
    MPI_Status status;
    if (x->way == WRITING)
        copy(x->world, own, near);
    if (!checked(x, x->way == WRITING ? MPI_File_write_all(x->handle, buffer, count, x->item, &status)
                                      : MPI_File_read_all(x->handle, buffer, count, x->item, &status)))
        return;
    if (count > 0 && (MPI_Get_count(&status, x->item, &moved) != MPI_SUCCESS || moved != count))
        fail(x->world, x->exit_code, "%s: only a part of it could be %s", x->file->path,
             x->way == WRITING ? "written" : "read");
    if (x->way == READING && x->file->header.kind == 'i')
        widen_integers(buffer, count, x->file->header.item_bytes);
    if (x->way == READING)
        copy(x->world, near, own);
}

static int smaller(int64_t a, int64_t b)
{
    return (int)(a < b ? a : b);
}

/* All ranks take as many steps as the first, which has the most lines and the longest. */
static void move_all_lines(const transfer *x)
{
    int most = make_axis(x->lines.size, x->lines.block, x->lines.processes, 0).owned;
    int longest = make_axis(x->along.size, x->along.block, x->along.processes, 0).owned;
    size_t entry = crout_type_size(x->file->type);
    int step = (int)(BUFFER_BYTES / entry / (size_t)longest) + 1;
    void *buffer = allocate(x->world, (size_t)smaller(step, most) * (size_t)longest, entry);
    for (int64_t next = 0; all_well(x->world) && next < most; next += step) {
        int first = smaller(next, x->lines.owned);
        move_lines(x, buffer, first, smaller(step, x->lines.owned - first));
    }
    free(buffer);
}

bool move_blocks(job *world, const char *path, const npy_file *file, const matrix *a, direction way)
{
    if (a->rows.size == 0 || a->cols.size == 0)
        return true;
    bool by_rows = !file->header.fortran_order;
    transfer x = {.world = world,
                  .file = file,
                  .way = way,
                  .exit_code = way == WRITING ? EXIT_NO_RESOURCE : EXIT_BAD_INPUT,
                  .lines = by_rows ? a->rows : a->cols,
                  .along = by_rows ? a->cols : a->rows,
                  .local = by_rows ? crout_transposed(a->local) : a->local};
    /* Writing reads too, where MPI fills in a stretch of the file from several ranks. */
    checked(&x, MPI_File_open(MPI_COMM_WORLD, path, way == WRITING ? MPI_MODE_RDWR : MPI_MODE_RDONLY, MPI_INFO_NULL,
                              &x.handle));
    if (!all_well(world))
        return false;
    MPI_Type_contiguous(file->header.item_bytes, MPI_BYTE, &x.item);
    MPI_Type_commit(&x.item);
    set_view(&x);
    move_all_lines(&x);
    checked(&x, MPI_File_close(&x.handle));
    MPI_Type_free(&x.item);
    return all_well(world);
}
