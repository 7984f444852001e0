#include "io/numbers/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The end of a word in either case, or NULL. strncasecmp would mistake I in a Turkish locale. */
static const char *after_word(const char *at, const char *lower_case)
{
    for (; *lower_case; at++, lower_case++) {
        if ((*at | ' ') != *lower_case)
            return NULL;
    }
    return at;
}

static const char *scan_special(const char *at, double *value)
{
    const char *end = after_word(at, "nan");
    *value = end ? NAN : INFINITY;
    if (!end)
        end = after_word(at, "infinity");
    return end ? end : after_word(at, "inf");
}

static const char *scan_magnitude(const char *at, char mark, double *value, bool *too_large)
{
    if (is_sign(*at))
        return NULL;
    const char *end = crout_scan_decimal(at, strchr(at, '\0'), mark, value);
    if (!end)
        return scan_special(at, value);
    if (end[-1] == ',')
        return NULL;
    if (*end == '/') {
        double divisor = 0;
        end = crout_scan_decimal(end + 1, strchr(end, '\0'), mark, &divisor);
        if (!end || divisor == 0)
            return NULL;
        *too_large |= isinf(divisor) != 0;
        *value /= divisor;
    }
    *too_large |= isinf(*value) != 0;
    return end;
}

static const char *after_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

/* Reads a real or an imaginary part, starting after its sign. */
static const char *scan_part(const char *at, char sign, char mark, number *made)
{
    double value = 0;
    const char *end = scan_magnitude(at, mark, &value, &made->too_large);
    const char *unit = end ? end + (*end == '*') : at;
    made->imaginary = (*unit | ' ') == 'i' || (*unit | ' ') == 'j';
    if (!end)
        value = 1;
    *(made->imaginary ? &made->value.im : &made->value.re) = sign == '-' ? -value : value;
    return made->imaginary ? unit + 1 + (unit[0] == 'i' && unit[1] == 'm') : end;
}

static number parse_spelling(const char *at, char mark)
{
    number made = {0};
    bool bracketed = *at == '(';
    at += bracketed;
    at = scan_part(at + is_sign(*at), *at, mark, &made);
    if (at && !made.imaginary && is_sign(*after_spaces(at))) {
        at = after_spaces(at);
        char sign = *at;
        at = after_spaces(at + 1);
        if (sign == '+' && *at == '-') /* "1+-2j", from a format with a fixed plus */
            sign = *at++;
        at = scan_part(at, sign, mark, &made);
        if (!made.imaginary)
            at = NULL;
    }
    /* A real number in brackets is how accountants write a negative one. */
    bool whole = at && (bracketed ? made.imaginary && strcmp(at, ")") == 0 : *at == '\0');
    made.too_large &= whole;
    made.valid = whole && !made.too_large;
    return made;
}

/* Takes the separators out of a number like 12,345,678.9, and returns the separator, or 0. */
static char remove_grouping(char *spelling, char mark, const char *groupings)
{
    char *first = spelling + is_sign(*spelling);
    size_t leading = strspn(first, "0123456789");
    char *to = first + leading, grouping = *to;
    if (leading < 1 || leading > 3 || *first == '0' || !grouping || grouping == mark || !strchr(groupings, grouping))
        return 0;
    const char *from = to;
    for (; *from == grouping && strspn(from + 1, "0123456789") == 3; from += 4, to += 3)
        memmove(to, from + 1, 3);
    if (*from && (*from != mark || from[1 + strspn(from + 1, "0123456789")]))
        return 0;
    memmove(to, from, strlen(from) + 1);
    return grouping;
}

/* Turns Mathematica's "1.5`16.*^-3" into "1.5e-3": its exponent follows *^, and its precision a backtick. */
static bool respell_mathematica(char *spelling)
{
    char *to = spelling;
    const char *from = spelling;
    while (*from) {
        if (*from == '`' && to > spelling && (is_digit(to[-1]) || to[-1] == '.')) {
            from += strspn(from, "`0123456789.");
        } else if (from[0] == '*' && from[1] == '^') {
            *to++ = 'e';
            from += 2;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return to != from;
}

number parse_number(const char *start, const char *end, char mark, const char *groupings)
{
    char spelling[MAX_NUMBER_BYTES + 1];
    if (end - start > MAX_NUMBER_BYTES)
        return (number){0};
    *(char *)mempcpy(spelling, start, (size_t)(end - start)) = '\0';
    number made = parse_spelling(spelling, mark);
    if (made.valid)
        return made;
    if (strpbrk(spelling, "`^") && respell_mathematica(spelling))
        return parse_spelling(spelling, mark);
    char grouping = remove_grouping(spelling, mark, groupings);
    if (grouping) {
        made = parse_spelling(spelling, mark);
        made.grouping = grouping;
    }
    return made;
}

number parse_number_pair(const char *start, const char *end)
{
    const char *comma = memchr(start, ',', (size_t)(end - start));
    if (!comma || *start != '(' || end[-1] != ')')
        return (number){0};
    number re = parse_number(after_spaces(start + 1), comma, '.', "");
    number im = parse_number(after_spaces(comma + 1), end - 1, '.', "");
    bool valid = re.valid && im.valid && !re.imaginary && !im.imaginary;
    return (number){{re.value.re, im.value.re}, valid, re.too_large || im.too_large, true, 0};
}

double shift_decimal_point(double value, int tens)
{
    if (!isfinite(value))
        return value;
    char digits[2 * PRINTED_DECIMAL_BYTES];
    *crout_print_decimal(digits, value, false) = '\0';
    char *letter = strchrnul(digits, 'e');
    long exponent = tens + (*letter ? strtol(letter + 1, NULL, 10) : 0);
    const char *end = letter + snprintf(letter, PRINTED_DECIMAL_BYTES, "e%ld", exponent);
    crout_scan_decimal(digits, end, '.', &value);
    return value;
}
