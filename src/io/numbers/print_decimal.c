#include "io/numbers/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 20, PLAIN_FROM = -4, PLAIN_BELOW = 16 };

/* significand * 2^exponent, or * 10^exponent. */
typedef struct scaled {
    uint64_t significand;
    int exponent;
} scaled;

/* Also says whether the neighbour below is only half as far as the one above. */
static scaled take_apart(double magnitude, bool single, bool *lopsided)
{
    int fraction_bits = single ? 23 : 52, least_exponent = single ? -149 : -1074;
    uint64_t bits = 0;
    if (single) {
        float narrow = (float)magnitude;
        uint32_t narrow_bits = 0;
        memcpy(&narrow_bits, &narrow, sizeof narrow);
        bits = narrow_bits;
    } else {
        memcpy(&bits, &magnitude, sizeof bits);
    }
    uint64_t leading_one = UINT64_C(1) << fraction_bits, fraction = bits & (leading_one - 1);
    int biased = (int)(bits >> fraction_bits);
    *lopsided = fraction == 0 && biased > 1;
    return biased ? (scaled){leading_one | fraction, least_exponent + biased - 1} : (scaled){fraction, least_exponent};
}

/* Scales the number until its neighbours are 10 to 100 away, then drops digits while an integer stays in reach. */
static scaled fewest_digits(double magnitude, bool single)
{
    bool lopsided = false;
    scaled binary = take_apart(magnitude, single, &lopsided);
    int tens = 1 - (int)(((int64_t)binary.exponent * 1292913986) >> 32); /* the factor is 2^32 log10(2) */
    const power_of_ten *power = &powers_of_ten[tens];

    /* In quarters of the last place, shifted so that the products have 64 bits of fraction. */
    int shift = binary.exponent - 2 + power->exponent + 128;
    uint64_t quarters = 4 * binary.significand;
    uint128 margin = single ? (uint128)1 << 44 : 2; /* for a float, more than rounding to a double moves it */
    uint64_t below = (uint64_t)((times_power((quarters - 2 + lopsided) << shift, power) + margin) >> 64);
    uint64_t last = (uint64_t)((times_power((quarters + 2) << shift, power) - margin) >> 64);
    uint64_t twice = (uint64_t)((times_power(quarters << shift, power) + 2) >> 63);

    while (last / 10 > below / 10) {
        below /= 10;
        last /= 10;
        twice /= 10;
        tens--;
    }
    uint64_t nearest = (twice + 1) / 2;
    return (scaled){nearest <= below ? below + 1 : nearest > last ? last : nearest, -tens};
}

/* Writes backwards from `end`, two digits to a long division, and returns the first digit. */
static char *digits_before(char *end, uint64_t value)
{
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    *--end = (char)('0' + value % 10);
    if (value >= 10)
        *--end = (char)('0' + value / 10);
    return end;
}

static char *append(char *to, const char *from, int count)
{
    return mempcpy(to, from, (size_t)count);
}

/* Puts a point after `whole` digits, or pads with zeros up to there. */
static char *place_point(char *to, const char *digits, int count, int whole)
{
    if (whole <= 0)
        return append(append(to, "0.000", 2 - whole), digits, count);
    if (whole >= count)
        return append(append(to, digits, count), "0000000000000000", whole - count);
    to = append(to, digits, whole);
    *to++ = '.';
    return append(to, digits + whole, count - whole);
}

char *print_decimal(char *to, double value, bool single)
{
    if (isnan(value))
        return append(to, "nan", 3);
    *to = '-';
    to += signbit(value) != 0;
    double magnitude = fabs(value);
    if (isinf(magnitude))
        return append(to, "inf", 3);

    bool small_integer = magnitude < 0x1p24 && magnitude == (double)(int32_t)magnitude;
    scaled number = small_integer ? (scaled){(uint64_t)magnitude, 0} : fewest_digits(magnitude, single);
    char buffer[MOST_DIGITS], *end = buffer + MOST_DIGITS;
    const char *digits = digits_before(end, number.significand);
    int count = (int)(end - digits), exponent = count - 1 + number.exponent;
    if (exponent >= PLAIN_FROM && exponent < PLAIN_BELOW)
        return place_point(to, digits, count, exponent + 1);

    to = place_point(to, digits, count, 1);
    to = append(to, exponent < 0 ? "e-0" : "e+0", abs(exponent) < 10 ? 3 : 2);
    digits = digits_before(end, (uint64_t)abs(exponent));
    return append(to, digits, (int)(end - digits));
}
