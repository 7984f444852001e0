/* Delimited text. */
#include "samples.h"

#define PLAIN "2.5 -7; 40 0.125"

static void separators_and_line_ends(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"2.5,-7\n40,0.125\n", PLAIN, NULL},
        {"2.5;-7\r\n40;0.125", PLAIN, NULL},
        {"2.5\t-7\r40\t0.125\r", PLAIN, NULL},
        {"\xEF\xBB\xBF  2.5   -7 \n\n \t\n  40 \t 0.125\n  ", PLAIN, NULL},
        {"2.5,\t-7,,\n40 , 0.125,,\n,,,\n\x1A", PLAIN, NULL},
        {"2.5,-7\t\n40,0.125\t\n", PLAIN, NULL},
        {"\"2.5\",\"-7\"\n'40', \" 0.125 \"\n", PLAIN, NULL},
        {"sep=;\n2.5;-7\n40;0.125\n", PLAIN, NULL},
        {"2.5 -7; 40 0.125\n", PLAIN, NULL},
        {"2.5, -7;\n40, 0.125;\n", PLAIN, NULL},
        {"2.5\xC2\xA0\xE2\x88\x92"
         "7\n40 0.125\n",
         PLAIN, NULL},
        {"1,2\n3,4\n", "1 2; 3 4", NULL},
        {"7", "7", NULL},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void spellings_of_numbers(void **state)
{
    (void)state;
    static const sample samples[] = {
        {".25D+01 -7.d0\n+4E1 1/8\n", PLAIN, NULL},
        {"NaN,-Inf\ninfinity,1e-999\n", "nan -inf; inf 0", NULL},
        {"1,2\n3,4-5i\n", "1+0j 2+0j; 3+0j 4-5j", NULL},
        {"(1+2j) -3J\n1 - 2i 1+-2im\n", "1+2j 0-3j; 1-2j 1-2j", NULL},
        {"i,0\n0,-i\n", "0+1j 0+0j; 0+0j 0-1j", NULL},
        {"(1,2) (3.5,-4)\n(5,6) (7,8)\n", "1+2j 3.5-4j; 5+6j 7+8j", NULL},
        {" ( 1.5, 2.5)\n ( 3.5, -4.5)\n", "1.5+2.5j; 3.5-4.5j", NULL},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void decimal_commas_and_thousands(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"2,5;-7\n40;0,125\n", PLAIN, "decimal marks"},
        {"2,5000000000000000000000000000e+00;-0,70000000000000000000000000000000e1\n4e1;1,25D-1;;;;;;;;;;;;;;;;;;;;;;;;"
         ";;;;;;;;\n",
         PLAIN, "decimal marks"},
        {"2,5 -7\n40 0,125\n", PLAIN, "decimal marks"},
        {"\"2,5\",-7\n40,\"0,125\"\n", PLAIN, "decimal marks"},
        {"1,234\t0,5\n", "1.234 0.5", "decimal marks"},
        {"1.234,5;2.000\n", "1234.5 2000", "thousands"},
        {"1\xC2\xA0"
         "234,5;2 000\n",
         "1234.5 2000", "thousands"},
        {"\"1,234.5\",\"2,000\"\n", "1234.5 2000", "thousands"},
        {"1'234.5;7\n", "1234.5 7", "thousands"},
        {"1.234;7\n", "1.234 7", "--decimal comma"},
        {"1,5\n2,25\n3,75\n", "1 5; 2 25; 3 75", "--decimal comma"},
        {"1,234\n5,678\n", "1 234; 5 678", "one number"},
        {"-54,6\n-67,4\n", "-54 6; -67 4", "--decimal comma"},
        {"r 62,4\ns 90,7\n", "4; 7", "--decimal comma"},
        {"1,234;7\n", NULL, "line 1: \"1,234\" can be read two ways"},
        {"1.234;2,345\n", NULL, "two ways"},
        {"1,5\n2,05\n", NULL, "line 2: \"2,05\" can be read two ways"},
        {"12\n1,234.5\n", NULL, "two ways"},
        {"1\xC2\xA0"
         "234\n5\xC2\xA0"
         "678\n",
         NULL, "two ways"},
        {"1,5\n2\n", NULL, "--decimal comma"},
        {"1,5;2.5\n", NULL, "\"2.5\" is not a number where the decimal mark is a comma"},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void headings_and_labels(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"x,y\n2.5,-7\n40,0.125\n", PLAIN, "heading on line 1 (\"x,y\")"},
        {"Loads, 2024 edition\n\nx,y\n(kN),(m)\n2.5,-7\n40,0.125\n", PLAIN, "lines 1 to 4"},
        {"Rows,2\nUnit,kN\n\nx,y\n2.5,-7\n40,0.125\n", PLAIN, "lines 1 to 4"},
        {"3x3 matrix\n2.5,-7\n40,0.125\n", PLAIN, "heading"},
        {"Run 7 of the model\n2.5 -7\n40 0.125\n", PLAIN, "heading"},
        {"\"a, \"\"b\"\"\nc\",y\n2.5,-7\n40,0.125\n", PLAIN, "heading"},
        {"# a\n% b\n2.5 -7 # c\n// d\n40 0.125 % e\n", PLAIN, "3 comment lines"},
        {",0,1\n0,2.5,-7\n1,40,0.125\n", PLAIN, "row labels"},
        {",a,b\n17,2.5,-7\n5,40,0.125\n", PLAIN, "row labels"},
        {",2023,2024\nNorth,2.5,-7\nSouth,40,0.125\n", PLAIN, "row labels"},
        {"\"V1\" \"V2\"\n\"1\" 2.5 -7\n\"2\" 40 0.125\n", PLAIN, "row labels"},
        {"Row 1\t2.5\t-7\nRow 2\t40\t0.125\n", PLAIN, "row labels"},
        {"day,a,b\n2024-01-01,2.5,-7\n2024-01-02,40,0.125\n", PLAIN, "row labels"},
        {",,\n,x,y\n,2.5,-7\n,40,0.125\n", PLAIN, "1 empty column"},
        {"| x | y |\n|---|--:|\n| 2.5 | -7 |\n| 40 | 0.125 |\n", PLAIN, "headings"},
        {"0,1\n2.5,-7\n40,0.125\n", "0 1; " PLAIN, "--skip-rows 1"},
        {"0,1\n2,7\n4,5\n", "0 1; 2 7; 4 5", "--skip-rows 1"},
        {"\"2023\",\"2024\"\n2.5,-7\n40,0.125\n", PLAIN, "heading on line 1"},
        {"0,2.5\n1,40\n", "0 2.5; 1 40", "--skip-cols 1"},
        {"      a      b\n0   2.5 -7.000\n1  40.0  0.125\n", PLAIN, "row labels"},
        {" 0 1\nr 2.5 -7\ns 40 0.125\n", PLAIN, "row labels"},
        {"\tcol 0\nr\t5\ns\t9\n", "5; 9", "heading on line 1"},
        {"r 2.5 -7\ns 40 0.125\n", PLAIN, "row labels"},
        {"id,x\n1,2.5\n2,40\n", "1 2.5; 2 40", "--skip-cols 1"},
        {",x\na,1\nTotal,1\n", "1; 1", "kept the row \"Total\" on line 3"},
        {"x,Sum\n1,1\n", "1 1", "kept the column \"Sum\""},
        {"1.5,2\n,\n3,4\n", "1.5 2; 3 4", "empty rows"},
        {",\n1.5,2\n3,4\n", "1.5 2; 3 4", "empty rows"},
        {"1.5,2\n\"\"\n3,4\n", "1.5 2; 3 4", "empty rows"},
        {"1\n\n3\n", "1; 3", "empty rows"},
        {"\n2\n3\n", "2; 3", "empty rows"},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void typos_are_not_headings(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"1,x,3\n4,5,6\n", NULL, "line 1: \"x\" is not a number"},
        {"l,2,3\n4,5,6\n7,8,9\n", NULL, "line 1: \"l\""},
        {"l,2,3\n\n4,5,6\n\n7,8,9\n", NULL, "line 1: \"l\""},
        {"x,2,3\n", NULL, "line 1: \"x\""},
        {"2x\n3\n4\n", NULL, "line 1: \"2x\""},
        {"NA,NA\n1,2\n", NULL, "line 1: \"NA\""},
        {"#DIV/0!,2\n3,4\n", NULL, "line 1: \"#DIV/0!\""},
        {"1 2\n3 #N/A\n", NULL, "line 2: \"#N/A\""},
        {"$1,2\n$3,4\n", NULL, "\"$1\""},
        {"a,1,x\nb,3,4\nc,5,6\n", NULL, "line 1: \"x\""},
        {"1,2\nx,y\n3,4\n", NULL, "line 2: \"x\""},
        {"x y\n1 5 6\n2 7 8\n", NULL, "--skip-cols 1"},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void broken_tables(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"", NULL, "no numbers"},
        {"x,y\n", NULL, "not a row of numbers"},
        {"1,2,3\n4,5\n", NULL, "line 2: the row has 2 numbers, but line 1 has 3"},
        {"1,2,3\r\n4,,6\r\n", NULL, "line 2: cell 2 is empty"},
        {"1\t\t3\n4\t5\t6\n", NULL, "line 1: cell 2 is empty"},
        {"1\t\t\n\t2\t\n\t\t3\n", NULL, "line 2: cell 1 is empty"},
        {"1 7\n4 5 6\n", NULL, "line 2: the row has 3 numbers, but line 1 has 2"},
        {"1,2,3\n4,5,\n", NULL, "line 2: cell 3 is empty"},
        {",2,3\n4,5,6\n7,8,9\n", NULL, "line 1: cell 1 is empty"},
        {"x,y,z\n1,2,\n3,4,\n", NULL, "line 2: cell 3 is empty"},
        {"1\n\"\"\n3\n", NULL, "line 2: cell 1 is empty"},
        {"\"\"\n2\n3\n", NULL, "line 1: cell 1 is empty"},
        {"b\n\"\"\n2\n3\n", NULL, "line 2: cell 1 is empty"},
        {"1,(2)\n", NULL, "\"(2)\""},
        {"1,5 %\n", NULL, "\"5 %\""},
        {"1,1.#INF\n", NULL, "\"1.#INF\""},
        {"1,0x10\n", NULL, "\"0x10\""},
        {"1,1/0\n", NULL, "\"1/0\""},
        {"1,2\n3,1e999\n", NULL, "line 2: \"1e999\" is too large"},
        {"1,\x1B[2J\xFF\n", NULL, "\"?[2J?\""},
        {"# name: A\n1 2\n# name: B\n3 4\n", NULL, "second variable"},
        {"# name: A\n# type: sparse matrix\n1 1 5\n", NULL, "full(A)"},
    };
    check_samples(samples, COUNT_OF(samples));
}

static void options_settle_doubts(void **state)
{
    (void)state;
    check_sample((sample){"9,8,7\n6,2.5,-7\n5,40,0.125\n", PLAIN, NULL},
                 &(crout_read_options){.skip_rows = 1, .skip_cols = 1});
    check_sample((sample){"1,5\n2,05\n3\n", "1.5; 2.05; 3", NULL}, &(crout_read_options){.decimal_mark = ','});
    check_sample((sample){"1,234;7\n", "1234 7", "thousands"}, &(crout_read_options){.decimal_mark = '.'});
    check_sample((sample){"1,5\n2,05\n", "1 5; 2 5", NULL}, &(crout_read_options){.separator = ','});
    check_sample((sample){"1 1e39\n", NULL, "too large for f32"}, &(crout_read_options){.type = CROUT_F32});
    check_sample((sample){"1 2i\n", NULL, "imaginary"}, &(crout_read_options){.type = CROUT_F64});
    check_sample((sample){"1 2.5\n", NULL, "integer"}, &(crout_read_options){.type = CROUT_I32});
}

static void wide_encodings(void **state)
{
    (void)state;
    check_bytes("\xFF\xFE"
                "1\0\t\0\x12\x22"
                "2\0\r\0\n\0",
                14, "1 -2", NULL);
    check_bytes("\xFE\xFF\0"
                "1\0\n\0"
                "2",
                8, "1; 2", NULL);
    check_bytes("\xFF\xFE\0\0"
                "7\0\0\0",
                8, "7", NULL);
    check_bytes("\xFF\xFE"
                "1\0"
                "2",
                5, NULL, "cut short");
    check_bytes("1\0,\0"
                "2\0",
                6, NULL, "NUL bytes");
    check_sample((sample){"Gr\xF6\xDF"
                          "e\n1\n",
                          "1", "Gr??e"},
                 NULL);
}

int test_tables(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separators_and_line_ends),     cmocka_unit_test(spellings_of_numbers),
        cmocka_unit_test(decimal_commas_and_thousands), cmocka_unit_test(headings_and_labels),
        cmocka_unit_test(typos_are_not_headings),       cmocka_unit_test(broken_tables),
        cmocka_unit_test(options_settle_doubts),        cmocka_unit_test(wide_encodings)};
    return RUN_GROUP(tests);
}
