/* The library's functions behind one signature. Nothing here touches the JVM. */
#ifndef CROUT_JAVA_OPERATIONS_H
#define CROUT_JAVA_OPERATIONS_H

#include "crout_Native.h"

#include <crout.h>
#include <stdbool.h>

/* A constant of Native.java, from the header that javac writes. */
#define NATIVE(name) crout_Native_##name

/* Native.java's operations as an enum, so that the compiler finds a missing case. */
typedef enum operation {
    COPY = NATIVE(COPY),
    ADD = NATIVE(ADD),
    MULTIPLY = NATIVE(MULTIPLY),
    SOLVE_TRIANGULAR = NATIVE(SOLVE_TRIANGULAR),
    INVERT_TRIANGULAR = NATIVE(INVERT_TRIANGULAR),
    LU = NATIVE(LU),
    LU_SOLVE = NATIVE(LU_SOLVE),
    SOLVE = NATIVE(SOLVE),
    INVERT = NATIVE(INVERT),
    DETERMINANT = NATIVE(DETERMINANT),
    NORM = NATIVE(NORM),
    RCOND = NATIVE(RCOND),
    FACTOR = NATIVE(FACTOR),
    FACTORS_SOLVE = NATIVE(FACTORS_SOLVE),
    FACTORS_INVERT = NATIVE(FACTORS_INVERT),
    FACTORS_DETERMINANT = NATIVE(FACTORS_DETERMINANT),
    COUNT_GPUS = NATIVE(COUNT_GPUS),
    DEFAULT_GPU = NATIVE(DEFAULT_GPU),
    DESCRIBE = NATIVE(DESCRIBE),
    TRIM = NATIVE(TRIM),
    ALLOCATE = NATIVE(ALLOCATE),
    FREE = NATIVE(FREE),
    GRAM = NATIVE(GRAM),
    CHOLESKY = NATIVE(CHOLESKY),
    CHOLESKY_SOLVE = NATIVE(CHOLESKY_SOLVE),
    CHOLESKY_INVERT = NATIVE(CHOLESKY_INVERT),
    QR = NATIVE(QR),
    QR_FORM = NATIVE(QR_FORM),
    QR_APPLY = NATIVE(QR_APPLY),
    LEAST_SQUARES = NATIVE(LEAST_SQUARES),
    PSEUDO_INVERT = NATIVE(PSEUDO_INVERT),
    FACTOR_BY_QR = NATIVE(FACTOR_BY_QR),
    ZERO_BELOW = NATIVE(ZERO_BELOW),
    DETERMINANT_EXACT = NATIVE(DETERMINANT_EXACT),
    JOIN_LIMBS = NATIVE(JOIN_LIMBS),
    FREE_INTEGERS = NATIVE(FREE_INTEGERS),
    FREE_FACTORS = NATIVE(FREE_FACTORS)
} operation;

typedef struct request {
    operation kind;
    unsigned flags; /* for SOLVE, INVERT, DETERMINANT and FACTOR: 0, or the triangle of a positive definite A */
    jlong settings[NATIVE(SETTINGS)];
    jlong stream;
    crout_scalar factors[2]; /* for LEAST_SQUARES and PSEUDO_INVERT, the first is rcond */
    /* The arguments in the header's order. Reports and other records are the data of a view, or NULL. */
    crout_view views[NATIVE(MAX_OPERANDS)];
    jlong handle; /* in and out: an address, kept factors or a number */
    crout_status status;
} request;

/* Takes a request, and sets its status. Works in the thread's default context. */
void perform(void *asked);

static inline void *address(jlong number)
{
    return (void *)(intptr_t)number; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
