/* Works out from its first lines how a table is laid out. Every guess that drops or reinterprets something is noted. */
#ifndef CROUT_IO_TEXT_LAYOUT_H
#define CROUT_IO_TEXT_LAYOUT_H

#include "io/text/survey.h"

typedef enum label_kind { LABELS_NONE, LABELS_NAMES, LABELS_ANY } label_kind;

typedef struct table_layout {
    char separator;
    char mark;             /* the decimal mark, or 0 if the first lines don't give it away */
    int64_t heading_lines; /* up to the last heading's end */
    bool one_column;
    int64_t margin;    /* empty columns on the left */
    label_kind labels; /* in the column after those */
} table_layout;

/* Leaves in `made` the survey with the separator that explains the most lines. */
void survey_with_best_separator(const text *t, char demanded, survey *made);
/* Whether this is "1 2; 3 4": MATLAB's rows without their brackets. */
bool semicolons_end_rows(const text *t);
/* For comma-separated rows that could each be one number, like "1,234". */
bool weigh_commas(reading *job, const survey *seen, int first_row);

/* The first line that is not a heading of words, or `end`. There must be a line. */
const line_shape *after_headings(const line_shape *top, const line_shape *end);

bool find_layout(reading *job, const survey *seen, table_layout *made);

#endif
