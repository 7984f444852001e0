#include "io/text/sample.h"

#include "io/text/fortran.h"

#include <string.h>

enum { ENOUGH_BYTES = 128 << 10, ENOUGH_ROWS = 4 };

number parse_cell(cell c, char separator, char mark)
{
    bool spaces_may_group = separator != ',' || c.quoted;
    number parsed = parse_number(c.start, c.end, mark, spaces_may_group ? ".,' \v" : ".,'");
    if (parsed.valid || parsed.too_large || mark != '.')
        return parsed;
    return *c.start == '(' && separator == ' ' ? parse_number_pair(c.start, c.end) : parse_without_exponent_letter(c);
}

static bool is_one_of(cell c, const char *const *words)
{
    while (*words && !is_word(c, *words))
        words++;
    return *words != NULL;
}

static bool marks_missing_value(cell c)
{
    static const char *const words[] = {"na", "n/a", "n.a.", "<na>", "null", "none", "missing",      "true", "false",
                                        "-",  "--",  "?",    ".",    "...",  "*",    "\xE2\x80\x94", NULL};
    return is_one_of(c, words) || (*c.start == '#' && c.end - c.start > 1);
}

bool names_a_total(cell c)
{
    static const char *const words[] = {"total",       "totals",   "sum",  "summe",   "all",
                                        "grand total", "subtotal", "mean", "average", NULL};
    return is_one_of(c, words);
}

const char *r_index_end(const char *at)
{
    if (*at != '[')
        return NULL;
    bool column = at[1] == ',';
    const char *digits = at + 1 + column, *end = after_digits(digits);
    return end > digits && spells(end, column ? "]" : ",]") ? end + 2 - column : NULL;
}

static bool is_date(cell c)
{
    return c.end - c.start >= 10 && strspn(c.start, "0123456789") == 4 && c.start[4] == '-' && c.start[7] == '-';
}

static bool is_name(cell c)
{
    if (marks_missing_value(c))
        return false;
    /* These UTF-8 bytes begin currency signs and full-width digits; the others begin letters. */
    unsigned char lead = (unsigned char)*c.start;
    if (is_letter(*c.start) || lead == '_' || (lead > 0xC2 && lead != 0xE2 && lead != 0xEF) || is_date(c) ||
        r_index_end(c.start) == c.end)
        return true;
    for (const char *at = c.start; at < c.end; at++) {
        if (is_digit(*at) || spells(at, "\xEF\xBC"))
            return false;
    }
    return true;
}

/* Returns a cell's kind. Sets a number's value, and its decimal mark if only one of the two marks makes it a number. */
static cell_kind examine(cell c, char separator, double *value, char *proven_mark)
{
    if (is_word(c, "i") || is_word(c, "j"))
        return CELL_NAME;
    number with_point = parse_cell(c, separator, '.'), with_comma = parse_cell(c, separator, ',');
    if (!with_point.valid && !with_comma.valid)
        return is_name(c) ? CELL_NAME : CELL_GARBLED;
    *value = with_point.valid ? with_point.value.re : with_comma.value.re;
    if (with_point.valid != with_comma.valid && !*proven_mark)
        *proven_mark = with_point.valid ? '.' : ',';
    return CELL_NUMBER;
}

cell_kind kind_of_cell(cell c, char separator)
{
    double value = 0;
    char mark = 0;
    return examine(c, separator, &value, &mark);
}

static void count_cell(line_shape *shape, cell c, char separator)
{
    double value = 0;
    cell_kind kind = examine(c, separator, &value, &shape->proven_mark);
    if (shape->width == 0) {
        shape->first = shape->cells;
        shape->lead = c;
        shape->lead_kind = kind;
        shape->lead_value = value;
    }
    shape->width = shape->cells + 1;
    shape->last = c;
    shape->numbers += kind == CELL_NUMBER;
    shape->names += kind == CELL_NAME;
    shape->garbled += kind == CELL_GARBLED;
    shape->entries += kind != CELL_NAME;
    if (kind == CELL_NUMBER) {
        shape->rises &= value > shape->last_value;
        shape->last_value = value;
    } else if (separator == ' ') {
        double unused = 0;
        for (cell rest = c; cut_touching_number(&rest, &unused);)
            shape->entries++;
    }

    bool integer = c.start + is_sign(*c.start) + strspn(c.start + is_sign(*c.start), "0123456789") == c.end;
    shape->counts_up &= integer && value == shape->lead_value + (double)(shape->cells - shape->first);
    shape->has_fraction |= kind == CELL_NUMBER && !integer;
    shape->has_bare_number |= kind == CELL_NUMBER && !c.quoted;
}

static line_shape shape_of_line(text *preview, char separator, bool more_follows)
{
    line_shape shape = {
        .line = preview->line, .start = preview->at, .last_value = -1, .rises = true, .counts_up = true};
    cell c;
    for (int64_t skipped = 0; next_cell(preview, separator, &c);) {
        if (more_follows && preview->at == preview->end)
            break;
        if (skipped++ < preview->job->options.skip_cols)
            continue;
        if (is_filled(c))
            count_cell(&shape, c, separator);
        shape.cells++;
    }
    shape.end = preview->at;
    shape.last_line = preview->line;
    shape.cut = more_follows && preview->at == preview->end;
    skip_line(preview);
    shape.before_gap = *after_blanks(preview->at) == '\n';
    return shape;
}

void sample_lines(const text *t, char separator, line_sample *made)
{
    text preview = preview_of(t);
    made->separator = separator;
    made->count = 0;
    for (int rows = 0; made->count < SAMPLED_LINES && next_line(&preview);) {
        line_shape shape = shape_of_line(&preview, separator, !t->ended);
        if (shape.cut && rows > 0 && is_row(&made->lines[made->count - 1]) && made->lines[made->count - 1].first == 0)
            break;
        if (shape.width > 0)
            made->lines[made->count++] = shape;
        else if (made->count > 0)
            made->lines[made->count - 1].before_gap = true;
        rows += is_row(&shape);
        if (rows >= ENOUGH_ROWS && preview.at - t->at > ENOUGH_BYTES)
            break;
    }
}
