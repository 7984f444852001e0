/* Reads the operands from files, standard input or literals. */
#include "session.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_input(const char *word)
{
    return word && strcmp(word, "-") == 0;
}

static bool names_a_file(const char *word)
{
    struct stat file;
    /* The library takes "FILE.npz:ARRAY" apart. */
    if (strcasestr(word, ".npz:") || lstat(word, &file) == 0)
        return true;
    /* A long literal is too long for a name, and one with a fraction looks like a path. */
    return errno != ENOENT && errno != ENAMETOOLONG && errno != ENOTDIR;
}

static bool read_literal(session *s, const char *word, const crout_read_options *how, operand *made,
                         crout_file_info *info)
{
    crout_status status = crout_parse(s->context, word, how, &made->view, info);
    if (status != CROUT_BAD_FILE)
        return succeeded(s, status);
    if (!*word)
        return stop(s, status, "an operand is empty");
    if (!strchr("0123456789+-[({ ", *word) && !strpbrk(word, ";,"))
        return stop(s, status, "%s: no such file", word);
    return stop(s, status, "%s (no file has that name, so it was read as a literal)", crout_last_error());
}

static bool read_file(session *s, const char *word, const crout_read_options *how, operand *made, crout_file_info *info)
{
    bool piped = is_standard_input(word);
    made->name = piped ? "standard input" : word;
    watch_progress(s->context, !piped || !isatty(STDIN_FILENO));
    crout_status status = piped ? crout_read_descriptor(s->context, STDIN_FILENO, made->name, how, &made->view, info)
                                : crout_read(s->context, word, how, &made->view, info);
    watch_progress(s->context, true);
    made->is_table = info->format != CROUT_FORMAT_NPY && info->format != CROUT_FORMAT_MATRIX_MARKET;
    for (const char *line = info->notes; *line; line += strspn(line, "\n")) {
        int length = (int)strcspn(line, "\n");
        note(s, "%s: %.*s", made->name, length, line);
        line += length;
    }
    return succeeded(s, status);
}

static bool read_operand(session *s, const char *word, const crout_read_options *how, operand *made)
{
    double start = seconds_now();
    crout_file_info info = {0};
    bool read = (is_standard_input(word) || names_a_file(word) ? read_file : read_literal)(s, word, how, made, &info);
    made->dimensions = info.dimensions;
    s->read_seconds += seconds_now() - start;
    return read;
}

static bool widen(session *s, operand *narrow, crout_type type)
{
    crout_view old = narrow->view, wide;
    if (old.type == (int32_t)type)
        return true;
    if (!succeeded(s, crout_allocate(CROUT_CPU, type, old.rows, old.cols, old.count, &wide)))
        return false;
    narrow->view = wide;
    bool copied = succeeded(s, crout_copy(s->host, old, wide));
    crout_free(old);
    return copied;
}

static bool reconcile(session *s, operand *a, operand *b)
{
    if (a->view.count != b->view.count && a->view.count != 1 && b->view.count != 1)
        return stop(s, CROUT_BAD_ARGUMENT,
                    "A is a batch of %" PRId64 " and B one of %" PRId64 "; the counts must be equal, or one must be 1",
                    a->view.count, b->view.count);
    s->count = a->view.count == 1 ? b->view.count : a->view.count;
    bool single = is_single(a->view.type) && is_single(b->view.type);
    bool complex = is_complex(a->view.type) || is_complex(b->view.type);
    crout_type type = complex ? (single ? CROUT_C64 : CROUT_C128) : (single ? CROUT_F32 : CROUT_F64);
    return widen(s, a, type) && widen(s, b, type);
}

bool read_operands(session *s)
{
    const request *r = &s->request;
    bool reads_pivots = r->command->pivots == PIVOTS_READ;
    if (is_standard_input(r->operands[0]) + is_standard_input(r->operands[1]) +
            (reads_pivots && is_standard_input(r->given[OPTION_PIVOTS])) >
        1)
        return stop(s, CROUT_BAD_ARGUMENT, "standard input (-) can be read only once");
    for (int i = 0; i < r->operand_count; i++) {
        if (!read_operand(s, r->operands[i], &r->reading[i], &s->operands[i]))
            return false;
    }
    s->count = s->operands[0].view.count;
    return r->operand_count == 1 || reconcile(s, &s->operands[0], &s->operands[1]);
}

bool read_pivots(session *s)
{
    const crout_read_options how = {.type = CROUT_I32};
    if (!read_operand(s, s->request.given[OPTION_PIVOTS], &how, &s->pivots))
        return false;
    /* For a batch, lu writes a row for each member. */
    crout_view *pivots = &s->pivots.view, lu = s->operands[0].view;
    if (lu.count != 1 && pivots->count == 1 && pivots->rows == lu.count && pivots->cols == lu.rows) {
        pivots->batch_stride = pivots->row_stride;
        pivots->count = pivots->rows;
        pivots->rows = 1;
    }
    return true;
}
