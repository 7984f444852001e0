#include "io/text/fortran.h"

enum { EXPONENT_BYTES = 4, MIN_FRACTION_DIGITS = 2, MAX_FIELD_BYTES = 64 };

number parse_without_exponent_letter(cell c)
{
    const char *digits = c.start + is_sign(*c.start), *point = digits + is_digit(*digits);
    if (*point != '.' || c.end - c.start > MAX_FIELD_BYTES)
        return (number){0};
    const char *sign = after_digits(point + 1);
    if (sign - point <= MIN_FRACTION_DIGITS || c.end - sign != EXPONENT_BYTES || after_digits(sign + 1) != c.end ||
        !is_sign(*sign) || sign[1] == '0')
        return (number){0};
    char spelling[MAX_FIELD_BYTES + 1], *letter = mempcpy(spelling, c.start, (size_t)(sign - c.start));
    *letter = 'e';
    return parse_number(spelling, mempcpy(letter + 1, sign, EXPONENT_BYTES), '.', "");
}

/* Whether a number with a point begins at `at`, right after the digits of another. */
static bool starts_column(const char *start, const char *at)
{
    if (!is_digit(at[-1]) && at[-1] != '.')
        return false;
    if (*at == '-')
        return *after_digits(at + 1) == '.';
    /* Without a sign, only the two digits of an exponent show where the column before ends. */
    return at - start > EXPONENT_BYTES && (at[-4] == 'E' || at[-4] == 'D') && is_sign(at[-3]) &&
           at[is_digit(*at)] == '.';
}

bool cut_touching_number(cell *c, double *value)
{
    cell first = {c->start, c->start + 1, false};
    while (first.end < c->end && first.end - first.start < MAX_FIELD_BYTES && !starts_column(first.start, first.end))
        first.end++;
    if (c->quoted || first.end >= c->end || !starts_column(first.start, first.end) ||
        *after_digits(first.start + is_sign(*first.start)) != '.')
        return false;
    number parsed = parse_number(first.start, first.end, '.', "");
    if (!parsed.valid)
        parsed = parse_without_exponent_letter(first);
    if (!parsed.valid || parsed.imaginary)
        return false;
    *value = parsed.value.re;
    c->start = first.end;
    return true;
}
