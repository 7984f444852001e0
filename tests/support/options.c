/* The suite's configurations and command line. */
#include "api/context.h"
#include "support/case.h"
#include "support/runner.h"
#include "support/stand_in.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const configuration configurations[CONFIGURATION_COUNT] = {
    {"cpu", ON_CPU, CROUT_CPU, CROUT_CPU, 0, 1600, 70, 0},
    {"cpu-shrunk", ON_CPU_SHRUNK, CROUT_CPU, CROUT_CPU, 4, 130, 40, 0},
    {"cpu-streamed", ON_CPU_STREAMED, CROUT_CPU, CROUT_CPU, 4, 70, 40, 40},
    {"cuda", ON_CUDA, 0, 0, 0, 1600, 140, 0},
    {"cuda-host", ON_CUDA_HOST, 0, CROUT_CPU, 0, 300, 40, 24},
    {"cuda-portable", ON_CUDA_PORTABLE, 0, 0, 0, 600, 140, 120},
    {"cuda-shrunk", ON_CUDA_SHRUNK, 0, 0, 4, 70, 20, 40},
    {"cuda-streamed", ON_CUDA_STREAMED, 0, CROUT_CPU, 4, 70, 20, 8},
};

suite_options suite = {.size = CLASS_DEFAULT, .sample = -1, .size_limit = -1, .only_case = -1};

static const char usage[] =
    "usage: crout-tests [OPTION]... [PART OF A TEST'S NAME]...\n"
    "  --on LIST      cpu, cpu-shrunk, cpu-streamed, cuda, cuda-host, cuda-portable, cuda-shrunk, cuda-streamed,\n"
    "                 or gpu for the last five\n"
    "  --profile N    hold the GPU to a profile: 75, 80, 89, 100 or 120\n"
    "  --small        a few small cases of each test, for sanitizers and the emulator\n"
    "  --huge         only the tests that fill a large GPU\n"
    "  --except PART  leave out the tests with this in their name\n"
    "  --sample N     at most N cases of each test; 0 for all\n"
    "  --max-size N   leave out the cases that are larger\n"
    "  --case N       only that case\n"
    "  --seed N       other data, shapes and layouts\n"
    "  --patience N   count a case as hung after N seconds\n"
    "  --verbose      print each case, and each test's time\n"
    "  --list         print the tests' names\n";

void apply_configuration(crout_context *context)
{
    crout_set(context, CROUT_SETTING_DEVICE, config->device);
    crout_set(context, CROUT_SETTING_STRICT, 0);
    crout_set(context, CROUT_SETTING_CHECK, 0);
    crout_set(context, CROUT_SETTING_MIXED, 0);
    crout_set(context, CROUT_SETTING_PORTABLE, config->flag == ON_CUDA_PORTABLE);
    crout_set(context, CROUT_SETTING_GPU_MEMORY, 0);
    crout_set(context, CROUT_SETTING_PROFILE, suite.profile);
    crout_set_progress(context, NULL, NULL);
    context_shrink_blocks(context, config->shrunk_block);
    use_stand_in(context, config->flag == ON_CPU_STREAMED);
}

static void restore_context(void *earlier)
{
    crout_context_free(ctx);
    ctx = earlier;
}

crout_context *use_new_context(void)
{
    crout_context *made = NULL;
    if (crout_context_create(config->device, &made) != CROUT_OK)
        abandon_case(crout_last_error());
    apply_configuration(made);
    at_case_end(restore_context, ctx);
    return ctx = made;
}

static unsigned configurations_named(const char *name, size_t length)
{
    if (length == strlen("gpu") && strncmp(name, "gpu", length) == 0)
        return ON_DEVICE_DATA | ON_CUDA_HOST | ON_CUDA_STREAMED;
    for (int i = 0; i < CONFIGURATION_COUNT; i++)
        if (length == strlen(configurations[i].name) && strncmp(name, configurations[i].name, length) == 0)
            return configurations[i].flag;
    return 0;
}

static bool choose_configurations(const char *list)
{
    while (*list) {
        size_t length = strcspn(list, ",");
        unsigned named = configurations_named(list, length);
        if (!named)
            return false;
        suite.configurations |= named;
        list += length + (list[length] == ',');
    }
    return true;
}

static bool take_option(int option, const char *text)
{
    char *end = NULL;
    int64_t number = text ? strtoll(text, &end, 10) : 0;
    switch (option) {
    case 'o': return text && choose_configurations(text);
    case 's': suite.size = CLASS_SMALL; return true;
    case 'H': suite.size = CLASS_HUGE; return true;
    case 'v': suite.verbose = true; return true;
    case 'l': suite.list = true; return true;
    case 'x': suite.excluded = text; return true;
    case 'r': suite.resume = text; return true;
    case 'n': suite.sample = number; break;
    case 'm': suite.size_limit = number; break;
    case 'c': suite.only_case = number; break;
    case 'S': suite.seed = (uint64_t)number; break;
    case 'P':
        suite.profile = (int)number;
        if (crout_set(NULL, CROUT_SETTING_PROFILE, number) != CROUT_OK)
            return false;
        break;
    case 'p': suite.patience = (unsigned)number; break;
    default: return false;
    }
    return end && end != text && *end == '\0' && number >= 0;
}

bool parse_suite_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"on", 1, NULL, 'o'},       {"small", 0, NULL, 's'},    {"huge", 0, NULL, 'H'}, {"except", 1, NULL, 'x'},
        {"sample", 1, NULL, 'n'},   {"max-size", 1, NULL, 'm'}, {"case", 1, NULL, 'c'}, {"seed", 1, NULL, 'S'},
        {"patience", 1, NULL, 'p'}, {"verbose", 0, NULL, 'v'},  {"list", 0, NULL, 'l'}, {"resume", 1, NULL, 'r'},
        {"profile", 1, NULL, 'P'},  {"help", 0, NULL, 'h'},     {NULL, 0, NULL, 0}};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (!take_option(option, optarg)) {
            fputs(usage, stderr);
            return false;
        }
    }
    suite.filters = argv + optind;
    suite.filter_count = argc - optind;
    if (!suite.configurations)
        suite.configurations = EVERYWHERE;
    return true;
}
