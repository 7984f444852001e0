/* Chooses a reader by the file's content. */
#include "common/npy_header.h"
#include "io/formats.h"
#include "io/text/layout.h"

static void read_text(text *t)
{
    reading *job = t->job;
    const crout_read_options *asked = &job->options;
    bool table_asked_for = asked->separator || asked->decimal_mark == ',' || asked->skip_cols;
    if (find_market_banner(t)) {
        read_market(t);
        return;
    }
    if (format_of_name(job->name) == CROUT_FORMAT_MATRIX_MARKET) {
        bad_file(job, 1, "a .mtx file must begin with %%%%MatrixMarket; rename it if it is a plain table");
        return;
    }
    while (t->line <= asked->skip_rows && *t->at)
        skip_line(t);
    if (refuse_foreign_text(t))
        return;
    if (!table_asked_for && (find_opening_bracket(t) || find_matrix_in_script(t) || semicolons_end_rows(t)))
        read_brackets(t);
    else
        read_table(t);
}

void read_any_format(input *in)
{
    if (input_starts_with(in, "PK\3\4", 4) && memmem(in->head, in->head_size, ".npy", 4)) {
        read_npz(in);
    } else if (in->job->array_name) {
        bad_file(in->job, 0, "it is not an .npz archive, so it has no arrays to choose from");
    } else if (input_starts_with(in, NPY_MAGIC, sizeof NPY_MAGIC - 1)) {
        read_npy(in);
    } else if (!refuse_foreign_file(in)) {
        text t;
        if (text_open(&t, in))
            read_text(&t);
        text_close(&t);
    }
}

void read_literal(input *in)
{
    text t;
    if (text_open(&t, in)) {
        find_opening_bracket(&t);
        read_brackets(&t);
    }
    text_close(&t);
}
