/* A column of any type, read and written in double precision. */
#ifndef CROUT_CHECKING_DEVICE_COLUMN_H
#define CROUT_CHECKING_DEVICE_COLUMN_H

#include "base/determinant.h"
#include "base/view.h"
#include "checking/device/rules.h"

typedef struct column {
    void *data; /* NULL for nothing() */
    int64_t stride;
    int type;
    bool conjugated;
} column;

HOST_AND_DEVICE column column_of(const view *a, int64_t col, int64_t member)
{
    int64_t offset = (col * a->col_stride + member * a->batch_stride) * entry_bytes(a->type);
    column made = {a->data ? (char *)a->data + offset : NULL, a->row_stride, a->type,
                   (a->flags & CROUT_VIEW_CONJUGATED) != 0};
    return made;
}

HOST_AND_DEVICE scalar get(column c, int64_t row)
{
    const float *singles = (const float *)c.data;
    const double *doubles = (const double *)c.data;
    int64_t at = row * c.stride;
    if (!is_complex(c.type))
        return real_scalar(is_single(c.type) ? singles[at] : doubles[at]);
    scalar value = {is_single(c.type) ? singles[2 * at] : doubles[2 * at],
                    is_single(c.type) ? singles[2 * at + 1] : doubles[2 * at + 1]};
    value.im = c.conjugated ? -value.im : value.im;
    return value;
}

HOST_AND_DEVICE void put(column c, int64_t row, scalar value)
{
    store_scalar(c.data, c.type, row * c.stride, value);
}

/* Reads a column of CROUT_I32, which may be missing. */
HOST_AND_DEVICE int64_t integer_or(column c, int64_t row, int64_t otherwise)
{
    return c.data ? ((const int32_t *)c.data)[row * c.stride] : otherwise;
}

HOST_AND_DEVICE int scale_at(column scales, int64_t row)
{
    return (int)integer_or(scales, row, 0);
}

HOST_AND_DEVICE scalar scalar_ldexp(scalar x, int scale)
{
    scalar made = {fast_ldexp(x.re, scale), fast_ldexp(x.im, scale)};
    return made;
}

HOST_AND_DEVICE double size_of_parts(scalar x)
{
    return fabs(x.re) + fabs(x.im);
}

HOST_AND_DEVICE double larger_part(scalar x)
{
    return worse(fabs(x.re), fabs(x.im));
}

/* The modulus calls hypot, which is slow, only where the squares would leave the range. */
HOST_AND_DEVICE double modulus(scalar x)
{
    double size = size_of_parts(x);
    if (x.im == 0 || size != size)
        return size;
    return size > 0x1p-500 && size < 0x1p500 ? sqrt(x.re * x.re + x.im * x.im) : hypot(x.re, x.im);
}

#endif
