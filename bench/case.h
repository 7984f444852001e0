/* One line of the benchmark, named as [place-]operation[-variant]...,type,shape,count. */
#ifndef CROUT_BENCH_CASE_H
#define CROUT_BENCH_CASE_H

#include "crout.h"

#include <stdbool.h>

typedef enum place { ON_DEVICE, FROM_HOST, CAPPED, ON_CPU, AUTOMATIC } place;
/* How an operation is run and checked is a trait, below, or a switch that names every operation. The build refuses a
 * switch that leaves one out, with or without a default. */
typedef enum operation {
    ADD,
    COPY,
    MUL,
    GRAM,
    TRSM,
    LU_SOLVE,
    LU,
    CHOLESKY,
    DET,
    SOLVE_SPD,
    SOLVE,
    INV_SPD,
    INV,
    QR,
    LSTSQ,
    NORM
} operation;

enum variant {
    TRANSPOSED = 1 << 0, /* the first operand is transposed */
    ROW_MAJOR = 1 << 1,
    GRADED = 1 << 2, /* operands that fail an emulated product's guard in every entry */
    ALL_NAN = 1 << 3,
    ALL_ZERO = 1 << 4,
    STRICT = 1 << 5,
    CHECKED = 1 << 6,
    MIXED = 1 << 7,
    PORTABLE = 1 << 8,
    ALONE = 1 << 9,   /* no peer is run */
    SHARED = 1 << 10, /* the whole batch has one B in a product, whose A and X are row-major, or one A in a solve */
    LOWER_TRIANGLES = 1 << 11,
    SPARSE = 1 << 12,
    FIRST_PROFILE = 1 << 13, /* and a bit for each of the others, in the order of crout_profile */
    OWN_VARIANTS = TRANSPOSED | GRADED | ALL_NAN | ALL_ZERO | SHARED | LOWER_TRIANGLES | SPARSE,
    DATA_VARIANTS = OWN_VARIANTS | ROW_MAJOR
};

typedef enum b_role { NO_B, B_IS_TERM, B_IS_FACTOR, B_IS_RIGHT_HAND_SIDES } b_role;
/* Of a triangular A, only the upper triangle counts. */
typedef enum matrix_kind { GENERAL, TRIANGULAR, DEFINITE } matrix_kind;
typedef enum result_kind {
    MATRIX,
    FACTORS_AND_PIVOTS,
    DETERMINANT,
    REFLECTORS,
    SOLUTION_ON_TOP,
    REAL_NUMBER
} result_kind;

typedef struct operation_traits {
    const char *name;
    b_role b;
    result_kind result;
    int max_sizes;         /* a shape is N or, if this is 2 or 3, that many sizes */
    unsigned own_variants; /* which of OWN_VARIANTS it takes */
    matrix_kind a;
} operation_traits;

/* The name is NULL for a number past the last operation. */
operation_traits traits_of(operation op);

typedef struct bench_case {
    const char *name;
    place place;
    operation operation;
    unsigned variants;
    crout_type type;
    int64_t m, n, k, count; /* the result is m x n; A is m x k */
    bool accumulates;       /* a product with beta = 1 */
} bench_case;

typedef struct listed_case {
    const char *group, *name;
} listed_case;

/* The cases of a full run. The list ends with a null name. */
extern const listed_case CASE_LIST[];

/* Returns whether `name` is that of a case. `parsed` keeps a pointer to it. */
bool parse_case(const char *name, bench_case *parsed);

crout_profile profile_of(const bench_case *c);

static inline bool solves(const bench_case *c)
{
    return traits_of(c->operation).b == B_IS_RIGHT_HAND_SIDES;
}

static inline bool uses_qr(const bench_case *c)
{
    return c->operation == QR || c->operation == LSTSQ;
}

/* Ends the case with a message. The cases after it run in a new process. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
