#include "io/numbers/decimal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DECIDING_DIGITS = 800, /* no tie between two doubles has as many */
    ENDLESS_EXPONENT = 100000000
};

#define NO_ROOM_FOR_A_DIGIT UINT64_C(1000000000000000000)

/* About digits * 10^exponent. */
typedef struct decimal {
    uint64_t digits;
    int64_t exponent;
    bool cut; /* more digits followed than 64 bits hold */
} decimal;

static inline const char *scan_digits(const char *at, decimal *number, int is_fraction)
{
    const char *start = at;
    for (; is_digit(*at) && number->digits < NO_ROOM_FOR_A_DIGIT; at++)
        number->digits = number->digits * 10 + (uint64_t)(*at - '0');
    number->exponent -= is_fraction * (at - start);
    for (; is_digit(*at); at++) {
        number->cut = true;
        number->exponent += 1 - is_fraction;
    }
    return at;
}

static inline const char *scan_exponent(const char *at, int64_t *exponent)
{
    if ((*at | ' ') != 'e' && (*at | ' ') != 'd')
        return at;
    const char *digit = at + 1 + is_sign(at[1]);
    if (!is_digit(*digit))
        return at;
    for (; is_digit(*digit); digit++) {
        if (*exponent < ENDLESS_EXPONENT)
            *exponent = *exponent * 10 + (*digit - '0');
    }
    if (at[1] == '-')
        *exponent = -*exponent;
    return digit;
}

/* One multiplication settles the rounding, unless the number is next to a tie or outside the normal range. */
static inline bool round_quickly(decimal number, double *value)
{
    if (llabs(number.exponent) > LARGEST_POWER_OF_TEN)
        return false;
    const power_of_ten *power = &powers_of_ten[number.exponent];
    int shift = __builtin_clzll(number.digits);
    uint128 product = times_power(number.digits << shift, power);
    uint64_t top = (uint64_t)(product >> 64);

    int dropped = 10 + (int)(top >> 63);
    uint64_t rest = top & ((UINT64_C(1) << dropped) - 1), half = UINT64_C(1) << (dropped - 1);
    uint64_t shortfall = number.cut ? 1 + (UINT64_C(1) << shift) : 1;
    int biased_exponent = power->exponent + 128 - shift + dropped + 1075;
    if (half - rest <= shortfall || biased_exponent < 1 || biased_exponent > 2045)
        return false;

    /* The leading 1, and any carry of the rounding, add to the exponent. */
    uint64_t bits = ((uint64_t)(biased_exponent - 1) << 52) + (top >> dropped) + (rest > half);
    memcpy(value, &bits, sizeof bits);
    return true;
}

/* Hands strtod the digits without their decimal mark, which is all that a locale changes. */
static double round_slowly(const char *at, const char *end, int64_t exponent)
{
    char digits[DECIDING_DIGITS + 32];
    int count = 0;
    bool in_fraction = false, more = false;
    for (; at < end; at++) {
        if (!is_digit(*at)) {
            in_fraction = true;
            continue;
        }
        exponent -= in_fraction;
        if (count == DECIDING_DIGITS) {
            more |= *at != '0';
            exponent++;
        } else if (count > 0 || *at != '0') {
            digits[count++] = *at;
        }
    }
    (void)snprintf(digits + count, sizeof digits - (size_t)count, "%de%lld", more, (long long)exponent - 1);
    return strtod(digits, NULL);
}

const char *scan_decimal(const char *at, char mark, double *value)
{
    const char *digits = at + is_sign(*at);
    if (!is_digit(digits[*digits == mark]))
        return NULL;
    decimal number = {0, 0, false};
    const char *digits_end = scan_digits(digits, &number, 0);
    if (*digits_end == mark)
        digits_end = scan_digits(digits_end + 1, &number, 1);
    int64_t exponent = 0;
    const char *end = scan_exponent(digits_end, &exponent);
    number.exponent += exponent;

    double magnitude = 0;
    if (number.exponent == 0 && number.digits >> 53 == 0)
        magnitude = (double)(int64_t)number.digits;
    else if (number.digits != 0 && !round_quickly(number, &magnitude))
        magnitude = round_slowly(digits, digits_end, exponent);
    *value = magnitude * (1 - 2 * (*at == '-')); /* signs are too random to branch on */
    return end;
}
