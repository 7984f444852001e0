/* One line of the benchmark, named as [place-]operation[-variant]...,type,shape,count. */
#ifndef CROUT_BENCH_CASE_H
#define CROUT_BENCH_CASE_H

#include "crout.h"

#include <stdbool.h>

typedef enum place { ON_DEVICE, FROM_HOST, CAPPED, ON_CPU, AUTOMATIC } place;
typedef enum operation { ADD, COPY, MUL, TRSM, LU_SOLVE, LU, DET, SOLVE, INV } operation;

enum variant {
    TRANSPOSED = 1 << 0, /* the first operand is */
    ROW_MAJOR = 1 << 1,
    GRADED = 1 << 2, /* factors on which no entry of a split product can be trusted */
    ALL_NAN = 1 << 3,
    ALL_ZERO = 1 << 4,
    STRICT = 1 << 5,
    CHECKED = 1 << 6,
    MIXED = 1 << 7,
    PORTABLE = 1 << 8,
    ALONE = 1 << 9, /* no peer */
    DATA_VARIANTS = TRANSPOSED | ROW_MAJOR | GRADED | ALL_NAN | ALL_ZERO
};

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

/* Ends with a null name. */
extern const listed_case CASE_LIST[];

/* Keeps a pointer to `name`. */
bool parse_case(const char *name, bench_case *parsed);

static inline bool solves(const bench_case *c)
{
    return c->operation == TRSM || c->operation == LU_SOLVE || c->operation == SOLVE;
}

/* Ends the case with a message. The cases after it run in a new process. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
