/* Finds the bracket that opens a matrix, on the first line or after other statements of a script. */
#include "io/formats.h"
#include "io/text/sample.h"

#include <inttypes.h>

static bool is_identifier_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

/* A bracket may also hold a unit, a section's name, a string, or one of the indices that R prints. */
static bool opens_numbers(const char *at)
{
    if (*at != '[' && *at != '{')
        return false;
    const char *inside = after_blanks(at + 1), *index_end = r_index_end(at);
    if (index_end) {
        char next = *after_blanks(index_end);
        return *inside != ',' && !is_identifier_character(next) && !is_sign(next);
    }
    return *inside != '\'' &&
           (!is_letter(*inside) || parse_number(inside, inside + strcspn(inside, " \t\v\n,;[]{}"), '.', "").valid);
}

/* Moves back over the characters of `set`, but not past `start`. */
static const char *before_all(const char *set, const char *start, const char *at)
{
    while (at > start && strchr(set, at[-1]))
        at--;
    return at;
}

bool find_opening_bracket(text *t)
{
    text preview = preview_of(t);
    if (!next_line(&preview))
        return false;
    /* "A = np.array(" may come before the bracket. */
    const char *start = after_blanks(preview.at), *at = start;
    while (is_identifier_character(*at) || is_blank(*at) || (*at && strchr(".=(", *at)))
        at++;
    const char *last = before_all(" \t\v", start, at);
    if (!opens_numbers(at) || (last > start && last[-1] != '=' && last[-1] != '('))
        return false;
    t->at = at;
    t->line = preview.line;
    return true;
}

/* Whether "A =" or "A = np.array(" comes right before the bracket, and so nothing that would change the matrix. */
static bool is_assigned(const char *start, const char *bracket)
{
    const char *at = before_all(" \t\n", start, bracket);
    if (at - start > 6 && spells(at - 6, "array("))
        at = before_all(" \t", start, before_all("abcdefghijklmnopqrstuvwxyz.", start, at - 1));
    if (at == start || at[-1] != '=')
        return false;
    at = before_all(" \t", start, at - 1);
    return at > start && is_identifier_character(at[-1]);
}

/* A table may have "size = [2 2]" among its headings, but its last line is a row and not a statement. */
static bool ends_in_statement(text preview)
{
    const char *last = preview.at;
    for (; next_line(&preview); skip_line(&preview))
        last = after_blanks(preview.at);
    const char *end = before_all(" \t;", last, last + strcspn(last, "%#\n"));
    return end > last && (strchr(*last == '(' ? "]}" : "]})", end[-1]) || memmem(last, (size_t)(end - last), " = ", 3));
}

bool find_matrix_in_script(text *t)
{
    text preview = preview_of(t);
    for (int lines = 0; lines < SAMPLED_LINES && next_line(&preview); lines++, skip_line(&preview)) {
        const char *start = after_blanks(preview.at), *bracket = start + strcspn(start, "[{%#\n");
        if (is_digit(start[is_sign(*start)]))
            return false;
        if (!opens_numbers(bracket))
            continue;
        if (!is_assigned(t->at, bracket) || !(strpbrk(bracket, "]}") ? ends_in_statement(preview) : !t->ended))
            return false;
        reading_note(t->job, "skipped the statements before the matrix on line %" PRId64, preview.line);
        t->at = bracket;
        t->line = preview.line;
        return true;
    }
    return false;
}
