/* Determinants as a mantissa and an exponent, and their other forms, on the host and in kernels. */
#ifndef CROUT_BASE_DETERMINANT_H
#define CROUT_BASE_DETERMINANT_H

#include "base/scalar.h"

#include <math.h>

typedef enum determinant_form { DETERMINANT_SPLIT, DETERMINANT_PLAIN, DETERMINANT_LOG } determinant_form;

/* Where an operation's determinants go, and in which form. Strides count entries. */
typedef struct determinant_sink {
    determinant_form form;
    int type;   /* of the matrix */
    void *data; /* packed crout_determinants, or values, or signs */
    int64_t stride;
    void *logs;
    int64_t log_stride;
} determinant_sink;

/* value * 2^exponent, in normal form. */
HOST_AND_DEVICE crout_determinant make_determinant(scalar value, int64_t exponent)
{
    crout_determinant made = {{0, 0}, 0};
    if (!isfinite(value.re) || !isfinite(value.im)) {
        made.mantissa.re = NAN;
    } else if (!scalar_equals(value, 0)) {
        int shift = 0;
        (void)frexp(fmax(fabs(value.re), fabs(value.im)), &shift);
        made.mantissa.re = ldexp(value.re, -shift);
        made.mantissa.im = value.im == 0 ? 0 : ldexp(value.im, -shift);
        made.exponent = exponent + shift;
    }
    return made;
}

HOST_AND_DEVICE crout_determinant determinant_product(crout_determinant a, crout_determinant b)
{
    scalar x = a.mantissa, y = b.mantissa;
    scalar both = {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
    return make_determinant(both, a.exponent + b.exponent);
}

HOST_AND_DEVICE scalar determinant_value(crout_determinant d)
{
    int past_any_double = 4096;
    int exponent = (int)larger(-past_any_double, smaller(d.exponent, past_any_double));
    scalar value = {ldexp(d.mantissa.re, exponent), ldexp(d.mantissa.im, exponent)};
    return value;
}

HOST_AND_DEVICE scalar determinant_sign(crout_determinant d)
{
    double magnitude = hypot(d.mantissa.re, d.mantissa.im);
    scalar sign = {d.mantissa.re / magnitude, d.mantissa.im / magnitude};
    return magnitude == 0 ? d.mantissa : sign;
}

HOST_AND_DEVICE double determinant_log(crout_determinant d)
{
    /* Near a determinant of 1, the two terms must not cancel. */
    int64_t folded = d.exponent == 1;
    return log(hypot(d.mantissa.re, d.mantissa.im) * (double)(1 + folded)) + (double)(d.exponent - folded) * M_LN2;
}

HOST_AND_DEVICE void store_scalar(void *data, int type, int64_t index, scalar value)
{
    int parts = is_complex(type) ? 2 : 1;
    for (int part = 0; part < parts; part++) {
        if (is_single(type))
            ((float *)data)[index * parts + part] = (float)(part ? value.im : value.re);
        else
            ((double *)data)[index * parts + part] = part ? value.im : value.re;
    }
}

HOST_AND_DEVICE void deliver_determinant(determinant_sink sink, int64_t member, crout_determinant d)
{
    if (sink.form == DETERMINANT_SPLIT) {
        ((crout_determinant *)sink.data)[member] = d;
    } else if (sink.form == DETERMINANT_PLAIN) {
        store_scalar(sink.data, sink.type, member * sink.stride, determinant_value(d));
    } else {
        store_scalar(sink.data, sink.type, member * sink.stride, determinant_sign(d));
        store_scalar(sink.logs, real_type(sink.type), member * sink.log_stride, real_scalar(determinant_log(d)));
    }
}

#endif
