/* cmocka, and a group's set-up and tear-down that run it in an empty folder of its own. */
#ifndef CROUT_TESTS_IO_SCRATCH_FOLDER_H
#define CROUT_TESTS_IO_SCRATCH_FOLDER_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline int enter_scratch_folder(void **state)
{
    char *path = NULL;
    const char *temporary = getenv("TMPDIR");
    if (asprintf(&path, "%s/crout-test-XXXXXX", temporary ? temporary : "/tmp") < 0)
        return -1;
    *state = path;
    return mkdtemp(path) ? chdir(path) : -1;
}

static inline int remove_visited(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path);
}

static inline int leave_scratch_folder(void **state)
{
    int failed = chdir("/") || nftw(*state, remove_visited, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

#endif
