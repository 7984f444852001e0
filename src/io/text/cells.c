#include "io/text/cells.h"

#include <string.h>

/* Whether this is #DIV/0!, #N/A, a translation of those, or the #### of a narrow column. Taken for a comment, such a
 * cell would hide its row. */
static bool is_spreadsheet_error(const char *at)
{
    size_t hashes = strspn(at, "#"), letters = strspn(at + hashes, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    char next = at[hashes + letters];
    if (letters == 0)
        return hashes > 2 && (next == ',' || next == ';' || next == '\t');
    return next == '!' || next == '?' || spells(at, "#n/") || (letters == 2 && spells(at, "#nv"));
}

static bool is_mathematica_comment(const char *at)
{
    return at[0] == '(' && at[1] == '*' && spells(strchrnul(at, '\n') - 2, "*)");
}

static bool starts_comment_line(const char *at)
{
    return *at == '#' ? !is_spreadsheet_error(at)
                      : *at == '%' || spells(at, "//") || is_mathematica_comment(at) || spells(at, "```");
}

bool starts_remark(const char *at)
{
    if (*at == '#')
        return !is_digit(at[1]) && !is_spreadsheet_error(at);
    return *at == '%' && is_letter(*after_blanks(at + 1)); /* the % of "5 %" is a unit */
}

bool next_line(text *t)
{
    for (look_ahead(t); *t->at; skip_line(t)) {
        const char *first = after_blanks(t->at);
        if (starts_comment_line(first)) {
            t->comments++;
            t->variables += spells(first, "# name:");
        } else if (*first != '\n' && (*first || !t->ended)) {
            return true;
        }
    }
    return false;
}

static const char *closing_quote(const char *open)
{
    for (const char *at = open + 1; *at && at - open < MAX_NUMBER_BYTES; at++) {
        if (*at == '\n' && *open != '"')
            break;
        if (*at == *open && *++at != *open)
            return at - 1;
    }
    return NULL;
}

static bool groups_thousands(const char *start, const char *at)
{
    const char *digits = start + is_sign(*start);
    size_t leading = strspn(digits, "0123456789");
    return *at == NO_BREAK_SPACE && leading >= 1 && leading <= 3 && *digits != '0' &&
           digits[leading] == NO_BREAK_SPACE && strspn(at + 1, "0123456789") == 3;
}

/* Where a cell goes on after the blank at `at`, as "1 + 2i" and "( 1, 2)" do, or NULL if the blank ends the cell. */
static const char *continuation(const char *start, const char *at)
{
    const char *next = after_blanks(at);
    if (is_sign(*next) && next[1] == ' ' && !is_line_end(*after_blanks(next + 1)))
        return after_blanks(next + 1);
    if (*start == '(' && (at[-1] == '(' || at[-1] == ','))
        return next;
    return groups_thousands(start, at) ? next : NULL;
}

static const char *bare_cell_end(const char *start, char separator)
{
    const char *at = start;
    while (!is_line_end(*at)) {
        if (separator == ' ' && is_blank(*at)) {
            const char *next = continuation(start, at);
            if (!next)
                break;
            at = next;
        } else if (*at == separator ||
                   (at > start && (is_blank(at[-1]) || (*at == '#' && is_digit(at[-1]))) && starts_remark(at))) {
            break;
        } else {
            at++;
        }
    }
    return at;
}

static bool take_quoted(text *t, char separator, cell *found)
{
    const char *close = *t->at == '"' || *t->at == '\'' ? closing_quote(t->at) : NULL;
    if (!close)
        return false;
    const char *next = close + 1;
    while (is_blank(*next) && *next != separator && separator != ' ')
        next++;
    if (!is_line_end(*next) && *next != separator && !is_blank(*next) && !starts_remark(next))
        return false;
    *found = (cell){after_blanks(t->at + 1), close, true};
    for (; t->at < next; t->at++)
        t->line += *t->at == '\n';
    return true;
}

bool next_cell(text *t, char separator, cell *found)
{
    skip_blanks(t, separator);
    *found = (cell){t->at, t->at, false};
    bool promised = t->after_separator;
    t->after_separator = false;
    if (is_line_end(*t->at) || starts_remark(t->at))
        return promised;

    if (!take_quoted(t, separator, found))
        t->at = found->end = bare_cell_end(t->at, separator);
    while (is_filled(*found) && is_blank(found->end[-1]))
        found->end--;
    if (*t->at == separator && separator != ' ') {
        t->at++;
        t->after_separator = true;
    } else if (t->at == t->end && !t->ended) {
        found->end = t->end; /* a cell that the window cuts must stay too long to pass for a number */
    }
    return true;
}

bool refuse_number(const text *t, cell c, number parsed, const char *advice)
{
    excerpt shown = excerpt_of(c.start, c.end);
    if (parsed.too_large)
        return bad_file(t->job, t->line, "\"%s\" is too large for f64", shown.text);
    if (c.end - c.start > MAX_NUMBER_BYTES)
        return bad_file(t->job, t->line, "\"%s\" is longer than the limit of %d characters", shown.text,
                        MAX_NUMBER_BYTES);
    if (spells(c.start, "...") || spells(c.start, "\xE2\x80\xA6"))
        return bad_file(t->job, t->line, "\"%s\" stands for entries that were left out; save the whole matrix",
                        shown.text);
    return bad_file(t->job, t->line, "\"%s\" is not a number%s", shown.text, advice);
}
