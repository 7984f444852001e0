#include "request.h"

#include "crout.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_BLOCK = 256, MAX_BLOCK = 8192 };

static const char help[] =
    "usage: mpirun -n RANKS crout-mpi solve A.npy B.npy -o X.npy    X with A X = B\n"
    "       mpirun -n RANKS crout-mpi mul A.npy B.npy -o C.npy      A B\n"
    "       mpirun -n RANKS crout-mpi det A.npy [--log]             the determinant, or its sign and logarithm\n"
    "\n"
    "  --device auto|cpu|cuda[:N]  auto and cuda give a machine's GPUs to its ranks in turn\n"
    "  --type f32|f64|c64|c128     by default the narrowest that holds every operand\n"
    "  --block N                   the longest side of a block in the block-cyclic layout; 256\n"
    "  --force                     solve although A is nearly singular or pivot growth spoils X\n"
    "  --verbose                   print the grid, times and memory on standard error\n"
    "\n"
    "Exit codes: 1 a singular or non-finite matrix, or pivot growth; 2 bad usage or input; 3 no device, memory or "
    "disk space.\n";

/* Returns the whole number from 0 to `most` that the text holds, or else -1. */
static int whole_number(const char *text, int most)
{
    char *end = NULL;
    long long value = strtoll(text, &end, 10);
    return end == text || *end || value < 0 || value > most ? -1 : (int)value;
}

static bool parse_device(job *world, const char *text, int *device)
{
    if (strcmp(text, "auto") == 0)
        *device = CROUT_AUTO;
    else if (strcmp(text, "cpu") == 0)
        *device = CROUT_CPU;
    else if (strcmp(text, "cuda") == 0)
        *device = EACH_RANKS_GPU;
    else if (strncmp(text, "cuda:", 5) != 0 || (*device = whole_number(text + 5, INT_MAX)) < 0)
        return fail(world, EXIT_BAD_INPUT, "--device is '%s', but must be auto, cpu, cuda or cuda:N", text);
    return true;
}

static bool parse_type(job *world, const char *text, int *type)
{
    for (*type = CROUT_F32; *type <= CROUT_C128; ++*type)
        if (strcmp(text, crout_type_name(*type)) == 0)
            return true;
    return fail(world, EXIT_BAD_INPUT, "--type is '%s', but must be f32, f64, c64 or c128", text);
}

static bool parse_option(job *world, int letter, const char *word, request *r)
{
    switch (letter) {
    case 'o': r->output = optarg; return true;
    case 'd': return parse_device(world, optarg, &r->device);
    case 't': return parse_type(world, optarg, &r->type);
    case 'b':
        return (r->block = whole_number(optarg, MAX_BLOCK)) > 0 ||
               fail(world, EXIT_BAD_INPUT, "--block is '%s', but must be a whole number from 1 to %d", optarg,
                    MAX_BLOCK);
    case 'f': return r->force = true;
    case 'l': return r->log = true;
    case 'v': return r->verbose = true;
    case ':': return fail(world, EXIT_BAD_INPUT, "%s needs a value", word);
    default: return fail(world, EXIT_BAD_INPUT, "there is no option %s; --help lists them", word);
    }
}

static bool parse_operands(job *world, int count, char **words, request *r)
{
    static const char *const names[] = {"solve", "mul", "det"};
    for (r->command = SOLVE; r->command < NOTHING_TO_DO; r->command++)
        if (count > 0 && strcmp(words[0], names[r->command]) == 0)
            break;
    if (r->command == NOTHING_TO_DO)
        return fail(world, EXIT_BAD_INPUT, "the command must be solve, mul or det; --help says more");
    r->input_count = r->command == DET ? 1 : 2;
    if (count - 1 != r->input_count)
        return fail(world, EXIT_BAD_INPUT, "%s takes %s, but got %d", words[0],
                    r->command == DET ? "one .npy file" : "two .npy files", count - 1);
    for (int i = 0; i < r->input_count; i++)
        r->inputs[i] = words[1 + i];

    if (r->command == DET)
        return !r->output || fail(world, EXIT_BAD_INPUT, "det prints its result, and takes no -o");
    if (r->log)
        return fail(world, EXIT_BAD_INPUT, "--log is for det alone");
    const char *extension = r->output ? strrchr(r->output, '.') : NULL;
    return (extension && strcasecmp(extension, ".npy") == 0) ||
           fail(world, EXIT_BAD_INPUT, "%s needs -o with the name of a .npy file", words[0]);
}

bool parse_request(job *world, int count, char **words, request *r)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"device", required_argument, NULL, 'd'},
        {"type", required_argument, NULL, 't'},   {"block", required_argument, NULL, 'b'},
        {"force", no_argument, NULL, 'f'},        {"log", no_argument, NULL, 'l'},
        {"verbose", no_argument, NULL, 'v'},      {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},      {0}};
    *r = (request){.command = NOTHING_TO_DO, .device = CROUT_AUTO, .block = DEFAULT_BLOCK};
    for (int letter; (letter = getopt_long(count, words, ":ho:", options, NULL)) != -1;) {
        if (letter == 'h' || letter == 'V') {
            if (world->rank == 0)
                (void)fputs(letter == 'h' ? help : "crout-mpi " CROUT_VERSION "\n", stdout);
            return true;
        }
        if (!parse_option(world, letter, words[optind - 1], r))
            return false;
    }
    return parse_operands(world, count - optind, words + optind, r);
}
