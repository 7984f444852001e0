/* LU with partial pivoting. */
#pragma once

#include "cpu/typed/rows.h"

static void factor(view panel, view pivots, int64_t offset)
{
    matrix a = matrix_of(panel, 0);
    for (int64_t k = 0; k < smaller(a.rows, a.cols); k++) {
        int64_t best = k;
        for (int64_t i = k + 1; i < a.rows && !isnan(size_of(*at(a, best, k))); i++) {
            if (!(size_of(*at(a, i, k)) <= size_of(*at(a, best, k))))
                best = i;
        }
        *integer_at(pivots, k, 0, 0) = (int32_t)(best + offset);
        exchange_rows(a, k, best);
        for (int64_t i = k + 1; i < a.rows && !is_zero(*at(a, k, k)); i++)
            *at(a, i, k) = quotient(*at(a, i, k), *at(a, k, k));
        for (int64_t j = k + 1; j < a.cols; j++) {
            for (int64_t i = k + 1; i < a.rows; i++)
                *at(a, i, j) = minus_product(*at(a, i, j), *at(a, i, k), *at(a, k, j));
        }
    }
}
