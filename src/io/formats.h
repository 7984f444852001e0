/* The readers and writers of each format. A reader fills job->matrix and job->info, or fails the job. */
#ifndef CROUT_IO_FORMATS_H
#define CROUT_IO_FORMATS_H

#include "io/output.h"
#include "io/text/text.h"

bool is_gzip_name(const char *name);
crout_format format_of_name(const char *name);
/* The colon of "FILE.npz:ARRAY", or NULL. */
const char *array_suffix(const char *path);

/* Reads a file in whichever format its content shows. */
void read_any_format(input *in);
void read_literal(input *in);

/* These two return true, after failing the job with advice, for a format that crout doesn't read. */
bool refuse_foreign_file(const input *in);
bool refuse_foreign_text(const text *t);

void read_npy(input *in);
void read_npz(input *in);
void write_npy(output *out, view a, int dimensions);

/* Moves to the Matrix Market banner, if there is one among the first lines. */
bool find_market_banner(text *t);
void read_market(text *t);
void write_market(output *out, view a);

/* Moves to the opening bracket, if the text is a matrix in brackets. */
bool find_opening_bracket(text *t);
/* Moves to the opening bracket, if the text is a script that assigns a matrix after other statements. */
bool find_matrix_in_script(text *t);
/* Reads a matrix in brackets, or rows that end in semicolons, as in "1 2; 3 4". */
void read_brackets(text *t);

void read_table(text *t);
void write_table(output *out, view a, char separator);

#endif
