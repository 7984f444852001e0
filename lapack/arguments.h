/* Converts BLAS's and LAPACK's arguments to crout's. */
#ifndef CROUT_LAPACK_ARGUMENTS_H
#define CROUT_LAPACK_ARGUMENTS_H

#include "crout.h"

#include <stdbool.h>

enum { CBLAS_BY_ROWS = 101, CBLAS_BY_COLUMNS = 102 };
enum { FIRST_FORM = 111, FIRST_TRIANGLE = 121, FIRST_DIAGONAL = 131, FIRST_SIDE = 141 };

/* crout needs no workspace from the caller. This many columns, LAPACK's usual block, serve a call that is given back.
 */
enum { WORK_COLUMNS = 64, WORK_QUERY = -1 };

/* Fortran's letters, in the order of CBLAS's numbers. OpenBLAS adds the form R, for the conjugate alone. */
#define FORM_LETTERS "NTCR"
#define TRIANGLE_LETTERS "UL"
#define DIAGONAL_LETTERS "NU"
#define SIDE_LETTERS "LR"

/* Unlike toupper, this doesn't depend on the locale. */
static inline char capital(char letter)
{
    return letter >= 'a' && letter <= 'z' ? (char)(letter - 'a' + 'A') : letter;
}

static inline bool is_one_of(char letter, const char *letters)
{
    while (*letters && *letters != letter)
        letters++;
    return *letters;
}

/* Fortran's letter for one of the CBLAS options that count from `first`, or an illegal one. */
static inline char letter_of(int option, int first, const char *letters)
{
    for (int i = 0; letters[i]; i++)
        if (option == first + i)
            return letters[i];
    return '?';
}

static inline bool transposes(char form)
{
    return form == 'T' || form == 'C';
}

static inline bool conjugates(char form)
{
    return form == 'C' || form == 'R';
}

static inline unsigned triangle_flag(char uplo)
{
    return uplo == 'U' ? CROUT_UPPER : CROUT_LOWER;
}

static inline bool is_single(crout_type type)
{
    return type == CROUT_F32 || type == CROUT_C64;
}

static inline bool is_complex(crout_type type)
{
    return type == CROUT_C64 || type == CROUT_C128;
}

static inline int at_least_one(int size)
{
    return size > 1 ? size : 1;
}

static inline crout_view matrix_at(crout_type type, const void *data, int rows, int cols, int leading)
{
    return crout_with_strides(crout_view_by_cols(data, type, 0, rows, cols), 1, leading, 0);
}

/* BLAS's op(A), which is rows x cols. */
static inline crout_view operand_at(crout_type type, char form, const void *data, int rows, int cols, int leading)
{
    crout_view a = transposes(form) ? crout_transposed(matrix_at(type, data, cols, rows, leading))
                                    : matrix_at(type, data, rows, cols, leading);
    return conjugates(form) ? crout_conjugated(a) : a;
}

static inline crout_scalar scalar_at(crout_type type, const void *data, int64_t index)
{
    const float *singles = data;
    const double *doubles = data;
    switch (type) {
    case CROUT_F32: return (crout_scalar){singles[index], 0};
    case CROUT_F64: return (crout_scalar){doubles[index], 0};
    case CROUT_C64: return (crout_scalar){singles[2 * index], singles[2 * index + 1]};
    default: return (crout_scalar){doubles[2 * index], doubles[2 * index + 1]};
    }
}

static inline void set_real(crout_type type, void *data, int64_t index, double value)
{
    int parts = is_complex(type) ? 2 : 1;
    for (int part = 0; part < parts; part++) {
        if (is_single(type))
            ((float *)data)[index * parts + part] = part ? 0 : (float)value;
        else
            ((double *)data)[index * parts + part] = part ? 0 : value;
    }
}

static inline bool equals(crout_scalar value, double real)
{
    return value.re == real && value.im == 0;
}

/* Returns the place of the first zero on the diagonal, from 1, or 0 if there is none. */
static inline int first_zero_pivot(crout_view a)
{
    for (int i = 0; i < a.rows && i < a.cols; i++)
        if (equals(scalar_at(a.type, a.data, i + i * a.col_stride), 0))
            return i + 1;
    return 0;
}

#endif
