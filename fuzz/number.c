/* Fuzzes single numbers, against the C library. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void check_scanning(char *spelling)
{
    double ours = 0;
    const char *end = crout_scan_decimal(spelling, strchr(spelling, '\0'), '.', &ours);
    if (!end)
        return;
    char *point = memchr(spelling, '.', (size_t)(end - spelling));
    if (point) {
        double with_comma = 0;
        *point = ',';
        const char *comma_end = crout_scan_decimal(spelling, strchr(spelling, '\0'), ',', &with_comma);
        demand(end - spelling > MAX_NUMBER_BYTES || (comma_end == end && with_comma == ours),
               "a comma changes the number");
        *point = '.';
    }
    spelling[end - spelling] = '\0';
    char *fortran = strpbrk(spelling, "dD");
    if (fortran)
        *fortran = 'e';
    double theirs = strtod(spelling, NULL);
    demand(ours == theirs && signbit(ours) == signbit(theirs), "strtod reads another number");
}

static void check_printing(double value, bool single)
{
    char digits[PRINTED_DECIMAL_BYTES];
    *crout_print_decimal(digits, value, single) = '\0';
    double read = strtod(digits, NULL);
    bool same = single ? (float)read == value && strtof(digits, NULL) == value : read == value;
    demand(isnan(value) ? isnan(read) : same, "the digits don't read back");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *spelling = strndup((const char *)data, size);
    demand(spelling, "no memory");
    for (const char *mark = ".,"; *mark; mark++) {
        number parsed = parse_number(spelling, strchr(spelling, '\0'), *mark, ".,' ");
        demand(!parsed.valid || parsed.imaginary || parsed.value.im == 0, "a real number has an imaginary part");
    }
    check_scanning(spelling);
    free(spelling);

    double wide = 0;
    float narrow = 0;
    if (size >= sizeof wide) {
        memcpy(&wide, data, sizeof wide);
        memcpy(&narrow, data, sizeof narrow);
        check_printing(wide, false);
        check_printing(narrow, true);
    }
    return 0;
}
