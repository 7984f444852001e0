/* Forward substitution. */
#pragma once

#include "cpu/typed/entry.h"

static void substitute(view lower, bool unit, view right)
{
    matrix l = matrix_of(lower, 0), b = matrix_of(right, 0);
    for (int64_t j = 0; j < b.cols; j++) {
        for (int64_t i = 0; i < b.rows; i++) {
            entry sum = *at(b, i, j);
            for (int64_t k = 0; k < i; k++)
                sum = minus_product(sum, *at(b, k, j), value_at(l, i, k));
            *at(b, i, j) = unit ? sum : quotient(sum, value_at(l, i, i));
        }
    }
}
