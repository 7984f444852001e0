/* The parts of the bench command. */
#ifndef CROUT_CLI_BENCH_H
#define CROUT_CLI_BENCH_H

#include "session.h"

typedef enum bench_operation { BENCH_PRODUCT, BENCH_LU, BENCH_SOLVE, BENCH_INVERSE } bench_operation;

/* Real matrices in packed rows. `x` is the result; for LU it is a solution from the factors. */
typedef struct bench_operands {
    crout_view a, b, x;
} bench_operands;

/* Whether the result in host memory is right, by a residual in plain C that shares no code with the library. */
bool is_right(bench_operation operation, bench_operands on_host);

#endif
