/* Blue's sum of squares, in three parts so that one pass neither overflows nor underflows. */
#ifndef CROUT_BASE_SQUARES_H
#define CROUT_BASE_SQUARES_H

#include "base/scalar.h"

#include <math.h>

#define SQUARES_DOWN 0x1p-600
#define SQUARES_UP 0x1p600

/* Tiny numbers are scaled up before they are squared, and huge ones down. It starts as all zeros. */
typedef struct square_sum {
    double tiny, moderate, huge;
} square_sum;

/* Whether a plain sum of squares has lost nothing to the range, and so may be added to the moderate part. */
HOST_AND_DEVICE bool is_moderate_sum(double sum)
{
    return sum >= 0x1p-960 && sum <= 0x1p960;
}

/* NaN counts as moderate. */
HOST_AND_DEVICE void add_square(square_sum *sum, double x)
{
    if (fabs(x) > 0x1p480)
        sum->huge += x * SQUARES_DOWN * (x * SQUARES_DOWN);
    else if (fabs(x) < 0x1p-480)
        sum->tiny += x * SQUARES_UP * (x * SQUARES_UP);
    else
        sum->moderate += x * x;
}

HOST_AND_DEVICE double root_of_sum(square_sum sum)
{
    if (sum.huge != 0)
        return sqrt(sum.huge + sum.moderate * SQUARES_DOWN * SQUARES_DOWN) * SQUARES_UP;
    if (sum.tiny == 0)
        return sqrt(sum.moderate);
    return sum.moderate != 0 ? sqrt(sum.moderate + sum.tiny * SQUARES_DOWN * SQUARES_DOWN)
                             : sqrt(sum.tiny) * SQUARES_DOWN;
}

#endif
