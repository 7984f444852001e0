/* Reading and writing 64-bit integers with every digit. */
#include "samples.h"

#define BANNER "%%MatrixMarket matrix "

static const crout_read_options AS_INTEGERS = {.type = CROUT_I64};

/* Here a sample's matrix is the text that is written of it. */
static void check_integers(const char *path, sample s)
{
    crout_view a;
    crout_status status = crout_read(NULL, path, &AS_INTEGERS, &a, NULL);
    if (!s.matrix) {
        assert_int_equal(status, CROUT_BAD_FILE);
        if (!strstr(crout_last_error(), s.saying))
            fail_msg("\"%s\" lacks \"%s\"", crout_last_error(), s.saying);
        return;
    }
    if (status != CROUT_OK)
        fail_msg("%s", crout_last_error());
    assert_int_equal(crout_write(NULL, "out.txt", a, NULL), CROUT_OK);
    assert_string_equal(text_of_file("out.txt"), s.matrix);
    crout_free(a);
}

static void every_spelling(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"9007199254740993 -9223372036854775808\n+9223372036854775807 0\n\n\n",
         "9007199254740993 -9223372036854775808\n9223372036854775807 0\n", NULL},
        {"9.007199254740993000e+15 -0.0 1200e-2 1D3 007 0e999 -12/4\n", "9007199254740993 0 12 1000 7 0 -3\n", NULL},
        {"a;b\r\n1,0;9.007.199.254.740.993,00\r\n", "1 9007199254740993\n", NULL},
        {"\"9,007,199,254,740,993\",2\n3,4.0\n", "9007199254740993 2\n3 4\n", NULL},
        {"{{1.5`16.*^3, 2}, {9007199254740993, 4}}", "1500 2\n9007199254740993 4\n", NULL},
        {"A =\n\n   1.0e+03 *\n\n    1.0010    0.0020\n    0.0030    4.0000\n", "1001 2\n3 4000\n", NULL},
        {"-1.00E+01-2.00E+00\n 3.00E+00 4.00E+00\n", "-10 -2\n3 4\n", NULL},
        {BANNER "array integer skew-symmetric\n2 2\n9007199254740993\n", "0 -9007199254740993\n9007199254740993 0\n",
         NULL},
        {BANNER "coordinate real general\n1 2 2\n1 2 9007199254740992\n1 2 1.0\n", "0 9007199254740993\n", NULL},
        {BANNER "coordinate pattern symmetric\n2 2 1\n2 1\n", "0 1\n1 0\n", NULL},
        {"1 2\n3 4.5\n5 6\n7 8\n", NULL, "line 2: \"4.5\" in row 2, column 2 is not a 64-bit integer"},
        {"1 2\n9223372036854775808 4\n", NULL, "row 2, column 1"},
        {"1 9007199254740992.5\n", NULL, "row 1, column 2"},
        {"1 1.0000000000000000000000001\n", NULL, "integer"},
        {"1 1e-400\n", NULL, "integer"},
        {"1 1e19\n", NULL, "integer"},
        {"1 7/2\n", NULL, "integer"},
        {"[[1, 2], [nan, 4]]", NULL, "row 2, column 1"},
        {"[1 2; 3 4i]", NULL, "row 2, column 2"},
        {BANNER "array real general\n2 2\n1\n2\ninf\n4\n", NULL, "row 1, column 2"},
        {BANNER "array complex general\n1 1\n1 0\n", NULL, "integers"},
        {BANNER "array integer skew-symmetric\n2 2\n-9223372036854775808\n", NULL, "row 1, column 2"},
        {BANNER "coordinate integer general\n1 1 2\n1 1 9223372036854775807\n1 1 1\n", NULL, "integer"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        save_text("in.txt", samples[i].content);
        check_integers("in.txt", samples[i]);
    }
}

static void every_format(void **state)
{
    (void)state;
    const int64_t entries[] = {INT64_MIN, INT64_MAX, 9007199254740993, -1};
    const double halves[] = {1, 2, 3, 4, 5.5, 6};
    const char *const paths[] = {"a.npy", "a.mtx", "a.csv.gz"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_int_equal(crout_write(NULL, paths[i], crout_by_cols(entries, 2, 2), NULL), CROUT_OK);
        check_integers(paths[i],
                       (sample){NULL, "-9223372036854775808 9007199254740993\n9223372036854775807 -1\n", NULL});
        assert_int_equal(crout_write(NULL, paths[i], crout_by_cols(halves, 2, 3), NULL), CROUT_OK);
        check_integers(paths[i], (sample){NULL, NULL, "\"5.5\" in row 1, column 3"});
    }
}

int test_integers(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_spelling), cmocka_unit_test(every_format)};
    return RUN_GROUP(tests);
}
