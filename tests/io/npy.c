/* NumPy's .npy, and the files of other programs. */
#include "samples.h"

#define HEADER(type, order, shape) "{'descr': '" type "', 'fortran_order': " order ", 'shape': (" shape "), }\n"
#define DATA(bytes) bytes, sizeof(bytes) - 1

static void check_npy(int version, const char *header, const char *data, size_t size, const char *matrix,
                      const char *saying)
{
    char file[512] = "\x93NUMPY";
    file[6] = (char)version;
    file[8] = (char)strlen(header);
    char *end = mempcpy(stpcpy(file + (version == 1 ? 10 : 12), header), data, size);
    check_bytes(file, (size_t)(end - file), matrix, saying);
}

static void every_type(void **state)
{
    (void)state;
    check_npy(1, HEADER("|b1", "False", "2,"), DATA("\0\1"), "0; 1", NULL);
    check_npy(1, HEADER("|i1", "False", "2,"), DATA("\x80\x7F"), "-128; 127", NULL);
    check_npy(1, HEADER(">i2", "False", ""), DATA("\xFF\xFE"), "-2", NULL);
    check_npy(1, HEADER("<u4", "False", ""), DATA("\xFE\xFF\xFF\xFF"), "4294967294", NULL);
    check_npy(1, HEADER("<i8", "False", ""), DATA("\xFD\xFF\xFF\xFF\xFF\xFF\xFF\xFF"), "-3", NULL);
    check_npy(1, HEADER(">f2", "False", "1, 4"), DATA("\xC1\0\x02\0\x7C\0\x7E\0"), "-2.5 3.0517578125e-05 inf nan",
              NULL);
    check_npy(1, HEADER(">f8", "False", ""), DATA("\x3F\xF8\0\0\0\0\0\0"), "1.5", NULL);
    check_npy(1, HEADER(">c8", "False", ""), DATA("\x3F\x80\0\0\xC0\0\0\0"), "1-2j", NULL);
    const long double longest[] = {0.25L, 1e999L};
    check_npy(1, HEADER("=f16", "False", "1,"), (const char *)longest, sizeof *longest, "0.25", NULL);
    check_npy(1, HEADER("=c32", "False", "1,"), (const char *)longest, sizeof longest, NULL, "too large");
}

static void versions_and_orders(void **state)
{
    (void)state;
    check_npy(2, HEADER("|u1", "False", "2, 3"), DATA("\1\2\3\4\5\6"), "1 2 3; 4 5 6", NULL);
    check_npy(3, HEADER("|u1", "True", "2L, 3L"), DATA("\1\2\3\4\5\6"), "1 3 5; 2 4 6", NULL);
    check_npy(1, HEADER("|u1", "True", "2, 2, 2"), DATA("\1\2\3\4\5\6\7\10"), "1 5; 3 7 | 2 6; 4 8", NULL);
    check_npy(1, "{\"shape\":(0,4),\"descr\":\"<f8\",\"fortran_order\":False}", DATA(""), "0 x 4", NULL);
}

static void broken_files(void **state)
{
    (void)state;
    check_npy(4, HEADER("|u1", "False", ""), DATA("\1"), NULL, "version");
    check_npy(1, HEADER("|O", "False", ""), DATA("\x80\x04"), NULL, "pickled");
    check_npy(1, HEADER("<U1", "False", ""), DATA("1\0\0\0"), NULL, "strings");
    check_npy(1, "{'descr': [('a', '<f8')]}", DATA(""), NULL, "records");
    check_npy(1, "{'descr': '|u1', 'shape': ()}", DATA("\1"), NULL, "damaged");
    check_npy(1, HEADER("|u1", "False", "-1,"), DATA(""), NULL, "damaged");
    check_npy(1, HEADER("|u1", "False", "1, 1, 1, 1"), DATA("\1"), NULL, "three dimensions");
    check_npy(1, HEADER("|u1", "False", "2,"), DATA("\1"), NULL, "cut short");
    check_npy(1, HEADER("|u1", "False", "1,"), DATA("\1\2"), NULL, "more follows");
    check_npy(1, HEADER("<f8", "False", "1000000, 1000000"), DATA(""), NULL, "cut short");
    check_npy(1, HEADER("<f8", "False", "4294967296, 4294967296"), DATA(""), NULL, "past the limit");
    check_bytes(DATA("\x93NUMPY\1"), NULL, "cut short");
    check_bytes(DATA("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"), NULL, "64 KB");
}

static void files_of_other_programs(void **state)
{
    (void)state;
    check_bytes(DATA("PK\3\4\0\0[Content_Types].xml"), NULL, "save the sheet as CSV");
    check_bytes(DATA("PK\3\4\0\0arr_0.npy"), NULL, ".npz");
    check_bytes(DATA("Title     KEY\n 3 1 1 1 0\nRUA  2 2 2 0\n(16I5) (16I5) (5E16.8)\n 1 2 3\n"), NULL,
                "Harwell-Boeing");
    check_bytes(DATA("ARMA_CUB_TXT_FN008\n1 3 1\n1 2 3\n"), NULL, "Armadillo cube");
    check_bytes(DATA("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), NULL, "Excel");
    check_bytes(DATA("MATLAB 5.0 MAT-file"), NULL, "writematrix");
    check_bytes(DATA("\x80\x04\x95"), NULL, "pickle");
    check_bytes(DATA("{\"data\": [[1]]}"), NULL, "JSON object");
}

int test_npy(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_type), cmocka_unit_test(versions_and_orders),
                                       cmocka_unit_test(broken_files), cmocka_unit_test(files_of_other_programs)};
    return RUN_GROUP(tests);
}
