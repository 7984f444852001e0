#include "io/text/layout.h"

#include <string.h>

static bool is_separated(const line_shape *shape, char separator)
{
    /* Around "1,2" or "1 2", a tab is only a blank. */
    cell lead = shape->lead;
    if (separator == '\t' && shape->width - shape->first == 1 && lead.start + strcspn(lead.start, ", ") < lead.end)
        return false;
    return shape->cells > 1;
}

static int64_t rows_explained(const line_sample *seen)
{
    int64_t rows = 0;
    for (const line_shape *shape = seen->lines; shape < seen->lines + seen->count; shape++) {
        /* Between spaces, any "Run 7" would pass for a label and a number. */
        bool lead_fits = shape->lead_kind == CELL_NUMBER ||
                         (shape->lead_kind == CELL_NAME && (seen->separator != ' ' || r_index_end(shape->lead.start)));
        rows += is_separated(shape, seen->separator) && is_row(shape) && lead_fits;
    }
    return rows;
}

/* The last line decides the separator in files with no good row, and in those of one column. */
static bool separates_last_line(const line_sample *seen)
{
    const line_shape *last = seen->count ? &seen->lines[seen->count - 1] : NULL;
    return last && memchr(last->start, seen->separator, (size_t)(last->end - last->start)) &&
           (seen->separator != '\t' || last->width - last->first > 1) &&
           (seen->separator != ',' || *after_blanks(last->start) != '(');
}

static bool may_separate(const text *t, char separator)
{
    if (separator == ',' && t->job->options.decimal_mark == ',')
        return strstr(t->at, "\",") || strstr(t->at, ",\"");
    return separator == ' ' || strchr(t->at, separator);
}

void sample_with_best_separator(const text *t, char demanded, line_sample *made)
{
    char best = demanded;
    int64_t best_score = -1;
    /* On a tie the earlier separator wins, since the later ones also occur inside cells. */
    for (const char *separator = ";\t|, "; *separator && !demanded; separator++) {
        if (!may_separate(t, *separator))
            continue;
        sample_lines(t, *separator, made);
        int64_t score = 2 * rows_explained(made) + separates_last_line(made);
        if (score > best_score || (best_score == 0 && *separator == ' ')) {
            best = *separator;
            best_score = score;
        }
    }
    if (demanded || best != made->separator)
        sample_lines(t, best, made);
}

bool semicolons_end_rows(const text *t)
{
    text preview = preview_of(t);
    bool inside_line = false, cut_a_row = false;
    int lines = 0;
    for (; lines < SAMPLED_LINES && next_line(&preview); lines++, skip_line(&preview)) {
        cell c;
        for (int filled = 0; next_cell(&preview, ';', &c) && is_filled(c); filled++) {
            if (kind_of_cell(c, ';') != CELL_GARBLED || c.start + strcspn(c.start, " \t,") >= c.end)
                return false;
            inside_line |= filled > 0;
            cut_a_row |= preview.after_separator;
        }
    }
    return cut_a_row && (lines == 1 || !inside_line);
}

typedef struct comma_doubt {
    bool decimal, thousands; /* every row could be one number, with its comma as such a mark */
    const line_shape *zero_after_comma;
} comma_doubt;

static comma_doubt doubt_commas(const line_sample *seen, int first_row)
{
    comma_doubt doubt = {true, true, NULL};
    for (int i = first_row; i < seen->count; i++) {
        const line_shape *row = &seen->lines[i];
        const char *space = memrchr(row->lead.start, ' ', (size_t)(row->lead.end - row->lead.start));
        const char *start = space && row->lead_kind == CELL_NAME ? space + 1 : after_blanks(row->start);
        const char *comma = memchr(start, ',', (size_t)(row->end - start));
        if (start[0] == '0' && is_digit(start[1]))
            return (comma_doubt){0};
        number decimal = parse_number(start, row->end, ',', "."), grouped = parse_number(start, row->end, '.', ",");
        doubt.decimal &= decimal.valid && !decimal.imaginary && *start != ',';
        doubt.thousands &= grouped.valid;
        if (comma && comma[1] == '0' && is_digit(comma[2]) && !doubt.zero_after_comma)
            doubt.zero_after_comma = row;
    }
    return doubt;
}

/* "1,2" over "3,4" is everyone's first matrix, and seldom a vector. */
static bool is_first_matrix(const line_sample *seen)
{
    for (const line_shape *row = seen->lines; row < seen->lines + seen->count; row++) {
        if (row->lead.end - row->lead.start > 1 + is_sign(*row->lead.start) || row->last.end - row->last.start > 1)
            return false;
    }
    return seen->count == 2 && is_row(seen->lines);
}

bool weigh_commas(reading *job, const line_sample *seen, int first_row)
{
    const line_shape *first = &seen->lines[first_row];
    comma_doubt doubt = doubt_commas(seen, first_row);
    bool header_agrees = first_row > 0 && first[-1].width > 1;
    if (header_agrees || (!doubt.decimal && !doubt.thousands))
        return true;
    const char *cure = doubt.thousands ? "--separator tab --decimal point for thousands, --decimal comma for decimals"
                                       : "--decimal comma";
    const line_shape *doubtful = doubt.zero_after_comma;
    for (int i = first_row; i < seen->count && !doubtful; i++) {
        if (seen->lines[i].width != first->width && doubt.thousands && !doubt.decimal)
            doubtful = first->width > 1 ? first : &seen->lines[i];
    }
    if (doubtful)
        return bad_file(job, doubtful->line,
                        "\"%s\" can be read two ways: as one number (pass %s) or as several (pass --separator comma)",
                        excerpt_of(doubtful->start, doubtful->end).text, cure);
    if (!is_first_matrix(seen) && first->width > 1)
        reading_note(job, "read \"%s\" as several entries; if each line is one number, pass %s",
                     excerpt_of(first->start, first->end).text, cure);
    return true;
}
