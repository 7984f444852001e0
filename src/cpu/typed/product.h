/* The product on one thread, for any strides. It serves within tasks, and wherever the BLAS isn't used.
 *
 * A tile of C stays in registers while a strip of A, packed into whole vectors, streams past broadcast entries of B.
 * The tile's arithmetic is real: a complex column of A is packed twice, as itself and times i, to meet the two parts of
 * an entry of B. */
#pragma once

#include "cpu/typed/product_column.h"
#include "cpu/typed/square.h"

enum {
    TILE_VECTORS = VECTOR_BYTES == 16 ? 2 : 3,
    TILE_REALS = TILE_VECTORS * LANES,
    TILE_ROWS = TILE_REALS / PARTS,
    TILE_COLS = VECTOR_BYTES == 64 ? 8 : 4,
    BLOCK_DEPTH = 256 / PARTS,
    BLOCK_STRIPS = 8,
    STRIP_REALS = TILE_REALS * BLOCK_DEPTH * PARTS
};

typedef struct product_workspace {
    real strips[BLOCK_STRIPS][STRIP_REALS];
    entry right[BLOCK_DEPTH][TILE_COLS];
} product_workspace;

_Static_assert(sizeof(product_workspace) <= WORKSPACE_BYTES && PARTS * STREAM_REALS * REAL_BYTES <= WORKSPACE_BYTES,
               "the workspace is too small");

typedef struct tile {
    const real *strip;
    int64_t strip_step;
    matrix b, c;
    entry alpha, beta;
} tile;

INLINE void deliver_tile(const tile *t, int vectors, vector sums[TILE_COLS][TILE_VECTORS])
{
    matrix c = t->c;
    if (c.down != 1 || imaginary_part(t->alpha) != 0 || imaginary_part(t->beta) != 0) {
        entry spilled[TILE_COLS][TILE_ROWS];
        UNROLLED
        for (int j = 0; j < TILE_COLS; j++) {
            UNROLLED
            for (int64_t v = 0; v < vectors; v++)
                store(&spilled[j][v * VECTOR_ENTRIES], sums[j][v]);
        }
        deliver_sums(c, t->alpha, (matrix){spilled[0], c.rows, c.cols, 1, TILE_ROWS, false}, t->beta);
        return;
    }
    vector alpha = splat(real_part(t->alpha)), beta = splat(real_part(t->beta));
    bool adding = !is_zero(t->beta);
    int64_t last = c.rows * PARTS - (vectors - 1L) * LANES;
    UNROLLED
    for (int j = 0; j < TILE_COLS; j++) {
        if (j >= c.cols)
            return;
        UNROLLED
        for (int64_t v = 0; v < vectors; v++) {
            entry *to = at(c, 0, j) + v * VECTOR_ENTRIES;
            int64_t count = v == vectors - 1 ? last : LANES;
            store_first(to, count, multiply_add(adding ? beta * load_first(to, count) : splat(0), alpha, sums[j][v]));
        }
    }
}

/* For each step of the depth, `ahead_step` more bytes from `ahead` are fetched into the cache. */
INLINE void multiply_vectors(const tile *t, int vectors, const char *ahead, int64_t ahead_step)
{
    vector sums[TILE_COLS][TILE_VECTORS];
    const real *columns[TILE_COLS];
    UNROLLED
    for (int j = 0; j < TILE_COLS; j++) {
        int64_t col = smaller(j, t->c.cols - 1);
        columns[j] = (real *)at(t->b, 0, col);
        UNROLLED
        for (int64_t v = 0; v < vectors; v++) {
            sums[j][v] = splat(0);
            __builtin_prefetch((char *)at(t->c, 0, col) + v * VECTOR_BYTES, 1);
        }
        __builtin_prefetch(at(t->c, t->c.rows - 1, col), 1);
    }
    const real *strip = t->strip;
    for (int64_t left = t->b.rows, offset = 0; left > 0; left--, offset += t->b.down * PARTS) {
        if (ahead_step > 0)
            __builtin_prefetch(ahead += ahead_step, 0, 2);
        UNROLLED
        for (int part = 0; part < PARTS; part++, strip += t->strip_step) {
            UNROLLED
            for (int j = 0; j < TILE_COLS; j++) {
                UNROLLED
                for (int64_t v = 0; v < vectors; v++)
                    sums[j][v] = multiply_add(sums[j][v], load(strip + v * LANES), splat(columns[j][offset + part]));
            }
        }
    }
    deliver_tile(t, vectors, sums);
}

static void multiply_tile(const tile *t)
{
    if (t->c.rows <= VECTOR_ENTRIES)
        multiply_vectors(t, 1, NULL, 0);
    else if (TILE_VECTORS == 2 || t->c.rows <= 2L * VECTOR_ENTRIES)
        multiply_vectors(t, 2, NULL, 0);
    else
        multiply_vectors(t, TILE_VECTORS, NULL, 0);
}

/* Packs x, the rows from `top` of column k. If B is conjugated, its imaginary parts meet the column times -i. */
INLINE void pack_vector(product_workspace *w, int64_t top, int64_t k, vector x, bool conjugate_a, bool conjugate_b)
{
    real *to = &w->strips[top / TILE_ROWS][k * PARTS * TILE_REALS + top % TILE_ROWS * PARTS];
    if (PARTS == 2 && conjugate_a)
        x *= (vector){EACH_LANE(IF_EVEN, -1)} * -1;
    store(to, x);
    if (PARTS == 2)
        store(to + TILE_REALS, conjugate_b ? -times_i(x) : times_i(x));
}

static void pack_strips(product_workspace *w, matrix a, int64_t first_row, bool conjugate_b)
{
    if (a.down == 1) {
        for (int64_t k = 0; k < a.cols; k++) {
            for (int64_t top = first_row; top < a.rows; top += VECTOR_ENTRIES) {
                __builtin_prefetch(at(a, top, smaller(k + 2, a.cols - 1)));
                pack_vector(w, top, k, load_first(at(a, top, k), (a.rows - top) * PARTS), a.conjugated, conjugate_b);
            }
        }
        return;
    }
    for (int64_t top = first_row; top < a.rows; top += VECTOR_ENTRIES) {
        for (int64_t left = 0; left < a.cols; left += VECTOR_ENTRIES) {
            vector columns[VECTOR_ENTRIES];
            load_square(columns, a, top, left);
            for (int64_t k = left; k < smaller(left + VECTOR_ENTRIES, a.cols); k++)
                pack_vector(w, top, k, columns[k - left], a.conjugated, conjugate_b);
        }
    }
}

/* Gathers columns of B whose entries lie far apart, since they are read once for each strip. */
static matrix pack_right(product_workspace *w, matrix b)
{
    for (int64_t k = 0; k < b.rows; k++) {
        if (b.across == 1 && b.cols == TILE_COLS) {
            memcpy(w->right[k], at(b, k, 0), sizeof w->right[k]);
        } else {
            for (int64_t j = 0; j < b.cols; j++)
                w->right[k][j] = *at(b, k, j);
        }
    }
    return (matrix){w->right[0], b.rows, b.cols, TILE_COLS, 1, b.conjugated};
}

/* Returns false if the work has been cancelled. */
static bool multiply_block(matrix c, entry alpha, matrix a, matrix b, entry beta, product_workspace *w)
{
    /* Whole strips of a real A are read where they lie if that is compact, or if they are hardly used again. */
    bool in_place = PARTS == 1 && a.down == 1 && (c.cols <= 2L * TILE_COLS || a.across * a.cols <= 64L * 64);
    int64_t rows_in_place = !in_place ? 0 : a.rows % LANES == 0 ? a.rows : a.rows / TILE_ROWS * TILE_ROWS;
    if (rows_in_place < a.rows)
        pack_strips(w, a, rows_in_place, b.conjugated);

    tile t = {.alpha = alpha, .beta = beta};
    for (int64_t j = 0; j < c.cols; j += TILE_COLS) {
        if (j % LINES_BETWEEN_STOPS == 0 && (is_counted(a) || is_counted(b)) &&
            should_stop_after(operations_in(c.rows, smaller(LINES_BETWEEN_STOPS, c.cols - j), a.cols)))
            return false;
        t.b = submatrix(b, 0, j, b.rows, smaller(TILE_COLS, c.cols - j));
        if (distance(b.down) >= 64 && c.rows > TILE_ROWS)
            t.b = pack_right(w, t.b);
        for (int64_t i = 0; i < c.rows; i += TILE_ROWS) {
            t.strip = i < rows_in_place ? (real *)at(a, i, 0) : w->strips[i / TILE_ROWS];
            t.strip_step = i < rows_in_place ? a.across : TILE_REALS;
            t.c = submatrix(c, i, j, smaller(TILE_ROWS, c.rows - i), t.b.cols);
            multiply_tile(&t);
        }
    }
    return true;
}

static void multiply_matrices(matrix c, entry alpha, matrix a, matrix b, entry beta, void *workspace)
{
    if (lies_along_rows(c)) {
        matrix first = flipped(b);
        b = flipped(a);
        a = first;
        c = flipped(c);
    }
    if ((c.cols == 1 ? a.down : c.down) < 0) {
        c = upside_down(c);
        a = upside_down(a);
    }
    if (a.across < 0) {
        a = flipped(upside_down(flipped(a)));
        b = upside_down(b);
    }
    if (c.cols == 1 && multiply_column(c, alpha, a, b, beta, workspace))
        return;

    int64_t block_rows = (int64_t)BLOCK_STRIPS * TILE_ROWS;
    for (int64_t k = 0; k < a.cols; k += BLOCK_DEPTH, beta = make_entry(1, 0)) {
        int64_t depth = smaller(BLOCK_DEPTH, a.cols - k);
        for (int64_t i = 0; i < c.rows; i += block_rows) {
            int64_t rows = smaller(block_rows, c.rows - i);
            if (!multiply_block(submatrix(c, i, 0, rows, c.cols), alpha, submatrix(a, i, k, rows, depth),
                                submatrix(b, k, 0, depth, b.cols), beta, workspace))
                return;
        }
    }
}

INLINE void subtract_product(matrix c, matrix a, matrix b, void *workspace)
{
    if (c.rows > 0 && c.cols > 0)
        multiply_matrices(c, make_entry(-1, 0), a, b, make_entry(1, 0), workspace);
}

static void multiply(view c, scalar alpha, view a, view b, scalar beta, void *workspace)
{
    multiply_matrices(matrix_of(c, 0), entry_of(alpha), matrix_of(a, 0), matrix_of(b, 0), entry_of(beta), workspace);
}
