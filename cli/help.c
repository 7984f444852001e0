/* Prints --help from the tables of commands and options. */
#include "request.h"

static void print_options(FILE *to, int first, int end, const command *about)
{
    for (int id = first; id < end; id++) {
        const option *o = &options[id];
        char usage[48];
        (void)snprintf(usage, sizeof usage, "%s%s%s %s", o->short_name ? o->short_name : "", o->short_name ? ", " : "",
                       o->name, o->value ? o->value : "");
        if (!about || takes_option(about, id))
            (void)fprintf(to, "  %-20s %s\n", usage, o->help);
    }
}

static void print_commands(FILE *to)
{
    (void)fputs(
        "crout: dense linear algebra on NVIDIA GPUs and the CPU\n\nUsage: crout COMMAND [OPERAND...] [OPTION...]\n\n",
        to);
    for (const command *c = commands; c->name; c++) {
        char usage[48];
        (void)snprintf(usage, sizeof usage, "%s %s", c->name, c->usage);
        (void)fprintf(to, "  %-35s %s\n", usage, c->help);
    }
    (void)fputs("\nExamples:\n", to);
    for (const command *c = commands; c->name; c++) {
        if (c->max_operands > 0)
            (void)fprintf(to, "  %s\n", c->example);
    }
}

void print_help(FILE *to, const command *about)
{
    if (about)
        (void)fprintf(to, "Usage: crout %s %s [OPTION...]\n\nGives %s.\n\nExample:\n  %s\n", about->name, about->usage,
                      about->help, about->example);
    else
        print_commands(to);
    (void)fputs("\nA matrix is a file (Matrix Market, .npy, .npz[:NAME], CSV or other text,\n"
                "perhaps gzipped), - for standard input, or a literal. A 3-D .npy is a batch.\n\nOptions:\n",
                to);
    if (about)
        print_options(to, OPTION_UPPER, OPTION_COUNT, about);
    print_options(to, 0, OPTION_UPPER, about);
    (void)fputs("\nExit status: 0 done, 1 singular, not positive definite, spoilt by pivot growth\n"
                "or not finite, 2 bad usage or input, 3 no device, no memory or can't write.\n"
                "See also: man crout\n",
                to);
}
