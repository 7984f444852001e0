/* Reads matrices as programs spell them: MATLAB's [1 2; 3 4], with or without the brackets, and the nested lists of
 * NumPy, JSON and C. */
#include "io/entries.h"
#include "io/formats.h"
#include "io/text/cells.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_DEPTH = 3 };

typedef struct nest {
    text *t;
    int depth;       /* brackets now open */
    int entry_depth; /* brackets around each entry; -1 before the first */
    char closers[MAX_DEPTH + 1];
    bool after_item;               /* an entry or a list has come since the last comma or opening */
    int64_t in_row, rows_in_group; /* entries in the current row, and rows in the current matrix */
    int64_t cols, rows, count;     /* the shape of the finished rows and matrices; -1 before the first */
    bool finished;                 /* the outermost list of lists is closed */
} nest;

static bool refuse(const nest *n, const char *cause)
{
    return bad_file(n->t->job, n->t->line, "%s", cause);
}

static bool agree(const nest *n, int64_t *expected, int64_t found, const char *whole, const char *part)
{
    if (*expected >= 0 && found != *expected)
        return bad_file(n->t->job, n->t->line, "a %s has %" PRId64 " %s%s, but those before it have %" PRId64, whole,
                        found, part, plural_s(found), *expected);
    *expected = found;
    return true;
}

static void end_row(nest *n)
{
    agree(n, &n->cols, n->in_row, "row", "number");
    n->in_row = 0;
    n->rows_in_group++;
}

static void end_matrix(nest *n)
{
    agree(n, &n->rows, n->rows_in_group, "matrix", "row");
    n->rows_in_group = 0;
    n->count++;
}

static bool at_entry_depth(nest *n)
{
    if (n->entry_depth < 0)
        n->entry_depth = n->depth;
    return n->depth == n->entry_depth || refuse(n, "numbers and lists stand side by side");
}

static void open_list(nest *n, char opener)
{
    if (n->depth == MAX_DEPTH)
        refuse(n, "lists nest deeper than the three levels of a batch");
    else if (n->depth == n->entry_depth)
        refuse(n, "numbers and lists stand side by side");
    else
        n->closers[++n->depth] = opener == '[' ? ']' : '}';
    n->after_item = false;
}

static void close_list(nest *n, char closer)
{
    if (n->closers[n->depth] != closer) {
        refuse(n, "a closing bracket has no opening one");
        return;
    }
    if (n->entry_depth < 0)
        n->entry_depth = n->depth;
    if (n->depth == n->entry_depth && (n->in_row > 0 || n->depth > 1))
        end_row(n);
    else if (n->depth == 2 && n->entry_depth == 3)
        end_matrix(n);
    n->depth--;
    n->after_item = true;
    /* Flat lists may follow one another, a row each. */
    n->finished = n->depth == 0 && (n->entry_depth > 1 || !strchr("[{", n->t->at[strspn(n->t->at, " \t\n,")]));
}

static void break_row(nest *n, char breaker)
{
    if (n->in_row == 0 || (n->depth > 1 && breaker == '\n'))
        return;
    if (n->depth > 1)
        refuse(n, "a semicolon stands inside nested lists");
    else if (breaker == '\n' && !n->after_item && n->in_row > 1)
        refuse(n, "the line ends in a comma, so it may or may not end a row; end each row with a semicolon");
    end_row(n);
    n->after_item = false;
}

static const char *word_end(const char *at)
{
    while (!is_line_end(*at) && !is_blank(*at) && !strchr(",;[]{}", *at))
        at++;
    return at;
}

/* An entry has blanks inside in "1 + 2i", and in NumPy's padded "1. +2.j". */
static const char *entry_end(const nest *n, const char *start)
{
    const char *end = word_end(start), *next = after_blanks(end);
    if (!is_sign(*next))
        return end;
    if (next[1] == ' ')
        return word_end(after_blanks(next + 1));
    const char *next_end = word_end(next);
    bool real_first = memchr(start, '.', (size_t)(end - start)) && end[-1] != 'j';
    bool padded = n->depth > 0 && real_first && next_end[-1] == 'j' && memchr(next, '.', (size_t)(next_end - next));
    return padded && parse_number(start, next_end, '.', "").valid ? next_end : end;
}

static void take_entry(nest *n)
{
    text *t = n->t;
    cell c = {t->at, entry_end(n, t->at), false};
    t->at = c.end;
    if (c.end - c.start > 2 && *c.start == '"' && c.end[-1] == '"')
        c = (cell){c.start + 1, c.end - 1, true};
    number parsed = parse_number(c.start, c.end, '.', "");
    if (!parsed.valid)
        refuse_number(t, c, parsed, "");
    else if (at_entry_depth(n) && t->job->matrix.type == CROUT_I64)
        append_integer(t->job, (spelled){c.start, c.end, '.', 0, t->line, n->rows_in_group, n->in_row}, parsed);
    else if (reading_ok(t->job))
        append_entry(t->job, t->line, parsed.value, parsed.imaginary);
    n->in_row++;
    n->after_item = true;
}

static void take_punctuation(nest *n, char c)
{
    if (c == '[' || c == '{')
        open_list(n, c);
    else if (c == ']' || c == '}')
        close_list(n, c);
    else if (c == ';')
        break_row(n, c);
    else if (n->after_item)
        n->after_item = false;
    else
        refuse(n, "an entry is missing before a comma; write 0 if it is zero");
}

static void take_token(nest *n)
{
    text *t = n->t;
    char c = *t->at;
    if (c == '\n' || starts_remark(t->at) || spells(t->at, "```")) {
        break_row(n, '\n');
        skip_line(t);
    } else if (n->depth <= 1 && spells(t->at, "...") && *after_blanks(t->at + 3) == '\n') {
        skip_line(t);
    } else if (strchr("[{]};,", c)) {
        t->at++;
        take_punctuation(n, c);
    } else {
        take_entry(n);
    }
}

/* The end of a statement may follow the matrix, but nothing that would change the matrix, like MATLAB's ' or NumPy's
 * .T. */
static void check_ending(text *t)
{
    const char *argument = t->at + strspn(t->at, ", \t\n");
    if (spells(argument, "dtype="))
        t->at = argument + strcspn(argument, ")\n");
    t->at += strspn(t->at, "); \t");
    if (next_line(t))
        bad_file(t->job, t->line, "\"%s\" follows the matrix", excerpt_of(t->at, strchrnul(t->at, '\n')).text);
}

void read_brackets(text *t)
{
    reading *job = t->job;
    nest n = {.t = t, .entry_depth = -1, .cols = -1, .rows = -1};
    settle_type(job, CROUT_F64);
    for (skip_blanks(t, ' '); *t->at && !n.finished && reading_ok(job); skip_blanks(t, ' '))
        take_token(&n);
    if (n.depth > 0)
        refuse(&n, "a bracket is never closed");
    if (n.entry_depth < 0)
        bad_file(job, 0, "it holds no numbers");
    if (n.in_row > 0)
        end_row(&n);
    if (n.entry_depth < MAX_DEPTH)
        end_matrix(&n);
    check_ending(t);
    job->info.format = CROUT_FORMAT_TEXT;
    job->info.dimensions = n.entry_depth == MAX_DEPTH ? 3 : 2;
    if (reading_ok(job))
        shape_appended(job, n.rows, larger(n.cols, 0), n.count);
}
