#include "support/junit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char head[] = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"crout-tests\">\n";
static const char tail[] = "</testsuite>\n";

static FILE *file;

static struct {
    const char *configuration, *name;
    long offset;
} test;

/* The file is whole after every write. */
static void write_tail(void)
{
    if (fputs(tail, file) < 0 || fflush(file) != 0 || ftruncate(fileno(file), ftell(file)) != 0) {
        perror("crout-tests can't write its results");
        _exit(EXIT_FAILURE);
    }
}

bool open_junit_file(int inherited_descriptor)
{
    const char *folder = getenv("CI_RESULTS");
    if (!folder || !*folder)
        return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/crout-tests-XXXXXX.xml", folder);
    int descriptor = inherited_descriptor >= 0 ? inherited_descriptor : mkstemps(path, (int)strlen(".xml"));
    if (descriptor < 0 || fchmod(descriptor, 0644) != 0 || !(file = fdopen(descriptor, "w"))) {
        perror(path);
        return false;
    }
    if (inherited_descriptor < 0) {
        fputs(head, file);
        write_tail();
    }
    return true;
}

int junit_descriptor(void)
{
    return file ? fileno(file) : -1;
}

static void write_escaped(const char *text)
{
    for (; *text; text++) {
        if (*text < ' ' || *text > '~')
            fputc('?', file);
        else
            fprintf(file, strchr("<>&\"", *text) ? "&#%d;" : "%c", *text);
    }
}

void begin_junit_test(const char *configuration_name, const char *test_name)
{
    if (!file)
        return;
    fseek(file, -(long)strlen(tail), SEEK_END);
    test.configuration = configuration_name;
    test.name = test_name;
    test.offset = ftell(file);
    end_junit_test(TEST_FAILED, "it crashed, hung or was stopped");
}

void end_junit_test(test_outcome outcome, const char *why)
{
    if (!file)
        return;
    fseek(file, test.offset, SEEK_SET);
    fprintf(file, "  <testcase classname=\"%s\" name=\"%s\">", test.configuration, test.name);
    if (outcome != TEST_PASSED) {
        fprintf(file, "<%s message=\"", outcome == TEST_FAILED ? "failure" : "skipped");
        write_escaped(why);
        fputs("\"/>", file);
    }
    fputs("</testcase>\n", file);
    write_tail();
}
