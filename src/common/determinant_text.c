#include "common/determinant_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PART_BYTES = DETERMINANT_BYTES / 2 - 1, TENS_AT_ONCE = 4000, SAFE_TWOS = 14000 };

/* Writes mantissa * 2^twos. Past the range of long double, powers of ten are taken out first. */
static void format_part(char to[PART_BYTES], double mantissa, int64_t twos, int digits)
{
    long double value = mantissa;
    int64_t tens = 0;
    while (llabs(twos) > SAFE_TWOS && isfinite(value) && value != 0) {
        int shift = 0;
        value = frexpl(twos > 0 ? value / 1e4000L : value * 1e4000L, &shift);
        tens += twos > 0 ? TENS_AT_ONCE : -TENS_AT_ONCE;
        twos += shift;
    }
    (void)snprintf(to, PART_BYTES, "%.*Lg", digits,
                   value == 0 || isnan(value) ? fabsl(value) : ldexpl(value, (int)twos));
    char *exponent = strchr(to, 'e'); /* with tens taken out, over 700 twos are left, so there is an exponent */
    if (tens != 0 && exponent)
        (void)snprintf(exponent, (size_t)(to + PART_BYTES - exponent), "e%+lld",
                       strtoll(exponent + 1, NULL, 10) + tens);
}

void format_determinant(char to[DETERMINANT_BYTES], crout_determinant d, int type)
{
    char re[PART_BYTES], im[PART_BYTES];
    int digits = type == CROUT_F32 || type == CROUT_C64 ? 7 : 15;
    format_part(re, d.mantissa.re, d.exponent, digits);
    format_part(im, d.mantissa.im, d.exponent, digits);
    if (type == CROUT_C64 || type == CROUT_C128)
        (void)snprintf(to, DETERMINANT_BYTES, "%s%s%sj", re, im[0] == '-' ? "" : "+", im);
    else
        (void)snprintf(to, DETERMINANT_BYTES, "%s", re);
}

int digits_of_logarithm(double logarithm, int type)
{
    /* Single precision holds the magnitude to 7 digits, so the log has 7 right digits after the point. */
    return type == CROUT_F32 || type == CROUT_C64 ? 7 + (int)fmin(8, fmax(0, ceil(log10(fabs(logarithm))))) : 15;
}
