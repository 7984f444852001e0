/* Matrices as other programs print them, and the hints that go with a refusal. */
#include "samples.h"

#define PLAIN "2.5 -7; 40 0.125"

static void size_lines(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"2\n2.5 -7\n40 0.125\n", PLAIN, "skipped the size on line 1"},
        {"Loads\n 2 # n\n\nx,y\n2.5,-7\n40,0.125\n", PLAIN, "skipped the size on line 2"},
        {"2 2\n2.5,-7\n40,0.125\n", PLAIN, "skipped the size"},
        {"\"2\",\"\"\n\"2.5\",\"-7\"\n\"40\",\"0.125\"\n", PLAIN, "skipped the size"},
        {"2x2\n2.5 -7\n40 0.125\n", PLAIN, "skipped the size"},
        {"2,\n2.5,-7\n40,0.125\n", PLAIN, "skipped the size"},
        {"2\n1 5\n2 6\n", "1 5; 2 6", "skipped the size"},
        {"2\n1 2 3\n4 5 6\n", "1 2 3; 4 5 6", "skipped the size"},
        {"1 3\n4 5 6\n", "4 5 6", "skipped the size"},
        {"2 1\n7\n8\n", "7; 8", "skipped the size"},
        {"2\n 2.5-7.0\n40.0 0.125\n", PLAIN, "skipped the size"},
        {"ARMA_MAT_TXT_FN008\n2 2\n2.5 -7\n40 0.125\n", PLAIN, "skipped the size on line 2"},
        {"2 2\n2.5 -7\n40 0.125\n", "2 2; " PLAIN,
         "kept line 1 as a row; if it only gives the size, pass --skip-rows 1"},
        {"# b\n2\n7\n8\n", "2; 7; 8", "--skip-rows 2"},
        {"1 2\n3 4\n", "1 2; 3 4", NULL},
        {"1\n7\n", "1; 7", NULL},
        {"3\n7\n8\n", "3; 7; 8", NULL},
        {"[2 2; 1 2; 3 4]", "2 2; 1 2; 3 4", NULL},
        {"3\n1 2 3\n4 5 6\n", NULL, "line 1: the line is not a full row, and as a size it doesn't match the 2 x 3"},
        {"ARMA_MAT_TXT_FN008\n3 2\n1 2\n3 4\n", NULL, "doesn't match"},
        {"1,,3\n4,5,6\n", NULL, "cell 2 is empty"},
    };
    check_samples(samples, COUNT_OF(samples));
    check_literals(&(sample){"2\n1 2\n3 4", NULL, "a row has 2 numbers"}, 1);
}

static void matlab(void **state)
{
    (void)state;
    static const sample samples[] = {
        {">> A\n\nA =\n\n   1.0e+03 *\n\n    0.0025   -0.0070\n    0.0400    0.000125\n", PLAIN, "scale on line 5"},
        {"   1.0e-02 *\n\n   1.5 + 2.0i   Inf\n", "0.015+0.02j inf+0j", "scale"},
        {"1.0e+300 *\n1e10\n", NULL, "too large"},
        {"2.5 *\n1 2\n", NULL, "\"*\" is not a number"},
        {"  Columns 1 through 2\n\n 1 2\n\n  Column 3\n\n 3\n", NULL, "several blocks"},
        {"clear; % all\nn = 2;\nnames = {'a', 'b'};\nA = [2.5 -7\n40 0.125]; % end\n", PLAIN, "matrix on line 4"},
        {"clc; A = [2.5 -7; 40 0.125]\n", PLAIN, "statements"},
        {"import numpy as np\nA = np.array([[2.5, -7],\n [40, 0.125]])\n", PLAIN, "statements"},
        {"Loads\nsize = [2 2]\n\n2.5 -7\n40 0.125\n", PLAIN, "headings"},
        {"clc\nA = [1 2; 3 4];\nb = [5; 6];\n", NULL, "\"b = [5; 6];\" follows the matrix"},
        {"clc\nA = [1 2; 3 4];\nA = A'\n", NULL, "follows the matrix"},
        {"clc\nA = 2 * [1 2; 3 4];\n", NULL, "line 2"},
        {"clc\nA = diag([1 2]);\n", NULL, "line 2"},
        {"A = eye(2);\nA(:, 2) = [1; 2];\n", NULL, "line 2"},
    };
    check_samples(samples, COUNT_OF(samples));

    /* 1.0035 * 1000 is not the nearest double to 1003.5. */
    crout_view a;
    save_text("a", "1.0e+03 *\n1.0035\n");
    assert_int_equal(crout_read(NULL, "a", NULL, &a, NULL), CROUT_OK);
    check_same(a, crout_by_rows(&(double){1003.5}, 1, 1));
    crout_free(a);
}

static void r_and_mathematica(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"     [,1]   [,2]\n[1,]  2.5 -7.000\n[2,] 40.0  0.125\n", PLAIN, "row labels"},
        {"> m\n        a      b\n [9,]  2.5 -7.000\n[10,] 40.0  0.125\n", PLAIN, "row labels"},
        {"  [,1]   [,2]\nr  2.5 -7.000\ns 40.0  0.125\n", PLAIN, "row labels"},
        {"[1,]  2.5 -7.000\n[2,] 40.0  0.125\n", PLAIN, "row labels"},
        {"     [,1]\n[1,]    5\n", "5", "row labels"},
        {"     [,1]\n[1,] abc\n[2,]   5\n", NULL, "line 2: \"abc\""},
        {"[1,]\n[2,]\n", "1; 2", NULL},
        {"     [,1] [,2]\n[1,]   NA    2\n[2,]    3    4\n", NULL, "line 2: \"NA\""},
        {"     [,1] [,2]\n[1,] 1 2\n     [,3] [,4]\n[1,] 3 4\n", NULL, "several blocks"},
        {"(* Created with the Wolfram Language *)\n{{2.5`, -7}, {4.*^1, 1.25`16.*^-1}}\n", PLAIN, NULL},
        {"{{1.*^2 - 2.*^-1*I}}", "100-0.2j", NULL},
        {"2.5\t-7\n4.*^1\t1.25*^-1\n", PLAIN, NULL},
        {"{{2^3}}", NULL, "\"2^3\" is not a number"},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void fortran(void **state)
{
    (void)state;
    static const sample samples[] = {
        {" 0.250E+01-0.700D+01\n 0.400E+02 0.125E+00\n", PLAIN, "columns touch"},
        {"0.250E+01-.700E+01\n0.400E+020.125E+00\n", PLAIN, "columns touch"},
        {"-100.000-200.000-300.000\n", "-100 -200 -300", "columns touch"},
        {" 0.100-100-0.200+101 1.500-300\n", "1e-101 -2e+100 1.5e-300", "columns touch"},
        {"0.100-100,2\n", "1e-101 2", NULL},
        {"1.5-2.5i\n", "1.5-2.5j", NULL},
        {"1 10-100\n", NULL, "\"10-100\" is not a number"},
        {"1,0.5-1.5\n", NULL, "\"0.5-1.5\" is not a number"},
        {"1 0.100+400\n", NULL, "too large"},
        {"bin 0.5-1.0 1.0-1.5\n1 2 3\n", "1 2 3", "heading"},
    };
    check_samples(samples, COUNT_OF(samples));
    check_literals(&(sample){"1.500-100", NULL, "not a number"}, 1);
}

static void touching_columns_across_the_window(void **state)
{
    (void)state;
    enum { ROWS = 10, COLS = 30000 };
    FILE *file = fopen("wide", "w");
    assert_non_null(file);
    (void)fprintf(file, "%d %d\n", ROWS, COLS);
    for (int i = 0; i < ROWS * COLS; i++)
        (void)fprintf(file, "-%d.5E+00%s", i, (i + 1) % COLS ? "" : "\n");
    assert_int_equal(fclose(file), 0);
    crout_view a;
    assert_int_equal(crout_read(NULL, "wide", NULL, &a, NULL), CROUT_OK);
    assert_true(a.rows == ROWS && a.cols == COLS);
    for (int i = 0; i < ROWS * COLS; i++)
        assert_true(((double *)a.data)[i] == -i - 0.5);
    crout_free(a);
}

static void indents(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"\t2.5 \t -7\n  40\t0.125  \n", PLAIN, "indents"},
        {"x\ty\n2.5\t-7\n\t\t40\t0.125\n", PLAIN, "indents"},
        {"1\n\t2\n\t3\n", "1; 2; 3", "indents"},
        {"1\n\t2\n\t\t3\n", NULL, "is empty"},
        {"\t2\t3\n4\t5\t\n", NULL, "is empty"},
        {"x\ty\tz\n\t2\t3\n4\t5\n", NULL, "is empty"},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void hints_skip_only_headings_and_labels(void **state)
{
    (void)state;
    static const sample hinted[] = {
        {"id,2023,2024\n1,2,3\n4,5,6\n", NULL, "--skip-rows 1"},
        {",2023,2024\n17,2,3\n5,5,6\n", NULL, "--skip-rows 1 --skip-cols 1"},
        {"3\n1 2\n3 4\n5 6\n", NULL, "--skip-rows 1"},
        {"10:30,2,3\n10:45,5,6\n", NULL, "--skip-cols 1"},
    };
    check_samples(hinted, COUNT_OF(hinted));

    static const char *const data[] = {
        "x,y,z\nn/a,2,3\n4,5,6\n", "n/a,2,3\n4,5,6\n", "1,#DIV/0!,3\n4,5,6\n", "NA,NA\n1,2\n",
        "10^3 *\n1 2 3\n",         ",-2,3.5\n4,5,6\n", "1.5,oops\n3,4\n",      "1.5 2\n3 4 5\n6 7 8\n",
        ",7,3\n4,5,6\n7,8,9\n",    "2.5 *\n1 2\n",     "x,y\nab,2\n3,4\n"};
    for (size_t i = 0; i < COUNT_OF(data); i++) {
        check_sample((sample){data[i], NULL, "line"}, NULL);
        if (strstr(crout_last_error(), "--skip"))
            fail_msg("%s", crout_last_error());
    }
}

static void only_a_plain_total_is_called_a_sum(void **state)
{
    (void)state;
    crout_view a;
    crout_file_info info;
    save_text("a", ",total_bill\nTotal cost,1\nTotal income,2\n");
    assert_int_equal(crout_read(NULL, "a", NULL, &a, &info), CROUT_OK);
    crout_free(a);
    assert_null(strstr(info.notes, "sums up"));
}

int test_printed(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(size_lines),
                                       cmocka_unit_test(matlab),
                                       cmocka_unit_test(r_and_mathematica),
                                       cmocka_unit_test(fortran),
                                       cmocka_unit_test(touching_columns_across_the_window),
                                       cmocka_unit_test(indents),
                                       cmocka_unit_test(hints_skip_only_headings_and_labels),
                                       cmocka_unit_test(only_a_plain_total_is_called_a_sum)};
    return RUN_GROUP(tests);
}
