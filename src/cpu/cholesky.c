/* Left-looking Cholesky in tiles.
 *
 * A task takes one tile into its own memory, subtracts the tiles to its left as they are finished, and then factors it
 * or solves with the diagonal's. Tasks start column by column and wait only for earlier ones, so the next columns get
 * under way while the last tiles of one are still being solved. */
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

#include <stdatomic.h>

enum { MAX_TILE = 192, MIN_SHARED_TILES = 3, DIAGONAL_BAND = 48, MAX_KEPT_BYTES = 512 << 20 };

typedef struct tiled_factor {
    view l, a;
    int64_t side, down, across; /* the side of a tile, and the numbers of tiles */
    workspaces spaces;
    _Atomic int64_t *finished; /* the count of finished tiles in each row, or NULL if one thread has them all */
    char *kept;                /* NULL, or compact copies of the tiles, which are faster to read again than L */
    bool is_packed;            /* those below the diagonal are kept as products read them */
} tiled_factor;

/* Small tiles shorten the chain along the diagonal, which nothing can overlap; large ones make faster products. */
static int64_t tile_side(view a)
{
    int64_t largest = a.type == CROUT_C128 ? MAX_TILE / 2 : MAX_TILE;
    return a.rows <= 128 ? a.rows : a.rows <= 1024 ? 48 : a.rows <= 2560 ? 96 : largest;
}

static view tile_of(const tiled_factor *f, view a, int64_t i, int64_t j)
{
    int64_t top = i * f->side, left = j * f->side;
    return block(a, top, left, smaller(f->side, a.rows - top), smaller(f->side, a.cols - left));
}

static int64_t tile_bytes(const tiled_factor *f)
{
    return round_up(f->side * f->side * entry_bytes(f->l.type), 64);
}

/* One of two tiles that follow the kernels' workspace. */
static view own_tile(const tiled_factor *f, void *workspace, int which, view like)
{
    view own = shaped(like.type, like.rows, like.cols, 1, false);
    own.data = (char *)workspace + WORKSPACE_BYTES + which * tile_bytes(f);
    return own;
}

static char *kept_tile(const tiled_factor *f, int64_t i, int64_t j)
{
    return f->kept + (j * f->down - j * (j + 1) / 2 + i) * tile_bytes(f);
}

/* Where a finished tile is read from, unless it is packed. */
static view finished_tile(const tiled_factor *f, int64_t i, int64_t j)
{
    view tile = tile_of(f, f->l, i, j);
    if (!f->kept)
        return tile;
    tile = shaped(tile.type, tile.rows, tile.cols, 1, false);
    tile.data = kept_tile(f, i, j);
    return tile;
}

static bool await_tiles(const tiled_factor *f, int64_t row, int64_t count)
{
    return f->finished ? wait_until_at_least(&f->finished[row], count) : !should_stop();
}

/* The products read their right operand entry by entry, which is slow where each lies on another page. */
static view compact(const tiled_factor *f, view tile, void *workspace)
{
    if (tile.col_stride == 1 || f->kept)
        return tile;
    view own = own_tile(f, workspace, 1, tile);
    kernels_for(tile.type)->copy(own, tile);
    return own;
}

/* Subtracts the product of two tiles in column `step` from tile (i, j). On the diagonal it goes in bands of columns,
 * which leaves out most of the upper triangle. */
static void update_tile(const tiled_factor *f, view c, int64_t i, int64_t j, int64_t step, void *workspace)
{
    if (f->is_packed) {
        kernels_for(c.type)->subtract_packed(c, kept_tile(f, i, step), kept_tile(f, j, step), f->side, i == j,
                                             kept_tile(f, i, step + 1));
        return;
    }
    view a = finished_tile(f, i, step), b = compact(f, row_range(finished_tile(f, j, step), 0, c.cols), workspace);
    int64_t band = i == j ? DIAGONAL_BAND : c.cols;
    for (int64_t first = 0; first < c.cols; first += band) {
        int64_t end = smaller(first + band, c.cols);
        kernels_for(c.type)->multiply(block(c, first, first, c.rows - first, end - first), real_scalar(-1),
                                      row_range(a, first, a.rows), adjoint(row_range(b, first, end)), real_scalar(1),
                                      workspace);
    }
}

static void make_tile(const tiled_factor *f, int64_t i, int64_t j, void *workspace)
{
    const kernels *k = kernels_for(f->l.type);
    bool packs = f->is_packed && i != j;
    view out = tile_of(f, f->l, i, j),
         own = f->kept && !packs ? finished_tile(f, i, j) : own_tile(f, workspace, 0, out);
    view square = row_range(own, 0, i == j ? own.cols : 0), rest = row_range(own, square.rows, own.rows);
    k->copy(own, tile_of(f, f->a, i, j));
    if (i == j)
        k->copy_lower(square, square, UPPER_ZEROS);
    for (int64_t step = 0; step < j; step++) {
        if (!await_tiles(f, i, step + 1) || !await_tiles(f, j, step + 1))
            return;
        update_tile(f, own, i, j, step, workspace);
    }
    if (i == j) {
        k->factor_definite(square, workspace);
        k->copy_lower(square, square, UPPER_ZEROS);
    } else if (await_tiles(f, j, j + 1)) {
        square = compact(f, row_range(finished_tile(f, j, j), 0, own.cols), workspace);
    } else {
        return;
    }
    if (!is_empty(rest))
        k->substitute(conjugated(square), false, transposed(rest), workspace);
    if (packs)
        k->pack_tile(kept_tile(f, i, j), own);
    k->copy(out, own);
    if (f->finished)
        atomic_store(&f->finished[i], j + 1);
    if (i != j && i < f->across) {
        view mirror = tile_of(f, f->l, j, i);
        k->fill(runs_along_rows(mirror) ? transposed(mirror) : mirror, real_scalar(0));
    }
}

static void run_tile(const void *data, int64_t task, int thread)
{
    const tiled_factor *f = data;
    if (task % f->down >= task / f->down)
        make_tile(f, task % f->down, task / f->down, workspace_of(f->spaces, thread));
}

static tiled_factor for_member(tiled_factor f, int64_t member)
{
    f.l = member_of(f.l, member);
    f.a = member_of(f.a, member);
    return f;
}

static void factor_members_alone(const void *data, piece p)
{
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        tiled_factor f = for_member(*(const tiled_factor *)data, member);
        for (int64_t j = 0; j < f.across; j++)
            for (int64_t i = j; i < f.down; i++)
                make_tile(&f, i, j, p.workspace);
    }
}

static void factor_members_together(queue *q, tiled_factor batch, int threads, size_t workspace_bytes)
{
    int mark = scratch_mark(q);
    batch.spaces = take_workspaces(q, threads, workspace_bytes);
    batch.finished = scratch_take(q, (size_t)batch.down * sizeof *batch.finished);
    int64_t kept_bytes = (batch.across * batch.down - batch.across * (batch.across - 1) / 2) * tile_bytes(&batch);
    batch.kept = kept_bytes <= MAX_KEPT_BYTES ? scratch_try(q, (size_t)kept_bytes) : NULL;
    batch.is_packed = batch.kept && !is_complex(batch.l.type);
    for (int64_t member = 0; member < batch.l.count && queue_ok(q); member++) {
        tiled_factor f = for_member(batch, member);
        for (int64_t i = 0; i < f.down; i++)
            atomic_init(&f.finished[i], 0);
        run_watched_tasks(q, threads, f.down * f.across, run_tile, &f);
    }
    scratch_release(q, mark);
}

/* Threads share each member or take whole ones. */
void cpu_factor_definite(queue *q, view l, view a)
{
    tiled_factor f = {.l = l, .a = a, .side = tile_side(l)};
    f.down = divide_up(l.rows, f.side);
    f.across = divide_up(l.cols, f.side);
    size_t bytes = WORKSPACE_BYTES + 2 * (size_t)tile_bytes(&f);
    double an_entry = 1 + (double)l.cols * nanoseconds_a_multiply_add(l.type) / 4;
    int threads = threads_for(an_entry * (double)l.rows * (double)l.cols);
    if (f.down >= MIN_SHARED_TILES && 2 * l.count <= smaller(threads, f.down))
        factor_members_together(q, f, threads, bytes);
    else
        run_pieces(q, l, (piece_work){factor_members_alone, CUT_NOWHERE, an_entry, bytes}, &f);
}

/* Without wide vectors, a large matrix is better left to the algorithm whose products go to BLAS. */
cholesky_tuning cpu_tune_cholesky(queue *q, view a)
{
    (void)q;
    int64_t whole = chosen_instruction_set() == SET_PORTABLE ? 2L * CPU_BLOCK : a.cols;
    return (cholesky_tuning){CPU_BLOCK, CPU_BLOCK / 2, whole, false};
}
