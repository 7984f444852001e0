/* What the command line asks for. */
#ifndef CROUT_CLI_REQUEST_H
#define CROUT_CLI_REQUEST_H

#include "crout.h"
#include <stdbool.h>
#include <stdio.h>

enum { MAX_OPERANDS = 2 };

typedef enum option_id {
    OPTION_OUTPUT,
    OPTION_FORMAT,
    OPTION_TYPE,
    OPTION_DEVICE,
    OPTION_VERBOSE,
    OPTION_JSON,
    OPTION_FORCE,
    OPTION_NO_CHECK,
    OPTION_MIXED,
    OPTION_STRICT,
    OPTION_PORTABLE,
    OPTION_PROFILE,
    OPTION_GPU_MEMORY,
    OPTION_SKIP_ROWS,
    OPTION_SKIP_COLS,
    OPTION_SEPARATOR,
    OPTION_DECIMAL,
    OPTION_HELP,
    OPTION_VERSION,
    /* The options below are taken only by the commands that list them. */
    OPTION_UPPER,
    OPTION_LOWER,
    OPTION_UNIT,
    OPTION_SPD,
    OPTION_PIVOTS,
    OPTION_Q,
    OPTION_RCOND,
    OPTION_CONJUGATE,
    OPTION_LOG,
    OPTION_EXACT,
    OPTION_INTEGERS,
    OPTION_SEED,
    OPTION_MEMBERS,
    OPTION_COUNT
} option_id;

typedef struct option {
    const char *name, *short_name;
    const char *value; /* the value's name in the help; NULL for a switch */
    const char *help;
} option;

typedef struct session session;

/* What a command does with a bad verdict on a matrix. */
typedef enum reaction {
    REACT_REFUSE, /* exit 1; the zero, so that a command never passes a verdict by omission */
    REACT_WARN,   /* write the result, and warn that its digits may be noise */
    REACT_NOTE,   /* write the result, and name the verdict */
    REACT_ACCEPT  /* write the result, which shows the verdict by itself */
} reaction;

typedef enum pivots_use { PIVOTS_UNUSED, PIVOTS_READ, PIVOTS_WRITTEN } pivots_use;

/* A command states its traits here, so that no other code has to ask which command is running. */
typedef struct command {
    const char *name, *usage, *help, *example;
    int min_operands, max_operands;
    unsigned options; /* a bit for each option_id that only some commands take */
    bool (*run)(session *);
    pivots_use pivots;         /* what becomes of the file that --pivots names */
    bool needs_triangle;       /* --upper or --lower must be given */
    bool finds_rank;           /* its reports have a rank and a residual's norm */
    const char *if_not_square; /* what to suggest then, or NULL */
    bool lists_devices;        /* --json reports the devices in place of a result */
    bool makes_table;          /* and the text of the result as "table" */
    reaction if_singular, if_nearly_singular, if_growth;
    const char *result_name; /* what warnings call the result; NULL for "result" */
} command;

extern const option options[OPTION_COUNT];
extern const command commands[]; /* the last command is empty */

typedef struct request {
    const command *command; /* NULL if only help or the version is asked for */
    const char *operands[MAX_OPERANDS];
    int operand_count;
    const char *given[OPTION_COUNT]; /* each option's value as typed, "" for a switch, or NULL */

    const char *output; /* NULL for standard output */
    crout_format format;
    int device, profile;
    int64_t gpu_memory;
    double rcond;
    unsigned triangle; /* flags for crout_solve_triangular */
    crout_read_options reading[MAX_OPERANDS];
} request;

static inline bool asks(const request *r, option_id id)
{
    return r->given[id] != NULL;
}

static inline bool takes_option(const command *c, int id)
{
    return id < OPTION_UPPER || (c->options >> id & 1);
}

/* parse_arguments sorts the words into the request, and parse_option_values then interprets the options' values. */
bool parse_arguments(session *s, int count, char **words);
bool parse_option_values(session *s);
bool parse_integer(session *s, const char *what, const char *text, uint64_t min, uint64_t max, uint64_t *value);

/* The command or option that was probably meant, or NULL. */
const char *suggest_command(const char *typed);
const char *suggest_option(const char *typed);

/* Prints the help on one command or, with NULL, on all. */
void print_help(FILE *to, const command *about);

#endif
