/* Interprets the values of the options. */
#include "session.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct choice {
    const char *word;
    int meaning;
} choice;

static const choice types[] = {{"f32", CROUT_F32}, {"f64", CROUT_F64}, {"c64", CROUT_C64}, {"c128", CROUT_C128}, {0}};
static const choice formats[] = {{"npy", CROUT_FORMAT_NPY},
                                 {"mtx", CROUT_FORMAT_MATRIX_MARKET},
                                 {"csv", CROUT_FORMAT_CSV},
                                 {"tsv", CROUT_FORMAT_TSV},
                                 {"text", CROUT_FORMAT_TEXT},
                                 {"txt", CROUT_FORMAT_TEXT},
                                 {0}};
static const choice separators[] = {
    {"comma", ','}, {",", ','},     {"semicolon", ';'}, {";", ';'}, {"tab", '\t'}, {"\t", '\t'}, {"bar", '|'},
    {"|", '|'},     {"space", ' '}, {" ", ' '},         {0}};
static const choice profiles[] = {{"sm75", CROUT_PROFILE_SM75},   {"sm80", CROUT_PROFILE_SM80},
                                  {"sm89", CROUT_PROFILE_SM89},   {"sm100", CROUT_PROFILE_SM100},
                                  {"sm120", CROUT_PROFILE_SM120}, {0}};
static const choice marks[] = {{"point", '.'}, {".", '.'}, {"comma", ','}, {",", ','}, {0}};

static bool refuse_value(session *s, option_id id, const char *expected)
{
    return stop(s, CROUT_BAD_ARGUMENT, "%s is '%s', but must be %s", options[id].name, s->request.given[id], expected);
}

/* The meaning of the option's value among the choices, or 0 if the option isn't given. */
static int chosen(session *s, option_id id, const choice *choices, const char *expected)
{
    if (!asks(&s->request, id))
        return 0;
    while (choices->word && strcasecmp(choices->word, s->request.given[id]) != 0)
        choices++;
    if (!choices->word)
        refuse_value(s, id, expected);
    return choices->meaning;
}

bool parse_integer(session *s, const char *what, const char *text, uint64_t min, uint64_t max, uint64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && errno == 0 && *value >= min && *value <= max)
        return true;
    return stop(s, CROUT_BAD_ARGUMENT, "%s is '%s', but must be a whole number from %" PRIu64 " to %" PRIu64, what,
                text, min, max);
}

static int device_asked(session *s)
{
    const char *text = s->request.given[OPTION_DEVICE];
    uint64_t number = 0;
    if (text && strncmp(text, "cuda:", 5) == 0)
        return parse_integer(s, "the N of --device cuda:N", text + 5, 0, INT32_MAX, &number) ? (int)number : CROUT_CPU;
    /* Finding the default GPU starts the driver, which the other choices shouldn't wait for. A profile means a GPU. */
    if (text ? strcasecmp(text, "cuda") == 0 : asks(&s->request, OPTION_PROFILE))
        return crout_default_gpu();
    const choice devices[] = {{"auto", CROUT_AUTO}, {"cpu", CROUT_CPU}, {0}};
    return text ? chosen(s, OPTION_DEVICE, devices, "auto, cpu, cuda or cuda:N") : CROUT_AUTO;
}

static int64_t gpu_memory_asked(session *s)
{
    static const char units[] = "KMGT";
    const char *text = s->request.given[OPTION_GPU_MEMORY];
    if (!text)
        return 0;
    char *end = NULL;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        end += 1 + (end[1] == 'i');
    }
    end += toupper((unsigned char)*end) == 'B';
    if (*end || !(bytes >= 1 && bytes < 0x1p62))
        return refuse_value(s, OPTION_GPU_MEMORY, "a size in bytes, or one like 512M or 8G");
    return (int64_t)bytes;
}

static double rcond_asked(session *s)
{
    const char *text = s->request.given[OPTION_RCOND];
    if (!text)
        return CROUT_DEFAULT_RCOND;
    char *end = NULL;
    double rcond = strtod(text, &end);
    if (end == text || *end || !(rcond >= 0 && rcond < 1))
        refuse_value(s, OPTION_RCOND, "a number from 0 to below 1, like 1e-10");
    return rcond;
}

/* A count to skip is "N" for every operand, or "N,M" for A and for B. */
static int64_t skip_asked(session *s, option_id id, int operand_index)
{
    const char *text = s->request.given[id];
    if (!text)
        return 0;
    const char *comma = strchr(text, ',');
    char first[24];
    (void)snprintf(first, sizeof first, "%.*s", (int)strcspn(text, ","), text);
    uint64_t count = 0;
    parse_integer(s, options[id].name, comma && operand_index > 0 ? comma + 1 : first, 0, INT32_MAX, &count);
    return (int64_t)count;
}

static unsigned triangle_asked(session *s)
{
    const request *r = &s->request;
    bool upper = asks(r, OPTION_UPPER), lower = asks(r, OPTION_LOWER), unit = asks(r, OPTION_UNIT);
    bool spd = asks(r, OPTION_SPD);
    if (spd && (unit || asks(r, OPTION_PIVOTS)))
        stop(s, CROUT_BAD_ARGUMENT, "--spd can't be used with %s", unit ? "--unit" : "--pivots");
    else if ((upper || lower) && !spd && takes_option(r->command, OPTION_SPD) && !takes_option(r->command, OPTION_UNIT))
        stop(s, CROUT_BAD_ARGUMENT, "%s takes %s only with --spd; crout trsm solves with a triangle", r->command->name,
             upper ? "--upper" : "--lower");
    else if (upper && lower)
        stop(s, CROUT_BAD_ARGUMENT, "give --upper or --lower, not both");
    else if (!upper && !lower && (unit || r->command->needs_triangle))
        stop(s, CROUT_BAD_ARGUMENT, "%s needs --upper or --lower, to say which triangle of A is meant",
             unit ? "--unit" : r->command->name);
    return (upper ? CROUT_UPPER : 0) | (lower ? CROUT_LOWER : 0) | (unit ? CROUT_UNIT : 0);
}

static int type_asked(session *s)
{
    const request *r = &s->request;
    if (!asks(r, OPTION_EXACT))
        return chosen(s, OPTION_TYPE, types, "f32, f64, c64 or c128");
    if (asks(r, OPTION_TYPE) || asks(r, OPTION_SPD))
        stop(s, CROUT_BAD_ARGUMENT, "--exact works on 64-bit integers, so it can't be used with %s",
             asks(r, OPTION_SPD) ? "--spd" : "--type");
    return CROUT_I64;
}

bool parse_option_values(session *s)
{
    request *r = &s->request;
    const char *output = r->given[OPTION_OUTPUT];
    r->output = output && strcmp(output, "-") != 0 ? output : NULL;
    r->format = chosen(s, OPTION_FORMAT, formats, "npy, mtx, csv, tsv or text");
    r->device = device_asked(s);
    r->profile = chosen(s, OPTION_PROFILE, profiles, "sm75, sm80, sm89, sm100 or sm120");
    r->gpu_memory = gpu_memory_asked(s);
    r->rcond = rcond_asked(s);
    r->triangle = triangle_asked(s);
    for (int i = 0; i < MAX_OPERANDS; i++)
        r->reading[i] = (crout_read_options){
            .type = type_asked(s),
            .separator = (char)chosen(s, OPTION_SEPARATOR, separators, "comma, semicolon, tab, bar or space"),
            .decimal_mark = (char)chosen(s, OPTION_DECIMAL, marks, "point or comma"),
            .skip_rows = skip_asked(s, OPTION_SKIP_ROWS, i),
            .skip_cols = skip_asked(s, OPTION_SKIP_COLS, i)};
    return s->exit_code == 0;
}
