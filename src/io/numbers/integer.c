#include "io/numbers/integer.h"

#include "io/numbers/decimal.h"

#include <string.h>

enum { PAST_ANY_EXPONENT = 100000 };

/* digits * 10^tens, where the digits don't end in 0. */
typedef struct decimal {
    uint64_t digits;
    int64_t tens;
    bool negative, too_long;
} decimal;

static bool times_ten(uint64_t *x, int64_t times)
{
    for (; times > 0 && *x != 0; times--)
        if (__builtin_mul_overflow(*x, 10, x))
            return false;
    return true;
}

static int64_t exponent_in(const char *at, const char *end)
{
    int64_t exponent = 0;
    bool negative = memchr(at, '-', (size_t)(end - at));
    for (; at < end && exponent < PAST_ANY_EXPONENT; at++)
        exponent = is_digit(*at) ? 10 * exponent + (*at - '0') : exponent;
    return negative ? -exponent : exponent;
}

/* Before the exponent, all but the digits and the mark is grouping, or Mathematica's precision after a backtick. */
static decimal decimal_of(const char *at, const char *end, char mark)
{
    decimal made = {.negative = *at == '-'};
    int64_t zeros = 0;
    bool in_fraction = false, in_precision = false;
    for (at += is_sign(*at); at < end && !strchr("eEdD*+-", *at); at++) {
        in_fraction |= *at == mark;
        in_precision |= *at == '`';
        if (in_precision || !is_digit(*at))
            continue;
        made.tens -= in_fraction;
        zeros++;
        if (*at != '0') {
            made.too_long |=
                !times_ten(&made.digits, zeros) || __builtin_add_overflow(made.digits, *at - '0', &made.digits);
            zeros = 0;
        }
    }
    made.tens += zeros + exponent_in(at, end);
    return made;
}

bool integer_of_spelling(const char *start, const char *end, char mark, int tens, int64_t *value)
{
    const char *slash = memchr(start, '/', (size_t)(end - start));
    decimal top = decimal_of(start, slash ? slash : end, mark);
    decimal bottom = slash ? decimal_of(slash + 1, end, mark) : (decimal){.digits = 1};
    int64_t shift = top.digits == 0 ? 0 : top.tens + tens - bottom.tens;
    if (top.too_long || bottom.too_long || !times_ten(&top.digits, shift) || !times_ten(&bottom.digits, -shift) ||
        bottom.digits == 0 || top.digits % bottom.digits != 0)
        return false;
    uint64_t magnitude = top.digits / bottom.digits;
    bool negative = top.negative != bottom.negative;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return magnitude <= (uint64_t)INT64_MAX + negative;
}
