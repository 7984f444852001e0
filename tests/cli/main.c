/* Runs the program from a shell, as a user does, each case in an empty folder. */
#include "../io/scratch_folder.h"
#include "cases.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <pty.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { MAX_OUTPUT = 16384 };

static pid_t start(const char *script, int output, int errors)
{
    pid_t child = fork();
    if (child == 0) {
        if (dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0)
            execl("/bin/sh", "sh", "-c", script, (char *)NULL);
        _exit(127);
    }
    return child;
}

static void drain(int descriptor, char text[MAX_OUTPUT])
{
    (void)lseek(descriptor, 0, SEEK_SET);
    size_t size = 0;
    for (ssize_t count = 0; (count = read(descriptor, text + size, MAX_OUTPUT - 1 - size)) > 0;)
        size += (size_t)count;
    text[size] = '\0';
    (void)close(descriptor);
}

/* Returns the end to read from, and sets the one to write to. */
static int open_output(bool terminal, int *writing)
{
    int reading = -1;
    struct termios raw = {0};
    cfmakeraw(&raw);
    if (terminal && openpty(&reading, writing, NULL, &raw, &(struct winsize){.ws_row = 24, .ws_col = 40}) != 0)
        skip();
    if (!terminal) {
        reading = memfd_create("output", 0);
        *writing = dup(reading);
    }
    return reading;
}

static void run_case(const shell_case *c, bool terminal)
{
    int output_end = -1, errors_end = -1, ending = 0;
    int output = open_output(terminal, &output_end), errors = open_output(terminal, &errors_end);
    void *folder = NULL;
    assert_int_equal(enter_scratch_folder(&folder), 0);
    pid_t child = start(c->script, output_end, errors_end);
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(leave_scratch_folder(&folder) || close(output_end) || close(errors_end), 0);

    char printed[MAX_OUTPUT], said[MAX_OUTPUT];
    drain(output, printed);
    drain(errors, said);
    if (!WIFEXITED(ending) || WEXITSTATUS(ending) != c->exit_code || fnmatch(c->output, printed, 0) != 0 ||
        fnmatch(c->errors, said, 0) != 0)
        fail_msg("exit %d, printing:\n%s\nand saying:\n%s", WEXITSTATUS(ending), printed, said);
}

static void run_piped(void **state)
{
    run_case(*state, false);
}

static void run_on_terminal(void **state)
{
    run_case(*state, true);
}

int main(void)
{
    char *path = NULL;
    if (asprintf(&path, "%s:%s", PROGRAM_FOLDER, getenv("PATH")) < 0 || setenv("PATH", path, 1) != 0 ||
        setenv("SOURCE", SOURCE_FOLDER, 1) != 0)
        return 1;
    free(path);

    size_t count = piped_case_count + terminal_case_count;
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    for (size_t i = 0; tests && i < count; i++) {
        bool piped = i < piped_case_count;
        const shell_case *c = piped ? &piped_cases[i] : &terminal_cases[i - piped_case_count];
        tests[i] = (struct CMUnitTest){c->script, piped ? run_piped : run_on_terminal, NULL, NULL, (void *)c};
    }
    int failed = tests ? _cmocka_run_group_tests("cli", tests, count, NULL, NULL) : 1;
    free(tests);
    return failed != 0;
}
