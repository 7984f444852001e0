/* Expectations about figures and statuses. */
#include "support/case.h"
#include "support/device.h"
#include "support/runner.h"

#include <stdio.h>
#include <string.h>

enum { SENTENCE_BYTES = 512 };

bool expect_within(double figure, double limit, const char *what)
{
    return expect(figure <= limit, "%s is %.4g, past %.4g", what, figure, limit);
}

bool expect_status(crout_status wanted, crout_status returned)
{
    char sentence[SENTENCE_BYTES] = "";
    if (returned != CROUT_OK)
        snprintf(sentence, sizeof sentence, "%s", crout_last_error());
    crout_status waited = crout_wait(ctx);
    if (returned == CROUT_OK && waited != CROUT_OK) {
        returned = waited;
        snprintf(sentence, sizeof sentence, "%s", crout_last_error());
    }
    if (returned == CROUT_DEVICE_FAILED && !gpu_is_alive())
        abandon_case(sentence);
    return expect(returned == wanted, "the status is '%s', not '%s' (%s)", crout_status_name(returned),
                  crout_status_name(wanted), sentence) &&
           expect(returned == CROUT_OK || *sentence, "no sentence came with '%s'", crout_status_name(returned));
}

bool expect_ok(crout_status returned)
{
    return expect_status(CROUT_OK, returned);
}

static bool has_one_of(const char *sentence, const char *words)
{
    char word[SENTENCE_BYTES];
    do {
        size_t length = strcspn(words, "|");
        snprintf(word, sizeof word, "%.*s", (int)length, words);
        if (strcasestr(sentence, word))
            return true;
        words += length;
    } while (*words++);
    return false;
}

bool expect_refusal(crout_status returned, const char *words)
{
    if (returned == CROUT_OK)
        returned = crout_wait(ctx);
    bool named = has_one_of(crout_last_error(), words);
    return expect(returned == CROUT_BAD_ARGUMENT, "'%s', not a refusal about '%s'", crout_status_name(returned),
                  words) &&
           expect(named, "'%s' doesn't say '%s'", crout_last_error(), words) &&
           expect_status(CROUT_BAD_ARGUMENT, returned);
}
