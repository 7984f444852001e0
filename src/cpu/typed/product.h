/* The matrix product. */
#pragma once

#include "cpu/typed/entry.h"

static void multiply(view out, scalar alpha, view left, view right, scalar beta)
{
    matrix c = matrix_of(out, 0), a = matrix_of(left, 0), b = matrix_of(right, 0);
    for (int64_t j = 0; j < c.cols; j++) {
        for (int64_t i = 0; i < c.rows; i++) {
            entry sum = make_entry(0, 0);
            for (int64_t k = 0; k < a.cols; k++)
                sum = plus_product(sum, value_at(a, i, k), value_at(b, k, j));
            sum = scaled(entry_of(alpha), sum);
            *at(c, i, j) = scalar_equals(beta, 0) ? sum : plus(sum, scaled(entry_of(beta), *at(c, i, j)));
        }
    }
}
