#include "layout.h"

/* A square grid sends the least, so another has to save this much of the fullest rank's memory. */
static const double worthwhile_saving = 0.2;

static bool check_shapes(job *world, const request *r, const npy_file *files)
{
    const npy_file *a = &files[0], *b = &files[1];
    if (r->command != MUL && a->rows != a->cols)
        return fail(world, EXIT_BAD_INPUT, "%s is %d x %d, but must be square", a->path, a->rows, a->cols);
    if (r->command != DET && a->cols != b->rows)
        return fail(world, EXIT_BAD_INPUT, "%s has %d rows, but %s is %d x %d", b->path, b->rows, a->path, a->rows,
                    a->cols);
    return true;
}

static crout_type settle_type(job *world, const request *r, const npy_file *files)
{
    bool any_complex = false, all_single = true;
    for (int i = 0; i < r->input_count; i++) {
        any_complex |= is_complex(files[i].type);
        all_single &= is_single(files[i].type);
        if (r->type && !is_complex(r->type) && is_complex(files[i].type))
            fail(world, EXIT_BAD_INPUT, "%s is complex, and --type %s would drop its imaginary parts", files[i].path,
                 crout_type_name(r->type));
    }
    if (r->type)
        return r->type;
    return any_complex ? (all_single ? CROUT_C64 : CROUT_C128) : all_single ? CROUT_F32 : CROUT_F64;
}

/* A block size of 0 is chosen for that axis alone. */
static matrix distribute(const job *world, const request *r, crout_type type, int rows, int row_block, int cols,
                         int col_block)
{
    row_block = row_block ? row_block : fair_block(rows, world->rows, r->block);
    col_block = col_block ? col_block : fair_block(cols, world->cols, r->block);
    return shape_matrix(world, type, make_axis(rows, row_block, world->rows, world->row),
                        make_axis(cols, col_block, world->cols, world->col));
}

/* Describes the command's matrices, and returns how many there are. */
static int distribute_all(const job *world, const request *r, const npy_file *files, crout_type type, matrix *each)
{
    const npy_file *a = &files[0], *b = &files[1];
    /* LU needs square blocks, and the rows of B distributed like those of A. */
    int block =
        r->command == MUL ? 0 : fair_block(a->rows, world->rows > world->cols ? world->rows : world->cols, r->block);
    each[0] = distribute(world, r, type, a->rows, block, a->cols, block);
    if (r->command != DET)
        each[1] = distribute(world, r, type, b->rows, block, b->cols, 0);
    if (r->command == MUL)
        each[2] = distribute(world, r, type, a->rows, 0, b->cols, 0);
    return r->input_count + (r->command == MUL);
}

/* Returns the bytes of the first rank, which has the most, in a grid of so many rows. */
static double fullest(int ranks, int rows, const request *r, const npy_file *files, crout_type type)
{
    matrix each[MAX_MATRICES];
    double bytes = 0;
    for (int i = distribute_all(&(job){.rows = rows, .cols = ranks / rows}, r, files, type, each); i-- > 0;)
        bytes += local_bytes(&each[i]);
    return bytes;
}

static int choose_grid_rows(int ranks, const request *r, const npy_file *files, crout_type type)
{
    int best = 1;
    for (int rows = 2; rows <= ranks / rows; rows++)
        best = ranks % rows == 0 ? rows : best;
    double to_beat = (1 - worthwhile_saving) * fullest(ranks, best, r, files, type);
    for (int rows = 1; rows <= ranks; rows++) {
        double bytes = ranks % rows == 0 ? fullest(ranks, rows, r, files, type) : to_beat;
        if (bytes < to_beat) {
            best = rows;
            to_beat = bytes;
        }
    }
    return best;
}

bool lay_out(job *world, const request *r, const npy_file *files, matrix matrices[MAX_MATRICES])
{
    check_shapes(world, r, files);
    crout_type type = settle_type(world, r, files);
    if (!all_well(world))
        return false;
    int rows = choose_grid_rows(world->size, r, files, type);
    form_grid(world, rows, world->size / rows);
    return allocate_matrices(world, matrices, distribute_all(world, r, files, type, matrices));
}
