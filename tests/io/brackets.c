/* Literals, and files in brackets. */
#include "samples.h"

static void in_literals_and_files(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"[1, 2; 3, 4]", "1 2; 3 4", NULL},
        {"A = [1 2 % first\n     3 ...\n 4;\n];\n", "1 2; 3 4", NULL},
        {"[[1, 2],\n [3,\n  4],\n]", "1 2; 3 4", NULL},
        {"{{1, 2}, {3, \"4\"}}", "1 2; 3 4", NULL},
        {"np.array([[1., 2.],\n  [3., 4.]], dtype=float32)", "1 2; 3 4", NULL},
        {"[1, 2]\n[3, 4]\n", "1 2; 3 4", NULL},
        {"[\n 1,\n 2\n]", "1; 2", NULL},
        {"[[[1, 2]], [[3, 4]]]", "1 2 | 3 4", NULL},
        {"[[1. +2.j  3.5-4.5j]]", "1+2j 3.5-4.5j", NULL},
        {"[1 -2i; 1 - 2i, 3]", "1+0j 0-2j; 1-2j 3+0j", NULL},
        {"[]", "0 x 0", NULL},
        {"[[], []]", "2 x 0", NULL},
        {"[1 2; 3]", NULL, "a row has 1 number, but those before it have 2"},
        {"[[[1], [2]], [[3]]]", NULL, "a matrix has 1 row"},
        {"[1,, 2]", NULL, "missing"},
        {"[[1, 2], 3]", NULL, "side by side"},
        {"[[1, 2], [3, 4]", NULL, "never closed"},
        {"[1, 2}", NULL, "no opening"},
        {"[[[[1]]]]", NULL, "deeper"},
        {"[[1; 2] [3; 4]]", NULL, "semicolon"},
        {"[1, 2,\n 3, 4]", NULL, "line 1: the line ends in a comma"},
        {"[1 2; 3 4]'", NULL, "\"'\" follows"},
        {"[[1, 2]]\n[[3, 4]]", NULL, "line 2"},
        {"[[1 2 ... 8 9]]", NULL, "left out"},
        {"[[1, null]]", NULL, "\"null\""},
    };
    check_samples(samples, COUNT_OF(samples));
    check_literals(samples, COUNT_OF(samples));
}

static void in_literals_alone(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"-1,2;2,1", "-1 2; 2 1", NULL},
        {"1,234", "1 234", NULL},
        {"1/4 -.5\n1e2 i", "0.25+0j -0.5+0j; 100+0j 0+1j", NULL},
        {"1 - 2", NULL, "'1 - 2': \"1 - 2\" is not a number"},
        {"1 2]", NULL, "no opening"},
        {" ", NULL, "no numbers"},
    };
    check_literals(samples, COUNT_OF(samples));
}

int test_brackets(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_literals_and_files), cmocka_unit_test(in_literals_alone)};
    return RUN_GROUP(tests);
}
