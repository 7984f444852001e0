/* Tells the titles and headers above a table from its rows, a row with a typo included. */
#include "io/text/layout.h"

/* Picks a row with the most common width and kind of first cell or, failing that, the last line. */
static const line_shape *typical_row(const line_shape *top, const line_shape *end)
{
    const line_shape *best = end - 1;
    int most = 1;
    for (const line_shape *row = top; row < end; row++) {
        int alike = 0;
        for (const line_shape *other = top; other < end; other++)
            alike += is_row(row) && is_row(other) && other->width == row->width && other->lead_kind == row->lead_kind;
        if (alike >= most) {
            best = row;
            most = alike;
        }
    }
    return best;
}

static bool has_word(const line_shape *shape)
{
    for (const char *at = shape->start; at + 3 < shape->end; at++) {
        if (is_letter(at[0]) && is_letter(at[1]) && is_letter(at[2]) && is_letter(at[3]))
            return true;
    }
    return false;
}

static bool is_only_words(const line_shape *shape, const line_shape *typical)
{
    if (shape->numbers > 0)
        return false;
    if (shape->garbled == 0)
        return true;
    bool like_a_labelled_row = typical->lead_kind == CELL_NAME && shape->names == 1 && same_width(shape, typical);
    bool like_a_title = shape->width < typical->width && has_word(shape);
    return (shape->names > 0 && !like_a_labelled_row) || like_a_title;
}

/* A caption mixes words and numbers, as "Run 7" and "Rows,3" do. So does a row with a typo, so a caption must not
 * look like the rows. */
static bool is_caption(const line_shape *shape, const line_shape *typical)
{
    if (shape->names == 0 || same_width(shape, typical) || shape->names < shape->numbers - 1)
        return false;
    if (shape->lead_kind == CELL_NUMBER)
        return shape->before_gap && has_word(shape);
    return shape->before_gap || (typical->lead_kind == CELL_NUMBER && shape->numbers != typical->numbers);
}

const line_shape *after_headings(const line_shape *top, const line_shape *end)
{
    const line_shape *typical = typical_row(top, end), *rows = top;
    for (const line_shape *shape = top; shape < end; shape++) {
        bool like_the_rows = is_row(shape) && same_width(shape, typical) && shape->lead_kind == typical->lead_kind;
        if (r_index_end(shape->lead.start) == shape->lead.end && shape->lead.start[1] != ',')
            break; /* R prints "[1,]" only before a row */
        if (is_only_words(shape, typical) || is_caption(shape, typical))
            rows = shape + 1;
        else if (shape->lead_kind != CELL_NAME || like_the_rows)
            break;
    }
    return rows;
}

bool may_be_heading(const line_shape *shape, const line_shape *end)
{
    const line_shape *below = shape + 1;
    /* A line that ends in * is a scale, without which the entries would be wrong. */
    if (below == end || shape->last.end[-1] == '*')
        return false;
    /* Years or indices stand beside an empty or named corner. */
    bool has_corner = shape->first > below->first || shape->lead_kind == CELL_NAME;
    bool numbers_columns = has_corner && shape->rises && shape->numbers > 1 && shape->garbled == 0;
    bool counts_the_rows = parse_size_line(shape).rows == end - below;
    bool mostly_words = shape->names > shape->entries;
    bool like_a_title = shape->numbers == 0 && shape->width < below->width;
    return !shape->has_fraction && (numbers_columns || counts_the_rows || mostly_words || like_a_title);
}
