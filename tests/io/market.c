/* Matrix Market. */
#include "samples.h"

#define BANNER "%%MatrixMarket matrix "

static void every_kind(void **state)
{
    (void)state;
    static const sample samples[] = {
        {BANNER "array real general\n% note\n\n2 3\n1\n2\n3\n4\n5\n6\n\n  ", "1 3 5; 2 4 6", NULL},
        {BANNER "array integer symmetric\n2 2\n1\n2\n3\n", "1 2; 2 3", NULL},
        {BANNER "array real skew-symmetric\n2 2\n4\n", "0 -4; 4 0", NULL},
        {BANNER "array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", "1+0j 2-3j; 2+3j 4+0j", NULL},
        {BANNER "coordinate real general\n2 2 3\n1 2 1.5\n2 1 1D1\n1 2 1\n", "0 2.5; 10 0", NULL},
        {BANNER "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", "0 1; 1 1", NULL},
        {BANNER "coordinate real symmetric\n2 2 2\n1 2 3\n1 2 4\n", "0 7; 7 0", NULL},
        {BANNER "coordinate complex skew-symmetric\n2 2 1\n2 1 1 2\n", "0+0j -1-2j; 1+2j 0+0j", NULL},
        {BANNER "coordinate real general\n0 3 0\n", "0 x 3", NULL},
        {"%%MatrixMarket vector coordinate real general\n3 1\n3 nan\n", "0; 0; nan", NULL},
        {"\n% first\n%matrixmarket VECTOR Array Double General\r\n2\r\n1\r\n2", "1; 2", NULL},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void broken_files(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"%%Matrix Market matrix array real general\n1 1\n1\n", NULL, "line 1: the banner has \"Matrix\""},
        {BANNER "array real\n", NULL, "line 1: the banner ends"},
        {BANNER "array pattern general\n1 1\n", NULL, "coordinate format"},
        {BANNER "array real symmetric\n1 2\n1\n2\n", NULL, "line 2: 1 x 2 is not square"},
        {BANNER "array real general\n2 2\n1 2\n3 4\n", NULL, "line 3: \"2\" is more"},
        {BANNER "array real general\n2 1\n1\n", NULL, "ends after 1 of its 2"},
        {BANNER "array real general\n1 1\n1\n2\n", NULL, "line 4: there are more"},
        {BANNER "array real general\n1 1\n1,5\n", NULL, "\"1,5\""},
        {BANNER "array complex general\n1 1\n1\n", NULL, "imaginary part"},
        {BANNER "array real general\n100000 100000\n1\n", NULL, "more than the file holds"},
        {BANNER "coordinate real general\n9000000000 9000000000 0\n", NULL,
         "9000000000 x 9000000000 is past the limit"},
        {BANNER "coordinate real general\n2 -2 0\n", NULL, "\"-2\""},
        {BANNER "coordinate real general\n2 2 1\n0 1 5\n", NULL, "line 3: the row index is 0, outside 1 to 2"},
        {BANNER "coordinate real general\n2 2 1\n1 18446744073709551617 5\n", NULL, "column index"},
        {BANNER "coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", NULL, "line 4: entry (1, 2) is given in both"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 5\n", NULL, "must be zero"},
        {BANNER "coordinate complex hermitian\n2 2 1\n1 1 5 1\n", NULL, "must be real"},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void without_a_banner(void **state)
{
    (void)state;
    save_text("a.MTX", "2 2 1\n1 1 5\n");
    check_file("a.MTX", NULL, NULL, "%%MatrixMarket");
}

static void larger_than_memory(void **state)
{
    (void)state;
    crout_view a;
    save_text("a.mtx", BANNER "coordinate real general\n4000000 4000000 1\n1 1 1\n");
    assert_int_equal(crout_read(NULL, "a.mtx", NULL, &a, NULL), CROUT_NO_MEMORY);
    assert_non_null(strstr(crout_last_error(), "128000.0 GB"));
}

int test_market(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind), cmocka_unit_test(broken_files),
                                       cmocka_unit_test(without_a_banner), cmocka_unit_test(larger_than_memory)};
    return RUN_GROUP(tests);
}
