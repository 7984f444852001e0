/* Refuses shapes that don't fit. The library would too, but it knows neither the files nor their likely faults. */
#include "session.h"

#include <inttypes.h>
#include <math.h>

typedef struct phrase {
    char text[400];
} phrase;

static phrase described(const session *s, int index)
{
    const operand *each = &s->operands[index];
    phrase made;
    (void)snprintf(made.text, sizeof made.text, "%c%s%.300s%s is %" PRId64 " x %" PRId64, 'A' + index,
                   each->name ? " (" : "", each->name ? each->name : "", each->name ? ")" : "", each->view.rows,
                   each->view.cols);
    return made;
}

/* Whether the first row holds whole numbers that rise in equal steps, as indices and years do. */
static bool first_row_counts(crout_view a)
{
    double first = entry_of(a, 0, 0, 0).re, step = a.cols > 1 ? entry_of(a, 0, 1, 0).re - first : 1;
    bool counts = !is_complex(a.type) && first >= 0 && first == trunc(first) && step > 0 && step == trunc(step);
    for (int64_t col = 2; col < a.cols && counts; col++)
        counts = entry_of(a, 0, col, 0).re == first + (double)col * step;
    return counts;
}

/* Suggests an option for a table with one row or column too many, since a header of numbers reads as data. */
static phrase hint(const session *s, int index, int64_t extra_rows, int64_t extra_cols)
{
    const request *r = &s->request;
    phrase made = {""};
    bool rows = extra_rows == 1;
    crout_view a = s->operands[index].view;
    if (!s->operands[index].is_table || (!rows && extra_cols != 1) || a.rows * a.cols * a.count == 0 ||
        !first_row_counts(rows ? a : crout_transposed(a)))
        return made;
    int64_t counts[MAX_OPERANDS];
    for (int i = 0; i < MAX_OPERANDS; i++)
        counts[i] = (rows ? r->reading[i].skip_rows : r->reading[i].skip_cols) + (i == index);
    char second[24] = "";
    if (r->operand_count > 1 && s->operands[1].is_table + index > 0)
        (void)snprintf(second, sizeof second, ",%" PRId64, counts[1]);
    (void)snprintf(made.text, sizeof made.text, "; if the first %s of %c holds labels, pass %s %" PRId64 "%s",
                   rows ? "row" : "column", 'A' + index, rows ? "--skip-rows" : "--skip-cols", counts[0], second);
    return made;
}

bool require_square(session *s)
{
    crout_view a = s->operands[0].view;
    const char *instead = s->request.command->if_not_square;
    return a.rows == a.cols || stop(s, CROUT_BAD_ARGUMENT, "%s, but must be square%s%s", described(s, 0).text,
                                    instead ? instead : "", hint(s, 0, a.rows - a.cols, a.cols - a.rows).text);
}

bool require_same_shape(session *s)
{
    crout_view a = s->operands[0].view, b = s->operands[1].view;
    if (a.rows == b.rows && a.cols == b.cols)
        return true;
    return stop(s, CROUT_BAD_ARGUMENT, "%s and %s, but they must have one shape%s%s", described(s, 0).text,
                described(s, 1).text, hint(s, 0, a.rows - b.rows, a.cols - b.cols).text,
                hint(s, 1, b.rows - a.rows, b.cols - a.cols).text);
}

bool require_rows_of_b(session *s, int64_t rows)
{
    crout_view b = s->operands[1].view;
    if (b.rows == rows)
        return true;
    bool lies_flat = b.rows == 1 && b.cols == rows;
    return stop(s, CROUT_BAD_ARGUMENT, "%s, but must have %" PRId64 " row%s, since %s%s%s%s", described(s, 1).text,
                rows, rows == 1 ? "" : "s", described(s, 0).text,
                lies_flat ? "; write a vector as a column, like '1; 2; 3'" : "",
                hint(s, 0, 0, lies_flat ? 0 : rows - b.rows).text, hint(s, 1, b.rows - rows, 0).text);
}
