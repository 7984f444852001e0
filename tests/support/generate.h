/* Test matrices, from the case's seed. Their entries are exact in their type. */
#ifndef CROUT_TESTS_GENERATE_H
#define CROUT_TESTS_GENERATE_H

#include "support/wide.h"

/* 1, 2, 3, 5, and one less than, equal to and one more than each power of two from 8 to 1024. */
extern const int edge_sizes[28];
/* Whether an edge size is to be tried in this type: small ones in all four, large ones in one or two by turns. */
bool edge_gets_type(int size, int type);

int draw_type(void);
/* Mostly small, and often beside a tile's edge. */
int64_t draw_size(int64_t most);
wide_number draw_number(int type);

wide uniform_matrix(int type, int64_t rows, int64_t cols, int64_t count);
wide integer_matrix(int type, int64_t rows, int64_t cols, int64_t count, int largest);
/* Both triangles are well conditioned, with their own diagonal or with ones. */
wide tame_triangles(int type, int64_t n, int64_t count);
/* Dense, with singular values falling geometrically from 1 to 1 / condition. If square, its determinant is theirs. */
wide conditioned_matrix(int type, int64_t rows, int64_t cols, int64_t count, double condition);
/* Hermitian, positive definite and well conditioned. */
wide definite_matrix(int type, int64_t n, int64_t count);
/* The same with eigenvalues falling geometrically from 1 to 1 / condition. */
wide conditioned_definite_matrix(int type, int64_t n, int64_t count, double condition);
/* Powers of points in (-1, 1), with noise a little above the roundoff: it tells an inverse's two residuals apart. */
wide noisy_vandermonde(int type, int64_t n, int64_t count);
/* Multiplies each row, or column, by its own power of two, up to 2^spread either way. */
wide with_graded_rows(wide a, int spread);
wide with_graded_cols(wide a, int spread);

/* The matrices on which LAPACK tests its LU. */
typedef enum family_kind {
    FAMILY_DIAGONAL,
    FAMILY_UPPER,
    FAMILY_LOWER,
    FAMILY_WELL_CONDITIONED,
    FAMILY_FIRST_COLUMN_ZERO,
    FAMILY_LAST_COLUMN_ZERO,
    FAMILY_LAST_HALF_ZERO,
    FAMILY_ILL_CONDITIONED, /* sqrt(0.1 / eps) */
    FAMILY_NEARLY_SINGULAR, /* 0.1 / eps */
    FAMILY_NEAR_UNDERFLOW,
    FAMILY_NEAR_OVERFLOW,
    FAMILY_KINDS
} family_kind;

extern const char *const family_names[FAMILY_KINDS];
wide family_matrix(family_kind kind, int type, int64_t rows, int64_t cols, int64_t count);
/* Those on which it tests its Cholesky, where a zero column has a zero row. The triangular kinds stand for none. */
wide definite_family_matrix(family_kind kind, int type, int64_t n, int64_t count);
/* The first zero pivot of such a matrix, or -1. */
int64_t family_zero_pivot(family_kind kind, int64_t rows, int64_t cols);

double smallest_normal_of(int type);

#endif
