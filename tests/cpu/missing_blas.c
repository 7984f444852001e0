/* Run with CROUT_BLAS naming a library that won't do. A process loads its BLAS once, so this can't be in the suite. */
#include "crout.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LARGE = 1024 };

static float square[LARGE * LARGE], product[LARGE * LARGE];

static bool names_the_variable(crout_status status)
{
    (void)puts(crout_last_error());
    return status == CROUT_NO_DEVICE && strstr(crout_last_error(), "CROUT_BLAS");
}

static bool small_work_needs_none(void)
{
    double a[] = {1, 2, 2, 1}, b[] = {5, 4}, x[2];
    return crout_solve(NULL, crout_by_rows(a, 2, 2), crout_by_rows(b, 2, 1), crout_by_rows(x, 2, 1), NULL) ==
               CROUT_OK &&
           x[0] == 1 && x[1] == 2;
}

int main(void)
{
    crout_device_info info;
    crout_view a = crout_by_cols(square, LARGE, LARGE);
    bool passed = crout_set(NULL, CROUT_SETTING_DEVICE, CROUT_CPU) == CROUT_OK &&
                  names_the_variable(crout_describe_device(CROUT_CPU, &info)) &&
                  names_the_variable(crout_mul(NULL, a, a, crout_by_cols(product, LARGE, LARGE))) &&
                  small_work_needs_none();
    return passed ? 0 : 1;
}
