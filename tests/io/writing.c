/* What is written, and what becomes of the old file. */
#include "samples.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

static const double entries[] = {1, -0.5, 1e100, 4};
#define MATRIX crout_by_rows(entries, 2, 2)
#define LONG_MATRIX crout_with_strides(crout_by_rows(entries, 200000, 2), 0, 1, 0)
#define AS_TEXT "1 -0.5\n1e+100 4\n"

static void check_written(const char *path, crout_view a, const char *read_from, const char *text)
{
    assert_int_equal(crout_write(NULL, path, a, NULL), CROUT_OK);
    assert_string_equal(text_of_file(read_from), text);
}

static void each_format(void **state)
{
    (void)state;
    check_written("a", MATRIX, "a", AS_TEXT);
    check_written("a.CSV", MATRIX, "a.CSV", "1,-0.5\n1e+100,4\n");
    check_written("a.tsv", crout_view_by_rows(entries, CROUT_C128, 0, 1, 2), "a.tsv", "1-0.5j\t1e+100+4j\n");
    check_written("a.mtx", MATRIX, "a.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n1e+100\n-0.5\n4\n");
    check_written("a.npy", MATRIX, "a.npy", "\x93NUMPY\1");
    const char *npy = text_of_file("a.npy");
    assert_non_null(strstr(npy + 10, "f8', 'fortran_order': False, 'shape': (2, 2), }"));
    assert_memory_equal(npy + 128, entries, sizeof entries);
}

static void from_a_gpu(void **state)
{
    (void)state;
    if (crout_gpu_count() == 0)
        skip();
    crout_view there;
    assert_int_equal(crout_upload(NULL, MATRIX, &there), CROUT_OK);
    check_written("a", crout_transposed(there), "a", "1 1e+100\n-0.5 4\n");
    crout_free(there);
}

static void through_links_keeping_the_mode(void **state)
{
    (void)state;
    struct stat file;
    assert_int_equal(mkdir("links", 0700), 0);
    assert_int_equal(symlink("../target", "links/first") || symlink("links/first", "second"), 0);
    check_written("second", MATRIX, "target", AS_TEXT);
    assert_int_equal(chmod("target", 0640), 0);
    check_written("second", crout_by_rows(entries, 1, 1), "target", "1\n");
    assert_true(lstat("second", &file) == 0 && S_ISLNK(file.st_mode));
    assert_true(stat("target", &file) == 0 && (file.st_mode & 0777) == 0640);
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_int_equal(crout_write(NULL, "loop", MATRIX, NULL), CROUT_CANNOT_WRITE);
}

static void into_pipes_and_open_files(void **state)
{
    (void)state;
    char text[64] = "";
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_int_equal(crout_write(NULL, "pipe", MATRIX, NULL), CROUT_OK);
    assert_int_equal(read(reader, text, sizeof text - 1), strlen(AS_TEXT));
    assert_string_equal(text, AS_TEXT);

    save_text("log", "earlier\n");
    int appending = open("log", O_WRONLY | O_APPEND);
    (void)snprintf(text, sizeof text, "/dev/fd/%d", appending);
    check_written(text, MATRIX, "log", "earlier\n" AS_TEXT);
    assert_int_equal(close(reader) || close(appending), 0);
}

static int files_here(void)
{
    int count = 0;
    DIR *folder = opendir(".");
    assert_non_null(folder);
    while (readdir(folder))
        count++;
    (void)closedir(folder);
    return count;
}

static int cancel_midway(const char *doing, double fraction_done, void *killing)
{
    bool now = strcmp(doing, "writing") == 0 && fraction_done > 0.5;
    return now && killing ? raise(SIGKILL) : now;
}

static void a_failure_leaves_the_old_file(void **state)
{
    (void)state;
    save_text("old", "whole");
    int files = files_here();

    struct rlimit before, small;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    small = (struct rlimit){1000, before.rlim_max};
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &small), 0);
    crout_status status = crout_write(NULL, "old", LONG_MATRIX, NULL);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(status, CROUT_CANNOT_WRITE);

    crout_set_progress(NULL, cancel_midway, NULL);
    status = crout_write(NULL, "old", LONG_MATRIX, NULL);
    crout_set_progress(NULL, NULL, NULL);
    assert_int_equal(status, CROUT_CANCELLED);

    assert_string_equal(text_of_file("old"), "whole");
    assert_int_equal(files_here(), files);
}

static void a_kill_leaves_the_old_file(void **state)
{
    (void)state;
    save_text("old", "whole");
    int ending = 0;
    pid_t child = fork();
    if (child == 0) {
        crout_set_progress(NULL, cancel_midway, &ending);
        _exit((int)crout_write(NULL, "old", LONG_MATRIX, NULL));
    }
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL);
    assert_string_equal(text_of_file("old"), "whole");
}

int test_writing(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_format),
                                       cmocka_unit_test(from_a_gpu),
                                       cmocka_unit_test(through_links_keeping_the_mode),
                                       cmocka_unit_test(into_pipes_and_open_files),
                                       cmocka_unit_test(a_failure_leaves_the_old_file),
                                       cmocka_unit_test(a_kill_leaves_the_old_file)};
    return RUN_GROUP(tests);
}
