/* What is written reads back exactly, at any size. */
#include "samples.h"

#include <zlib.h>

static const char *const names[] = {"a.npy", "a.mtx", "a.csv", "a.tsv", "a.txt", "a.npy.gz", "a.MTX.GZ", "a.csv.gz"};

/* Entries are any bits at all, so NaN, Inf and subnormals too; or small integers, which look most like labels and
 * thousands. */
static crout_view random_matrix(uint64_t *seed, crout_type type, int64_t rows, int64_t cols, int64_t count)
{
    crout_view a;
    assert_int_equal(crout_allocate(CROUT_CPU, type, rows, cols, count, &a), CROUT_OK);
    size_t entries = (size_t)(rows * cols * count);
    for (size_t i = 0; i < entries * crout_type_size(type) / sizeof(uint32_t); i++)
        ((uint32_t *)a.data)[i] = (uint32_t)random_bits(seed);
    uint64_t range = random_bits(seed) % 2 ? 3 : 2000;
    for (size_t i = 0; i < entries && type == CROUT_F64 && rows < 4; i++)
        ((double *)a.data)[i] = (double)(random_bits(seed) % range);
    return a;
}

static void check_reads_as(const char *name, crout_view wanted)
{
    crout_view got;
    if (crout_read(NULL, name, &(crout_read_options){.type = wanted.type}, &got, NULL) != CROUT_OK)
        fail_msg("%s", crout_last_error());
    check_same(got, wanted);
    crout_free(got);
}

static void check_round_trip(const char *name, crout_view a)
{
    assert_int_equal(crout_write(NULL, name, a, NULL), CROUT_OK);
    check_reads_as(name, a);
}

static void every_type_format_and_layout(void **state)
{
    (void)state;
    for (uint64_t trial = 0; trial < 2000; trial++) {
        uint64_t seed = trial;
        int64_t rows = 1 + (int64_t)(random_bits(&seed) % 6), cols = 1 + (int64_t)(random_bits(&seed) % 6);
        crout_view whole = random_matrix(&seed, CROUT_F32 + trial % 5, rows, cols, 1), a = whole;
        uint64_t choices = random_bits(&seed);
        a = choices & 1 ? crout_transposed(a) : a;
        a = choices & 2 ? crout_conjugated(a) : a;
        a = choices & 4 ? crout_block(a, a.rows / 2, a.cols / 2, (a.rows + 1) / 2, (a.cols + 1) / 2) : a;
        check_round_trip(names[trial % COUNT_OF(names)], a);
        crout_free(whole);
    }
}

static void batches_vectors_and_empty_shapes(void **state)
{
    (void)state;
    uint64_t seed = 1;
    crout_view a = random_matrix(&seed, CROUT_C64, 3, 2, 4), got;
    check_round_trip("a.npy", a);
    check_round_trip("a.npy", crout_adjoint(a));
    check_round_trip("a.npy", crout_members(a, 0, 0));
    crout_view first = crout_members(a, 0, 1);
    check_round_trip("a.mtx", crout_block(first, 0, 0, 0, 2));

    crout_file_info info;
    crout_view column = crout_block(first, 0, 1, 3, 1);
    assert_int_equal(crout_write(NULL, "a.npy", column, &(crout_write_options){.dimensions = 1}), CROUT_OK);
    assert_int_equal(crout_read(NULL, "a.npy", NULL, &got, &info), CROUT_OK);
    assert_int_equal(info.dimensions, 1);
    assert_int_equal(info.format, CROUT_FORMAT_NPY);
    check_same(got, column);
    crout_free(got);
    crout_free(a);
}

static void larger_than_every_buffer(void **state)
{
    (void)state;
    uint64_t seed = 2;
    crout_view a = random_matrix(&seed, CROUT_F64, 400, 300, 1);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_round_trip(names[i], a);
    check_round_trip("a.csv", crout_by_rows((double *)a.data, 1, 120000));
    check_round_trip("a.txt", crout_by_rows((double *)a.data, 1, 120000));
    crout_free(a);
}

/* Each shift puts another byte of a line, its two-byte end or its three-byte minus at the edge of the window. */
static void characters_across_the_window_edge(void **state)
{
    (void)state;
    enum { ROWS = 200000 };
    static const char row[] = "\xE2\x88\x92"
                              "1.5,\"2\"\r\n";
    double entries[] = {-1.5, 2};
    crout_view wanted = crout_with_strides(crout_by_rows(entries, ROWS, 2), 0, 1, 0);
    for (int shift = 0; shift < (int)strlen(row); shift++) {
        FILE *file = fopen("a.csv", "w");
        assert_non_null(file);
        (void)fprintf(file, "%*s", shift, "");
        for (int i = 0; i < ROWS; i++)
            (void)fputs(row, file);
        assert_int_equal(fclose(file), 0);
        check_reads_as("a.csv", wanted);
    }
}

/* The window is full, to the byte, when the decoder's own buffer is too. */
static void wide_text_longer_than_the_window(void **state)
{
    (void)state;
    enum { ROWS = 600000 };
    static const uint16_t mark = 0xFEFF, row[] = {'1', '\t', '2', '\n'};
    FILE *file = fopen("a.tsv", "wb");
    assert_non_null(file);
    (void)fwrite(&mark, sizeof mark, 1, file);
    for (int i = 0; i < ROWS; i++)
        (void)fwrite(row, sizeof row, 1, file);
    assert_int_equal(fclose(file), 0);
    double entries[] = {1, 2};
    check_reads_as("a.tsv", crout_with_strides(crout_by_rows(entries, ROWS, 2), 0, 1, 0));
}

static void add_gzip_member(const char *path, const char *text)
{
    gzFile file = gzopen(path, "ab");
    assert_non_null(file);
    assert_int_equal(gzputs(file, text), strlen(text));
    assert_int_equal(gzclose(file), Z_OK);
}

static void gzip_in_pieces_or_damaged(void **state)
{
    (void)state;
    add_gzip_member("pieces", "1.5 2\n3");
    add_gzip_member("pieces", "0 4\n");
    check_file("pieces", NULL, "1.5 2; 30 4", NULL);

    struct stat file;
    assert_int_equal(stat("pieces", &file), 0);
    char bytes[128];
    memcpy(bytes, text_of_file("pieces"), sizeof bytes);
    check_bytes(bytes, (size_t)file.st_size - 3, NULL, "cut short");
    bytes[file.st_size - 6] ^= 1;
    check_bytes(bytes, (size_t)file.st_size, NULL, "damaged");
}

int test_round_trips(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_format_and_layout),     cmocka_unit_test(batches_vectors_and_empty_shapes),
        cmocka_unit_test(larger_than_every_buffer),         cmocka_unit_test(characters_across_the_window_edge),
        cmocka_unit_test(wide_text_longer_than_the_window), cmocka_unit_test(gzip_in_pieces_or_damaged)};
    return RUN_GROUP(tests);
}
