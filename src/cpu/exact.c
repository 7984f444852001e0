/* The primitives of exact determinants. Threads take whole problems, except in a leaf's solve. */
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

enum {
    MAX_FUSED_ORDER = 16,
    SOLVED_COLUMNS = 256,
    /* A thread's working matrices should stay in its cache, and all of them within a modest machine. */
    BYTES_A_THREAD = 1 << 20,
    MAX_GROUP_BYTES = 1 << 30
};

typedef struct exact_step {
    view out, in;
    modular_group group;
    int64_t first, width;
} exact_step;

static void bound_members(const void *data, piece p)
{
    const exact_step *step = data;
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        hadamard_bound *bound = entry_address(step->out, 0, 0, member);
        for (int64_t line = 0; line < 2 * step->in.rows && (line % 64 != 63 || !should_stop()); line++) {
            hadamard_bound share = bound_of_line(&step->in, member, line);
            bound->by_lines[0] += share.by_lines[0];
            bound->by_lines[1] += share.by_lines[1];
            bound->first_bad = larger(bound->first_bad, share.first_bad);
        }
    }
}

static void bound(queue *q, view a, view bounds)
{
    run_pieces(q, a, (piece_work){bound_members, CUT_NOWHERE, 6, 0}, &(exact_step){.out = bounds, .in = a});
}

static exact_tuning tune(queue *q, view a)
{
    (void)q;
    int64_t each = padded(shaped(CROUT_F64, a.rows, a.cols, 1, true)).batch_stride * entry_bytes(CROUT_F64);
    return (exact_tuning){MODULAR_LEAF, smaller(available_threads() * larger(each, BYTES_A_THREAD), MAX_GROUP_BYTES)};
}

/* With a constant type, the compiler makes a loop for each. */
static inline __attribute__((always_inline)) void take_row(double *to, view row, int type, prime_modulus m)
{
    for (int64_t j = 0; j < row.cols; j++)
        to[j] = residue_of(whole_entry(row.data, type, j * row.col_stride), m);
}

/* The pieces are those of the transpose, so that they are cut between rows. */
static void take_piece(const void *data, piece p)
{
    const exact_step *step = data;
    for (int64_t problem = p.member; problem < p.member + p.count; problem++) {
        view in = member_of(step->in, member_at(step->group, problem));
        prime_modulus m = modulus_at(step->group, problem);
        for (int64_t i = p.col; i < p.col + p.cols; i++) {
            double *to = entry_address(step->out, i, 0, problem);
            switch (in.type) {
            case CROUT_I32: take_row(to, row_range(in, i, i + 1), CROUT_I32, m); break;
            case CROUT_I64: take_row(to, row_range(in, i, i + 1), CROUT_I64, m); break;
            case CROUT_F32: take_row(to, row_range(in, i, i + 1), CROUT_F32, m); break;
            default: take_row(to, row_range(in, i, i + 1), CROUT_F64, m);
            }
        }
    }
}

static void take_residues(queue *q, view out, view a, modular_group group)
{
    run_pieces(q, transposed(out), (piece_work){take_piece, CUT_COLUMNS, 1.5, 0},
               &(exact_step){.out = out, .in = a, .group = group});
}

static void reduce_piece(const void *data, piece p)
{
    const exact_step *step = data;
    for (int64_t problem = p.member; problem < p.member + p.count; problem++) {
        view a = member_of(step->out, problem);
        kernels_for(CROUT_F64)->reduce_modulo(a, a, modulus_at(step->group, problem));
    }
}

static void reduce(queue *q, view a, modular_group group)
{
    run_pieces(q, a, (piece_work){reduce_piece, CUT_NOWHERE, 1, 0}, &(exact_step){.out = a, .group = group});
}

static void invert_piece(const void *data, piece p)
{
    const exact_step *step = data;
    for (int64_t problem = p.member; problem < p.member + p.count; problem++) {
        int32_t *determinant = &step->group.determinants[step->group.first + problem];
        *determinant = kernels_for(CROUT_F64)->invert_leaf_modulo(
            member_of(step->out, problem), step->first, step->width, *determinant, modulus_at(step->group, problem));
    }
}

static void invert_leaf(queue *q, view a, int64_t first, int64_t width, modular_group group)
{
    run_pieces(q, block(a, first, first, width, width), (piece_work){invert_piece, CUT_NOWHERE, 16, 0},
               &(exact_step){.out = a, .group = group, .first = first, .width = width});
}

static void solve_piece(const void *data, piece p)
{
    const exact_step *step = data;
    const kernels *k = kernels_for(CROUT_F64);
    for (int64_t problem = p.member; problem < p.member + p.count; problem++) {
        prime_modulus m = modulus_at(step->group, problem);
        for (int64_t left = p.col; left < p.col + p.cols; left += SOLVED_COLUMNS) {
            view b = col_range(member_of(step->out, problem), left, smaller(left + SOLVED_COLUMNS, p.col + p.cols));
            view copied = shaped(CROUT_F64, b.rows, b.cols, 1, true);
            copied.data = (char *)p.workspace + WORKSPACE_BYTES;
            k->reduce_modulo(copied, b, m);
            k->multiply(b, real_scalar(1), member_of(step->in, problem), copied, real_scalar(0), p.workspace);
            k->reduce_modulo(b, b, m);
        }
    }
}

static void solve_leaf(queue *q, view inverse, view b, modular_group group)
{
    piece_work work = {solve_piece, CUT_COLUMNS, 4, WORKSPACE_BYTES + sizeof(double) * MODULAR_LEAF * SOLVED_COLUMNS};
    run_pieces(q, b, work, &(exact_step){.out = b, .in = inverse, .group = group});
}

/* Elimination without division: a step multiplies every later row by its pivot, and one inverse undoes them all. */
static int32_t small_determinant(view a, prime_modulus m)
{
    int32_t rows[MAX_FUSED_ORDER][MAX_FUSED_ORDER], product = 1, excess = 1, sign = 1;
    int64_t n = a.rows;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            rows[i][j] = residue_of(whole_entry(a.data, a.type, i * a.row_stride + j * a.col_stride), m);
    for (int64_t k = 0; k < n; k++) {
        int64_t chosen = k;
        while (chosen < n && rows[chosen][k] == 0)
            chosen++;
        if (chosen == n)
            return 0;
        for (int64_t j = k; j < n && chosen != k; j++) {
            int32_t kept = rows[k][j];
            rows[k][j] = rows[chosen][j];
            rows[chosen][j] = kept;
        }
        sign = chosen == k ? sign : -sign;
        excess = modular_product(excess, product, m);
        product = modular_product(product, rows[k][k], m);
        for (int64_t i = k + 1; i < n; i++)
            for (int64_t j = k + 1; j < n; j++)
                rows[i][j] = reduced((int64_t)rows[k][k] * rows[i][j] - (int64_t)rows[i][k] * rows[k][j], m);
    }
    return modular_product(sign * product, modular_inverse(excess, m), m);
}

static void small_piece(const void *data, piece p)
{
    const exact_step *step = data;
    modular_group group = step->group;
    for (int64_t problem = p.member; problem < p.member + p.count; problem++)
        group.determinants[group.first + problem] =
            small_determinant(member_of(step->in, member_at(group, problem)), modulus_at(group, problem));
}

static bool fast_residues(queue *q, view a, modular_group group, int64_t count)
{
    if (a.rows > MAX_FUSED_ORDER)
        return false;
    piece_work work = {small_piece, CUT_NOWHERE, 150 + (double)(a.rows * a.rows * a.rows), 0};
    run_pieces(q, shaped(CROUT_I32, 1, 1, count, false), work, &(exact_step){.in = a, .group = group});
    return true;
}

const exact_primitives cpu_exact = {bound, tune, take_residues, reduce, invert_leaf, solve_leaf, fast_residues};
