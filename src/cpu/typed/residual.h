/* The inner loops of a real residual, r -= A x and w += |A| |x|, on strips of A that are already doubles. */
#pragma once

#include "cpu/typed/vector.h"

static void subtract_dot(const double *a, const double *x, int64_t length, double *r, double *w)
{
    enum { SUMS = 4 };
    vector sums[SUMS] = {0}, sizes[SUMS] = {0};
    int64_t i = 0;
    for (; i + (int64_t)SUMS * LANES <= length; i += (int64_t)SUMS * LANES) {
        UNROLLED
        for (int64_t k = 0; k < SUMS; k++) {
            vector entries = load(a + i + k * LANES), factors = load(x + i + k * LANES);
            sums[k] = multiply_add(sums[k], entries, factors);
            sizes[k] += magnitude(entries * factors);
        }
    }
    for (; i < length; i += LANES) {
        vector entries = load_first(a + i, length - i), factors = load_first(x + i, length - i);
        sums[0] = multiply_add(sums[0], entries, factors);
        sizes[0] += magnitude(entries * factors);
    }
    *r -= sum_of_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
    *w += sum_of_lanes((sizes[0] + sizes[1]) + (sizes[2] + sizes[3]));
}

static void subtract_multiple(const double *a, const double *x, int64_t length, double *r, double *w)
{
    vector factor = splat(-*x);
    for (int64_t i = 0; i < length; i += LANES) {
        vector entries = load_first(a + i, length - i);
        store_first(r + i, length - i, multiply_add(load_first(r + i, length - i), entries, factor));
        store_first(w + i, length - i, load_first(w + i, length - i) + magnitude(entries * factor));
    }
}
