/* One run of the program. Steps return whether to go on; the first failure sets the exit code and the message. */
#ifndef CROUT_CLI_SESSION_H
#define CROUT_CLI_SESSION_H

#include "common/determinant_text.h"
#include "request.h"

enum { EXIT_BAD_MATRIX = 1, EXIT_BAD_INPUT = 2, EXIT_NO_RESOURCE = 3 };

typedef struct operand {
    const char *name; /* the name of its file; NULL for a literal */
    crout_view view;
    int dimensions;
    bool is_table; /* the file is text, in which a header of numbers reads as data */
} operand;

/* Text that grows in memory. */
typedef struct text_buffer {
    FILE *stream;
    char *bytes;
    size_t size;
} text_buffer;

struct session {
    request request;
    crout_context *context; /* the context on the device that was asked for */
    crout_context *host;    /* a context on the CPU, for conversions and norms */
    operand operands[MAX_OPERANDS], pivots, q, result;
    int64_t count;         /* members of the batch, or 1 */
    crout_report *reports; /* a report for each member, from the commands that factor or solve */
    crout_determinant *determinants;
    char **digits; /* under --exact, all of each determinant's */

    bool computed, written;
    crout_statistics statistics;
    unsigned methods; /* the CROUT_METHOD_ flags of the work */
    double read_seconds, work_seconds, write_seconds;
    double residual; /* NaN unless measured */

    crout_status status;
    int exit_code;
    char message[1400];
    text_buffer notes; /* the notes and warnings, a line each, kept for --json */
    text_buffer lines; /* the result of det, rcond, info and bench */
};

static inline bool is_complex(int type)
{
    return type == CROUT_C64 || type == CROUT_C128;
}

static inline bool is_single(int type)
{
    return type == CROUT_F32 || type == CROUT_C64;
}

static inline bool is_batch(const session *s)
{
    return s->operands[0].dimensions == 3 || s->operands[1].dimensions == 3 || s->count != 1;
}

/* The matrix that reports describe: A or, for a command that reads none, the result. */
static inline crout_view main_matrix(const session *s)
{
    return s->operands[0].view.type ? s->operands[0].view : s->result.view;
}

/* ---- messages.c ---- */

/* Sets the exit code and the message, and returns false. */
bool stop(session *s, crout_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Stops with the library's sentence, unless the status is OK. */
bool succeeded(session *s, crout_status status);
void note(session *s, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* ---- progress.c ---- */

double seconds_now(void);
void watch_progress(crout_context *context, bool may_show);
void show_progress(const char *doing, double fraction_done);
void clear_progress(void);
/* Between these two calls, SIGINT, SIGTERM or SIGHUP cancels the work, and ends the program only after the clean-up. */
void defer_signals(void);
void honour_signals(void);

/* ---- entries.c ---- */

crout_scalar entry_of(crout_view a, int64_t row, int64_t col, int64_t member);
void set_entry(crout_view a, int64_t row, int64_t col, int64_t member, crout_scalar value);

/* ---- operands.c and shapes.c ---- */

/* Reads the operands, gives them one type, and settles the count of the batch. */
bool read_operands(session *s);
bool read_pivots(session *s);
bool require_square(session *s);
bool require_same_shape(session *s);
bool require_rows_of_b(session *s, int64_t rows);

/* ---- symmetry.c ---- */

/* For a square A that is to be positive definite. It passes if --upper or --lower says which triangle holds A. */
bool require_symmetric(session *s);
/* The triangle to read: the one that was named, or else the lower. */
unsigned given_triangle(const session *s);
/* Makes A whole, if only one triangle was given. */
void fill_other_triangle(const session *s);

/* ---- exact.c ---- */

/* Whether a matrix that was read is one whose determinant is found exactly without --exact. */
bool is_small_and_whole(crout_view a);
/* Fills in the session's determinants, and corrects its reports if it has any. */
bool find_exact_determinants(session *s);
/* Writes the session's digits as a column of 64-bit integers, if they fit. */
bool write_exact_matrix(session *s);

/* ---- verdicts.c ---- */

bool make_reports(session *s);
/* Takes an operation's status, and returns whether there is a result to write. */
bool judge(session *s, crout_status status);

/* ---- results.c and terminal.c ---- */

/* Checks before the work that its result can be written. */
bool check_destinations(session *s);
bool write_matrix(session *s, const char *path, crout_format format, const operand *matrix);
bool write_result(session *s);
bool write_lines(session *s);
bool flush_standard_output(session *s);
/* The format that the result is asked in. */
crout_format result_format(const request *r);
void print_for_terminal(crout_view a, bool batch);

/* ---- report.c and json.c ---- */

/* The worst of each measure over the batch's reports, or NaN where no member has the measure. */
crout_report summarise_reports(const session *s);
double digits_right(const session *s, double forward_error);
double compute_seconds(const session *s);
void print_verbose(const session *s);
void print_json(session *s);

/* ---- The commands ---- */

/* These two go around an operation, and time it for the report. */
void begin_work(session *s);
crout_status end_work(session *s, crout_status status);
bool make_result(session *s, int type, int64_t rows, int64_t cols, int dimensions);

bool run_add(session *s);
bool run_mul(session *s);
bool run_trsm(session *s);
bool run_lu(session *s);
bool run_cholesky(session *s);
bool run_qr(session *s);
bool run_lstsq(session *s);
bool run_pinv(session *s);
bool run_transpose(session *s);
bool run_solve(session *s);
bool run_inv(session *s);
bool run_convert(session *s);
bool run_det(session *s);
bool run_rcond(session *s);
bool run_random(session *s);
bool run_info(session *s);
bool run_bench(session *s);

/* Adds what the info command prints to the session's lines. */
void describe_devices(session *s);
/* Fills packed matrices with numbers uniform in (-1, 1) or, unless `integers` is 0, with integers below that. */
void fill_randomly(crout_view a, uint64_t *state, uint64_t integers);

#endif
