/* Where a result goes. */
#include "session.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

crout_format result_format(const request *r)
{
    return r->format ? r->format : crout_format_of_name(r->output);
}

static bool looks_writable(session *s, const char *path)
{
    struct stat file;
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s", path);
    bool exists = stat(path, &file) == 0;
    if (exists && S_ISDIR(file.st_mode))
        return stop(s, CROUT_CANNOT_WRITE, "can't write %s: it is a folder", path);
    if (exists ? access(path, W_OK) == 0 : lstat(path, &file) == 0 || access(dirname(folder), W_OK) == 0)
        return true;
    return stop(s, CROUT_CANNOT_WRITE, "can't write %s: %s", path, strerror(errno));
}

bool check_destinations(session *s)
{
    const request *r = &s->request;
    const char *second = r->given[r->command->pivots == PIVOTS_WRITTEN ? OPTION_PIVOTS : OPTION_Q];
    crout_format format = result_format(r);
    if (second && (strcmp(second, "-") == 0 || (r->output && strcmp(second, r->output) == 0)))
        return stop(s, CROUT_BAD_ARGUMENT,
                    asks(r, OPTION_Q) ? "Q needs a file of its own" : "the pivots need a file of their own");
    if (r->format && !r->output && asks(r, OPTION_JSON))
        return stop(s, CROUT_BAD_ARGUMENT, "--json takes standard output, so --format needs -o FILE");
    if (format == CROUT_FORMAT_NPY && !r->output && isatty(STDOUT_FILENO))
        return stop(s, CROUT_BAD_ARGUMENT, "npy is binary; give -o FILE, or redirect standard output");
    bool holds_batch = format == CROUT_FORMAT_NPY || (!r->output && format != CROUT_FORMAT_MATRIX_MARKET);
    if (asks(r, OPTION_Q) && crout_format_of_name(second) != CROUT_FORMAT_NPY)
        holds_batch = false;
    if (s->result.dimensions == 3 && s->count != 1 && !holds_batch)
        return stop(s, CROUT_BAD_ARGUMENT, "the result is a batch of %" PRId64 ", which can only be saved as .npy",
                    s->count);
    return (!r->output || looks_writable(s, r->output)) && (!second || looks_writable(s, second));
}

bool write_matrix(session *s, const char *path, crout_format format, const operand *matrix)
{
    crout_write_options how = {.format = format, .dimensions = matrix->dimensions};
    double start = seconds_now();
    watch_progress(s->context, path || !isatty(STDOUT_FILENO));
    defer_signals();
    crout_status status =
        path ? crout_write(s->context, path, matrix->view, &how)
             : crout_write_descriptor(s->context, STDOUT_FILENO, "standard output", matrix->view, &how);
    honour_signals();
    s->write_seconds += seconds_now() - start;
    return succeeded(s, status);
}

bool write_result(session *s)
{
    const request *r = &s->request;
    clear_progress();
    if (!r->output && asks(r, OPTION_JSON))
        return s->written = true;
    if (r->output || r->format || !isatty(STDOUT_FILENO))
        return s->written = write_matrix(s, r->output, result_format(r), &s->result);
    print_for_terminal(s->result.view, s->result.dimensions == 3);
    return s->written = flush_standard_output(s);
}

bool write_lines(session *s)
{
    const request *r = &s->request;
    clear_progress();
    if (fflush(s->lines.stream) != 0 || ferror(s->lines.stream))
        return stop(s, CROUT_NO_MEMORY, "not enough memory for the result");
    if (r->output)
        return s->written = succeeded(s, crout_write_bytes(s->host, r->output, s->lines.bytes, s->lines.size));
    if (!asks(r, OPTION_JSON))
        (void)fwrite(s->lines.bytes, 1, s->lines.size, stdout);
    return s->written = flush_standard_output(s);
}

bool flush_standard_output(session *s)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           stop(s, CROUT_CANNOT_WRITE, "can't write standard output: %s", strerror(errno));
}
