/* Guesses which command or option a mistyped word was meant to be. */
#include "request.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MAX_WORD_BYTES = 24, FAR = 99 };

typedef struct guess {
    const char *word;
    int distance;
} guess;

/* Other tools' names for the commands. */
static const char *const other_names[][2] = {
    {"inverse", "inv"},      {"invert", "inv"},   {"determinant", "det"}, {"slogdet", "det"},  {"multiply", "mul"},
    {"matmul", "mul"},       {"product", "mul"},  {"gemm", "mul"},        {"dot", "mul"},      {"sum", "add"},
    {"factor", "lu"},        {"getrf", "lu"},     {"gesv", "solve"},      {"cond", "rcond"},   {"condition", "rcond"},
    {"print", "convert"},    {"show", "convert"}, {"devices", "info"},    {"version", "info"}, {"chol", "cholesky"},
    {"potrf", "cholesky"},   {"geqrf", "qr"},     {"gels", "lstsq"},      {"fit", "lstsq"},    {"regress", "lstsq"},
    {"adjoint", "transpose"}};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Counts the insertions, deletions, changes and swaps of neighbours that turn one word into the other. */
static int edit_distance(const char *a, const char *b)
{
    int rows = (int)strnlen(a, MAX_WORD_BYTES), cols = (int)strnlen(b, MAX_WORD_BYTES);
    int cost[MAX_WORD_BYTES + 1][MAX_WORD_BYTES + 1];
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= cols; j++) {
            cost[i][j] = i + j;
            if (i > 0 && j > 0)
                cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                     cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][cols];
}

static void consider(guess *best, const char *typed, const char *known, const char *meant)
{
    typed += strspn(typed, "-");
    known += strspn(known, "-");
    size_t length = strlen(typed);
    int distance = edit_distance(typed, known), allowed = length > 4 ? 2 : 1;
    if (length >= 3 && strncasecmp(typed, known, length) == 0)
        distance = smaller(distance, 1);
    if (distance <= allowed && distance < best->distance)
        *best = (guess){meant, distance};
}

const char *suggest_command(const char *typed)
{
    guess best = {NULL, FAR};
    for (const command *c = commands; c->name; c++)
        consider(&best, typed, c->name, c->name);
    for (size_t i = 0; i < sizeof other_names / sizeof *other_names; i++)
        consider(&best, typed, other_names[i][0], other_names[i][1]);
    return best.word;
}

const char *suggest_option(const char *typed)
{
    guess best = {NULL, FAR};
    for (int id = 0; id < OPTION_COUNT; id++)
        consider(&best, typed, options[id].name, options[id].name);
    return best.word;
}
