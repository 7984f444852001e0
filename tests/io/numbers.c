/* Decimal conversion, against the C library. */
#include "io/numbers/decimal.h"
#include "samples.h"

#include <float.h>
#include <locale.h>
#include <math.h>

static void check_scan(const char *spelling)
{
    double got = 0, wanted = strtod(spelling, NULL);
    const char *end = crout_scan_decimal(spelling, strchr(spelling, '\0'), '.', &got);
    if (!end || *end || got != wanted || !signbit(got) != !signbit(wanted))
        fail_msg("%s gave %a, not %a", spelling, got, wanted);
}

static double random_double(uint64_t *state)
{
    uint64_t bits = random_bits(state);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : 1;
}

static void scans_hard_cases(void **state)
{
    (void)state;
    static const char *const cases[] = {"0",
                                        "-0",
                                        "0e999999999999999999999",
                                        "1e23",
                                        "8.5e22",
                                        "9007199254740993",
                                        "9007199254740993.0000000000000000000000001",
                                        "2.2250738585072011e-308",
                                        "2.2250738585072014e-308",
                                        "4.9e-324",
                                        "2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "1.7976931348623157e308",
                                        "1.7976931348623159e308",
                                        "1e-999",
                                        "1e999",
                                        "18446744073709551616",
                                        "9999999999999999999",
                                        ".5",
                                        "5.",
                                        "+1E+2",
                                        "0.000000000000000000000000000000000000001e39",
                                        "123456789012345678901234567890e-30"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scan(cases[i]);
}

static void scans_random_numbers_and_ties(void **state)
{
    (void)state;
    char spelling[1200];
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        double value = random_double(&seed);
        (void)snprintf(spelling, sizeof spelling, "%.*e", i % 25, value);
        check_scan(spelling);
        long double tie = ((long double)value + nextafter(value, 0)) / 2;
        (void)snprintf(spelling, sizeof spelling, "%.*Le", i % 100 ? 16 + i % 8 : 900, tie);
        check_scan(spelling);
    }
}

static const char *printed(double value, bool single)
{
    static char digits[PRINTED_DECIMAL_BYTES];
    *crout_print_decimal(digits, value, single) = '\0';
    return digits;
}

static void check_print(double value)
{
    if (strtod(printed(value, false), NULL) != value)
        fail_msg("%a was printed as %s", value, printed(value, false));
    float narrow = (float)value;
    if (strtof(printed(narrow, true), NULL) != narrow || (float)strtod(printed(narrow, true), NULL) != narrow)
        fail_msg("the float %a was printed as %s", narrow, printed(narrow, true));
}

static void prints_digits_that_read_back(void **state)
{
    (void)state;
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        double power = ldexp(1, exponent);
        check_print(power);
        check_print(nextafter(power, 0));
        check_print(nextafter(power, INFINITY));
    }
    uint64_t seed = 2;
    for (int i = 0; i < 100000; i++) {
        int unused = 0;
        check_print(random_double(&seed));
        check_print(ldexp(frexp(random_double(&seed), &unused), i % 277 - 149));
    }
    check_print(7.038531e-26F); /* this float's shortest digits go wrong by way of a double */
}

static void prints_few_digits(void **state)
{
    (void)state;
    static const char *const cases[] = {"0",
                                        "-0",
                                        "0.1",
                                        "-1.5",
                                        "100",
                                        "0.0001",
                                        "1e-05",
                                        "1e+16",
                                        "123456789012345",
                                        "0.30000000000000004",
                                        "1.7976931348623157e+308",
                                        "5e-324",
                                        "2.5e-100",
                                        "inf",
                                        "-inf",
                                        "nan"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(printed(strtod(cases[i], NULL), false), cases[i]);
    assert_string_equal(printed(0.1F, true), "0.1");
    assert_string_equal(printed(1e23, false), "9.999999999999999e+22");
    assert_string_equal(printed(33554448.0F, true), "33554448");
    assert_string_equal(printed(2097152.25F, true), "2097152.3");
    assert_string_equal(printed(FLT_MAX, true), "3.4028235e+38");
}

static void ignores_the_locale(void **state)
{
    (void)state;
    if (!setlocale(LC_ALL, "de_DE.UTF-8") && !setlocale(LC_ALL, "tr_TR.UTF-8"))
        skip();
    crout_view a;
    crout_status status = crout_parse(NULL, "1.5 2.5e-320 INF", NULL, &a, NULL);
    if (status == CROUT_OK)
        status = crout_write(NULL, "a.csv", a, NULL);
    crout_free(a);
    (void)setlocale(LC_ALL, "C");
    assert_int_equal(status, CROUT_OK);
    assert_string_equal(text_of_file("a.csv"), "1.5,2.5e-320,inf\n");
}

int test_numbers(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(scans_hard_cases),
                                       cmocka_unit_test(scans_random_numbers_and_ties),
                                       cmocka_unit_test(prints_digits_that_read_back),
                                       cmocka_unit_test(prints_few_digits), cmocka_unit_test(ignores_the_locale)};
    return RUN_GROUP(tests);
}
