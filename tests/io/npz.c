/* NumPy's .npz. */
#include "samples.h"

#ifdef CROUT_HAS_MINIZIP
#include <minizip/zip.h>

/* Saves an archive whose array number i, from 1, is the 1 x 1 matrix of i. The names end with NULL. */
static void save_archive(const char *path, int method, const char *const *names)
{
    zipFile archive = zipOpen64(path, APPEND_STATUS_CREATE);
    assert_non_null(archive);
    for (int i = 0; names[i]; i++) {
        char npy[] = "\x93NUMPY\1\0\x36\0{'descr': '|u1', 'fortran_order': False, 'shape': ()}\n?";
        npy[sizeof npy - 2] = (char)(i + 1);
        assert_int_equal(zipOpenNewFileInZip64(archive, names[i], NULL, NULL, 0, NULL, 0, NULL, method, 6, 1), ZIP_OK);
        assert_int_equal(zipWriteInFileInZip(archive, npy, sizeof npy - 1), ZIP_OK);
    }
    assert_int_equal(zipClose(archive, NULL), ZIP_OK);
}

static void check_choice(const char *path, double entry, const char *refusal)
{
    crout_view a;
    assert_int_equal(crout_read(NULL, path, NULL, &a, NULL), refusal ? CROUT_BAD_FILE : CROUT_OK);
    if (!refusal)
        check_same(a, crout_by_rows(&entry, 1, 1));
    else if (!strstr(crout_last_error(), refusal))
        fail_msg("%s", crout_last_error());
    crout_free(a);
}

static void one_array(void **state)
{
    (void)state;
    save_archive("stored.npz", 0, (const char *[]){"arr_0.npy", NULL});
    check_file("stored.npz", NULL, "1", NULL);
    save_archive("deflated", Z_DEFLATED, (const char *[]){"README", "A.npy", NULL});
    check_file("deflated", NULL, "2", NULL);

    FILE *pipe = popen("cat deflated", "r");
    crout_view a;
    assert_int_equal(crout_read_descriptor(NULL, fileno(pipe), "pipe", NULL, &a, NULL), CROUT_OK);
    check_same(a, crout_by_rows(&(double){2}, 1, 1));
    crout_free(a);
    assert_int_equal(pclose(pipe), 0);
}

static void several_arrays(void **state)
{
    (void)state;
    save_archive("a:b.npz", Z_DEFLATED, (const char *[]){"stiffness.npy", "mass.npy", "t:0.npy", NULL});
    check_choice("a:b.npz", 0, "(stiffness, mass, t:0); choose one after a colon, as in FILE.npz:stiffness");
    check_choice("a:b.npz:mass", 2, NULL);
    check_choice("a:b.npz:t:0", 3, NULL);
    check_choice("a:b.npz:Mass", 0, "no array of that name, only stiffness, mass, t:0");
    save_text("a:b.npz:mass", "7");
    check_choice("a:b.npz:mass", 7, NULL);
    save_text("text.npz", "7");
    check_choice("text.npz:mass", 0, "not an .npz archive");
    save_archive("sparse.npz", 0,
                 (const char *[]){"indices.npy", "indptr.npy", "format.npy", "shape.npy", "data.npy", NULL});
    check_choice("sparse.npz", 0, "SciPy sparse matrix");
}

static void damage(void **state)
{
    (void)state;
    char bytes[1024];
    save_archive("a.npz", 0, (const char *[]){"a.npy", NULL});
    FILE *file = fopen("a.npz", "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_int_equal(fclose(file), 0);
    check_bytes(bytes, size - 30, NULL, "cut short");
    char *before_entry = memmem(bytes, size, "}\n\1", 3);
    assert_non_null(before_entry);
    before_entry[2] = 5;
    check_bytes(bytes, size, NULL, "damaged");
}

int test_npz(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_array), cmocka_unit_test(several_arrays),
                                       cmocka_unit_test(damage)};
    return RUN_GROUP(tests);
}
#else
static void the_lack_of_minizip_is_named(void **state)
{
    (void)state;
    check_sample((sample){"PK\3\4 arr_0.npy", NULL, "built without minizip"}, NULL);
}

int test_npz(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_lack_of_minizip_is_named)};
    return RUN_GROUP(tests);
}
#endif
