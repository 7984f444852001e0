#include "io/reading.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void fail_at(reading *job, crout_status status, int64_t line, const char *format, va_list arguments)
{
    if (!reading_ok(job))
        return;
    fail_with_list(status, format, arguments);
    job->status = line && !job->one_line ? fail(status, "%s, line %" PRId64 ": %s", job->name, line, crout_last_error())
                                         : fail(status, "%s: %s", job->name, crout_last_error());
}

bool reading_fail(reading *job, crout_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_at(job, status, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool bad_file(reading *job, int64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_at(job, CROUT_BAD_FILE, line, format, arguments);
    va_end(arguments);
    return false;
}

void reading_note(reading *job, const char *format, ...)
{
    char note[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    size_t used = strlen(job->info.notes);
    (void)snprintf(job->info.notes + used, sizeof job->info.notes - used, "%s\n", note);
}

/* The length of the printable UTF-8 character at `at`, or 0. */
static int printable_length(const unsigned char *at, const unsigned char *end)
{
    if (*at < 0x80)
        return *at >= ' ' && *at != 0x7F;
    int length = *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : 2;
    if (*at < 0xC2 || *at > 0xF4 || end - at < length)
        return 0;
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    }
    bool too_low = (at[0] == 0xC2 || at[0] == 0xE0) ? at[1] < 0xA0 : at[0] == 0xF0 && at[1] < 0x90;
    bool too_high = at[0] == 0xED ? at[1] >= 0xA0 : at[0] == 0xF4 && at[1] >= 0x90;
    return too_low || too_high ? 0 : length;
}

excerpt excerpt_of(const char *start, const char *end)
{
    enum { SHOWN_BYTES = 48 };
    excerpt made = {""};
    char *to = made.text;
    while (start < end && to - made.text < SHOWN_BYTES) {
        int length = printable_length((const unsigned char *)start, (const unsigned char *)end);
        if (length)
            to = mempcpy(to, start, (size_t)length);
        else
            *to++ = *start >= '\t' && *start <= '\r' ? ' ' : '?';
        start += length ? length : 1;
    }
    if (start < end)
        memset(to, '.', 3);
    return made;
}
