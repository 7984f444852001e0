/* The entry types, and scalars that stand for a value of any of them. */
#ifndef CROUT_BASE_SCALAR_H
#define CROUT_BASE_SCALAR_H

#include "base/portable.h"
#include "crout.h"

#include <stdbool.h>

typedef crout_scalar scalar;

HOST_AND_DEVICE scalar real_scalar(double value)
{
    scalar made = {value, 0};
    return made;
}

HOST_AND_DEVICE bool scalar_equals(scalar s, double value)
{
    return s.re == value && s.im == 0;
}

HOST_AND_DEVICE bool is_complex(int type)
{
    return type == CROUT_C64 || type == CROUT_C128;
}

HOST_AND_DEVICE bool is_integer(int type)
{
    return type == CROUT_I32 || type == CROUT_I64;
}

HOST_AND_DEVICE bool is_single(int type)
{
    return type == CROUT_F32 || type == CROUT_C64;
}

HOST_AND_DEVICE crout_type real_type(int type)
{
    return is_single(type) ? CROUT_F32 : CROUT_F64;
}

HOST_AND_DEVICE int64_t entry_bytes(int type)
{
    return type == CROUT_C128 ? 16 : type == CROUT_F64 || type == CROUT_C64 || type == CROUT_I64 ? 8 : 4;
}

HOST_AND_DEVICE double unit_roundoff(int type)
{
    return is_single(type) ? 0x1p-24 : 0x1p-53;
}

/* Real operations in one multiply-add. */
HOST_AND_DEVICE double multiply_add_cost(int type)
{
    return is_complex(type) ? 8 : 2;
}

HOST_AND_DEVICE int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

HOST_AND_DEVICE int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

HOST_AND_DEVICE int64_t divide_up(int64_t value, int64_t step)
{
    return (value + step - 1) / step;
}

HOST_AND_DEVICE int64_t round_up(int64_t value, int64_t step)
{
    return divide_up(value, step) * step;
}

#endif
