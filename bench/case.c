#include "case.h"

#include <stdlib.h>
#include <string.h>

static const char *const PLACES[] = {"device", "host", "capped", "cpu", "auto", NULL};
static const char *const OPERATIONS[] = {"add", "copy", "mul", "trsm", "lu-solve", "lu", "det", "solve", "inv", NULL};
static const char *const VARIANTS[] = {"transposed", "rowmajor", "graded",   "nan",   "zero", "strict",
                                       "checked",    "mixed",    "portable", "alone", NULL};
static const char *const TYPES[] = {"f32", "f64", "c64", "c128", NULL};

/* Passes one of `words` and the separator after it, and returns its index; or -1. */
static int take_word(const char **text, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        size_t length = strlen(words[i]);
        if (strncmp(*text, words[i], length) == 0 && ((*text)[length] == '-' || (*text)[length] == ',')) {
            *text += length + 1;
            return i;
        }
    }
    return -1;
}

/* Passes a positive number and the character after it, which it returns; or '?'. */
static char take_number(const char **text, int64_t *number)
{
    char *end = NULL;
    *number = strtoll(*text, &end, 10);
    if (*number < 1 || *number > INT32_MAX)
        return '?';
    *text = end + 1;
    return *end;
}

static bool take_shape(const char **text, bench_case *c)
{
    int64_t sizes[3];
    int given = 0;
    char after = 'x';
    while (after == 'x' && given < 3)
        after = take_number(text, &sizes[given++]);
    if (after != ',')
        return false;
    c->m = sizes[0];
    c->n = sizes[given > 1];
    c->k = given == 3 ? sizes[2] : solves(c) ? c->m : c->n;
    c->accumulates = given == 3;
    if (c->operation == MUL)
        return given != 2;
    return given <= (c->operation == DET || c->operation == INV ? 1 : 2);
}

static bool variants_fit(const bench_case *c)
{
    unsigned unfit = (c->operation == MUL ? 0 : GRADED) | (c->operation == LU ? 0 : ALL_NAN | ALL_ZERO) |
                     (c->operation == MUL || c->operation == ADD ? 0 : TRANSPOSED);
    return !(c->variants & unfit);
}

bool parse_case(const char *name, bench_case *parsed)
{
    const char *text = name;
    int where = take_word(&text, PLACES), what = take_word(&text, OPERATIONS);
    if (what < 0)
        return false;
    *parsed = (bench_case){.name = name, .place = where < 0 ? ON_DEVICE : (place)where, .operation = (operation)what};
    while (text[-1] == '-') {
        int variant = take_word(&text, VARIANTS);
        if (variant < 0)
            return false;
        parsed->variants |= 1U << variant;
    }
    int type = take_word(&text, TYPES);
    parsed->type = (crout_type)(CROUT_F32 + type);
    return type >= 0 && text[-1] == ',' && take_shape(&text, parsed) && take_number(&text, &parsed->count) == '\0' &&
           variants_fit(parsed);
}
