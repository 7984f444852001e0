/* std::from_chars and std::to_chars, adapted to the spellings of matrix files. */
#include "io/numbers/decimal.h"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>

namespace {

enum { SHORT_BYTES = 32, EXPONENT_START_BYTES = 3 };

/* Spells a character as from_chars wants it: the decimal mark as a point, and Fortran's D as E. */
char respell(char c, char mark)
{
    char plain = c == '.' ? ' ' : c;
    plain = char(c | ' ') == 'd' ? 'e' : plain;
    return c == mark ? '.' : plain;
}

/* Reads a number of any length, also one outside the range of double, which from_chars refuses. */
__attribute__((noinline)) const char *scan_any(const char *at, char mark, double *value)
{
    const char *end = after_digits(at);
    if (*end == mark)
        end = after_digits(end + 1);
    if ((respell(*end, mark) | ' ') == 'e' && is_digit(end[1 + is_sign(end[1])]))
        end = after_digits(end + 2);
    if (end - at > MAX_NUMBER_BYTES)
        return nullptr;
    char copy[MAX_NUMBER_BYTES + 1];
    char *copy_end = std::transform(at, end, copy, [mark](char c) { return respell(c, mark); });
    *copy_end = '\0';
    if (std::from_chars(copy, copy_end, *value).ec != std::errc()) {
        locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
        *value = strtod_l(copy, nullptr, plain);
        freelocale(plain);
    }
    return end;
}

const char *scan_magnitude(const char *at, const char *end, char mark, double *value)
{
    int64_t whole = 0;
    std::from_chars_result read = std::from_chars(at, end, whole);
    *value = double(whole);
    if (read.ec == std::errc() && *read.ptr != mark && (respell(*read.ptr, mark) | ' ') != 'e')
        return read.ptr;
    if (end - at < SHORT_BYTES)
        return scan_any(at, mark, value);
    /* A copy of fixed size takes a few vector instructions, and saves a pass to find the number's end. */
    char copy[SHORT_BYTES];
    for (int i = 0; i < SHORT_BYTES; i++)
        copy[i] = respell(at[i], mark);
    read = std::from_chars(copy, copy + SHORT_BYTES, *value);
    bool complete = read.ec == std::errc() && read.ptr - copy <= SHORT_BYTES - EXPONENT_START_BYTES;
    return complete ? at + (read.ptr - copy) : scan_any(at, mark, value);
}

/* A positive number as "d.ddde+xx". */
struct Scientific {
    char text[PRINTED_DECIMAL_BYTES], *letter, *end;
    int digits, exponent = 0;

    template <class Real, class... Precision> explicit Scientific(Real value, Precision... precision)
    {
        end = std::to_chars(text, text + sizeof text, value, std::chars_format::scientific, precision...).ptr;
        letter = end[-4] == 'e' ? end - 4 : end - 5;
        digits = std::max(1, int(letter - text) - 1);
        std::from_chars(letter + 1 + (letter[1] == '+'), end, exponent);
    }

    /* Whether the number is an integer halfway between two of `bits` bits: its odd part then has one bit more. */
    bool is_halfway(int bits) const
    {
        uint64_t odd = 0;
        for (const char *at = text; at < letter; at++)
            odd = *at == '.' ? odd : odd * 10 + uint64_t(*at - '0');
        odd >>= __builtin_ctzll(odd);
        for (int zeros = exponent + 1 - digits; zeros > 0 && odd >> bits < 2; zeros--)
            odd *= 5;
        return odd >> bits == 1;
    }

    /* Writes the number with an exponent only if it is below 1e-4, or 1e16 or more, as Python does. */
    char *write(char *to) const
    {
        if (exponent < -4 || exponent >= 16)
            return std::copy<const char *>(text, end, to);
        if (exponent < 0)
            to = std::copy_n("0.000", 1 - exponent, to);
        *to++ = text[0];
        int whole = std::clamp(exponent, 0, digits - 1);
        to = std::fill_n(std::copy_n(text + 2, whole, to), exponent - whole, '0');
        if (exponent >= 0 && whole < digits - 1)
            *to++ = '.';
        return std::copy_n(text + 2 + whole, digits - 1 - whole, to);
    }
};

template <class Real> char *print_magnitude(char *to, Real value)
{
    constexpr int bits = std::numeric_limits<Real>::digits;
    if (bits == 24 && value == 7.038531e-26F) /* the one float whose shortest digits go wrong by way of a double */
        return Scientific(value, 7).write(to);
    Scientific shortest(value);
    /* Digits halfway to a neighbour read back only if the reader breaks the tie as we do, so more are written. */
    if (value >= Real(UINT64_C(1) << bits) && shortest.is_halfway(bits)) {
        int precision = shortest.digits;
        while (Scientific(value, precision).is_halfway(bits))
            precision++;
        return Scientific(value, precision).write(to);
    }
    /* A final 25 that loses its 5 is rounded up, where to_chars rounds to even. Such a number is an odd multiple of
     * 2^-places. */
    int places = shortest.digits - shortest.exponent;
    if (shortest.letter[-1] == '2' && places > 1) {
        double scaled = std::ldexp(double(value), places);
        shortest.letter[-1] += scaled == double(int64_t(scaled) | 1);
    }
    return shortest.write(to);
}

} // namespace

const char *crout_scan_decimal(const char *at, const char *end, char mark, double *value)
{
    const char *digits = at + is_sign(*at);
    if (!is_digit(digits[*digits == mark]))
        return nullptr;
    const char *after = scan_magnitude(digits, end, mark, value);
    *value *= 1 - 2 * (*at == '-'); /* signs are too random to branch on */
    return after;
}

char *crout_print_decimal(char *to, double value, bool single)
{
    if (std::isnan(value))
        return std::copy_n("nan", 3, to);
    *to = '-';
    to += std::signbit(value);
    double magnitude = std::fabs(value);
    if (std::isinf(magnitude))
        return std::copy_n("inf", 3, to);
    if (magnitude < 0x1p24 && magnitude == int32_t(magnitude))
        return std::to_chars(to, to + PRINTED_DECIMAL_BYTES - 1, int32_t(magnitude)).ptr;
    return single ? print_magnitude(to, float(magnitude)) : print_magnitude(to, magnitude);
}
