/* The code that touches entries. It is written once, in typed/, and compiled for each type and instruction set by the
 * files in instances/. Kernels run on the calling thread. They take one member, unless they say otherwise.
 * Products, `substitute` and those that factor return early if a listener cancels (watch.h). */
#ifndef CROUT_CPU_KERNELS_H
#define CROUT_CPU_KERNELS_H

#include "cpu/small.h"

enum { WORKSPACE_BYTES = 400 << 10, QR_SPARE_BYTES = 160 << 10, QR_PANEL = 32, MODULAR_LEAF = 32 };

/* A product of up to this many rows and columns is too quick to count its operations for a listener. */
enum { MAX_UNCOUNTED_EDGE = 16 };

/* r -= a x and w += |a| |x|, for a strip `a` of `length` entries. */
typedef void residual_kernel(const double *a, const double *x, int64_t length, double *r, double *w);

typedef struct kernels {
    /* These three take batches. `copy` keeps the type; `fill` and `add` are fastest down the columns of `out`. */
    void (*fill)(view out, scalar value);
    void (*copy)(view out, view in);
    void (*add)(view out, scalar alpha, view a, scalar beta, view b);

    /* Copies the lower triangle of a square. */
    void (*copy_lower)(view out, view in, upper_part upper);
    bool (*all_finite)(view a);
    /* Exchanges a with the transpose of b. The two are disjoint, or the same square. */
    void (*exchange_transposed)(view a, view b);
    /* The finding of the first zero on the diagonal, or FOUND_NOTHING. */
    int32_t (*first_zero)(view a);

    /* Swaps row i with row pivots(i) - offset, for each i in turn. */
    void (*swap_rows)(view a, view pivots, int64_t offset);
    /* `spare` has room for an entry for each move. */
    void (*move_rows)(view a, view moves, void *spare);
    void (*permute_rows)(view out, view in, view order, bool backwards);

    /* `workspace` has WORKSPACE_BYTES. */
    void (*multiply)(view c, scalar alpha, view a, view b, scalar beta, void *workspace);
    void (*substitute)(view lower, bool unit, view b, void *workspace);
    /* The columns of `a` are contiguous. Pivots are stored plus `offset`. */
    void (*factor)(view a, view pivots, int64_t offset, void *workspace);
    /* Cholesky in place, of a square with contiguous columns. It leaves anything above the diagonal. */
    void (*factor_definite)(view a, void *workspace);
    /* QR in place, with contiguous columns and tau. Unless it has no data, `t` gets the T of at most QR_PANEL columns.
     * This workspace has QR_SPARE_BYTES more. */
    void (*factor_qr)(view a, view tau, view t, void *workspace);

    /* Only real types have the next two. The first packs a tile with contiguous columns for the second, and needs room
     * for its rows rounded up to 48. The second does C -= A B^T, or at least its lower triangle, while it brings the
     * next A into the cache. */
    void (*pack_tile)(void *packed, view tile);
    void (*subtract_packed)(view c, const void *a, const void *b, int64_t depth, bool lower, const void *next_a);

    /* Only CROUT_F64 has the next five. The first takes a row and a column x, and the second a column and a number. */
    residual_kernel *subtract_dot, *subtract_multiple;
    /* Of contiguous floats or doubles, with no care for the range. */
    double (*sum_squares)(const void *reals, bool single, int64_t length);
    /* These are backend/exact.h's `reduce` and `invert_leaf` for one problem. */
    void (*reduce_modulo)(view out, view in, prime_modulus m);
    int32_t (*invert_leaf_modulo)(view a, int64_t first, int64_t width, int32_t determinant, prime_modulus m);

    /* These run members `first` to `end` of a batch, a vector of them at a time or one by one. */
    small_kernel *run_in_lanes, *run_one_by_one;
} kernels;

typedef enum instruction_set { SET_PORTABLE, SET_AVX2, SET_AVX512, SET_COUNT } instruction_set;

/* The widest set that the processor has and the environment variable CROUT_CPU_KERNELS allows. */
instruction_set chosen_instruction_set(void);
const char *instruction_set_name(instruction_set set);
/* For tests. Returns false if the processor lacks the set. */
bool choose_instruction_set(instruction_set set);

/* An integer type gets the kernels of the real one of its size, whose copies keep every bit. */
const kernels *kernels_for(int type);

/* The rough time of a multiply-add on one core, by which work is shared and cut. */
static inline double nanoseconds_a_multiply_add(int type)
{
    return (is_complex(type) ? 4 : 1) * (is_single(type) ? 0.03 : 0.06);
}

static inline int32_t *integer_at(view a, int64_t row, int64_t col, int64_t member)
{
    return (int32_t *)a.data + row * a.row_stride + col * a.col_stride + member * a.batch_stride;
}

static inline scalar scalar_at(view a, int64_t row, int64_t col, int64_t member)
{
    const float *singles = entry_address(a, row, col, member);
    const double *doubles = entry_address(a, row, col, member);
    scalar value = {is_single(a.type) ? singles[0] : doubles[0], 0};
    if (is_complex(a.type))
        value.im = is_single(a.type) ? singles[1] : doubles[1];
    value.im = is_conjugated(a) ? -value.im : value.im;
    return value;
}

static inline view member_of(view a, int64_t member)
{
    return members(a, member, 1);
}

#endif
