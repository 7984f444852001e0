/* Prints a matrix for people to look at: aligned, rounded, and with its middle left out if it is large. */
#include "session.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MAX_ROWS = 20, MAX_COLS = 40, MAX_MEMBERS = 4, DIGITS = 7, GAP = 2, DEFAULT_WIDTH = 80 };

typedef struct shown_entry {
    char text[48];
    int before_point, length;
} shown_entry;

/* The rows, columns or members to show: the first and last few of `total`, with one place between them for the dots. */
typedef struct selection {
    int64_t total;
    int places;
} selection;

typedef struct column {
    int before_point, after_point;
} column;

static selection select_at_most(int64_t total, int most)
{
    return (selection){total, total <= most ? (int)total : most};
}

/* The index that is shown at a place, or -1 for the dots. */
static int64_t index_at(selection chosen, int place)
{
    if (chosen.places == chosen.total || place < chosen.places / 2)
        return place;
    return place == chosen.places / 2 ? -1 : chosen.total - (chosen.places - place);
}

static shown_entry show(crout_view a, int64_t row, int64_t col, int64_t member)
{
    shown_entry made = {"...", 3, 3};
    if (row < 0 || col < 0)
        return made;
    crout_scalar value = entry_of(a, row, col, member);
    /* An integer is shown whole, where the type holds all of its digits. */
    bool whole = value.re == trunc(value.re) && fabs(value.re) < (is_single(a.type) ? 0x1p24 : 1e15);
    made.length =
        snprintf(made.text, sizeof made.text, "%.*g", whole ? 15 : DIGITS, isnan(value.re) ? NAN : value.re + 0.0);
    made.before_point = (int)strcspn(made.text, ".e");
    if (is_complex(a.type))
        made.length +=
            snprintf(made.text + made.length, sizeof made.text - (size_t)made.length, "%+.*gj", DIGITS, value.im + 0.0);
    return made;
}

/* Sets the width of each column, and returns the width of a line. */
static int measure(crout_view a, int64_t member, selection rows, selection cols, column *columns)
{
    int width = 0;
    for (int j = 0; j < cols.places; j++) {
        column *c = &columns[j];
        *c = (column){0, 0};
        for (int i = 0; i < rows.places; i++) {
            shown_entry e = show(a, index_at(rows, i), index_at(cols, j), member);
            c->before_point = (int)fmax(c->before_point, e.before_point);
            c->after_point = (int)fmax(c->after_point, e.length - e.before_point);
        }
        width += GAP + c->before_point + c->after_point;
    }
    return width;
}

/* Prints one matrix, and returns whether all of it was shown. */
static bool print_member(crout_view a, int64_t member, int terminal_width)
{
    selection rows = select_at_most(a.rows, MAX_ROWS), cols = select_at_most(a.cols, MAX_COLS);
    column columns[MAX_COLS];
    while (measure(a, member, rows, cols, columns) > terminal_width && cols.places > 3)
        cols.places--;
    for (int i = 0; i < rows.places; i++) {
        for (int j = 0, padding = 0; j < cols.places; j++) {
            shown_entry e = show(a, index_at(rows, i), index_at(cols, j), member);
            printf("%*s%s", padding + GAP + columns[j].before_point - e.before_point, "", e.text);
            padding = columns[j].after_point - (e.length - e.before_point);
        }
        putchar('\n');
    }
    return rows.places == rows.total && cols.places == cols.total;
}

void print_for_terminal(crout_view a, bool batch)
{
    struct winsize window;
    int width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : DEFAULT_WIDTH;
    bool empty = a.rows == 0 || a.cols == 0 || a.count == 0;
    selection members = select_at_most(empty ? 0 : a.count, MAX_MEMBERS + 1);
    bool whole = members.places == a.count;
    for (int m = 0; m < members.places; m++) {
        if (m > 0)
            putchar('\n');
        if (index_at(members, m) < 0)
            puts("  ...");
        else
            whole &= print_member(a, index_at(members, m), width);
    }
    if (whole && !empty)
        return;
    if (batch)
        printf("%" PRId64 " x ", a.count);
    printf("%" PRId64 " x %" PRId64 " %s, %s\n", a.rows, a.cols, crout_type_name(a.type),
           empty ? "empty" : "abridged; -o FILE or a pipe gets all of it");
}
