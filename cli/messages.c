/* Failures, notes and exit codes. */
#include "session.h"

#include <stdarg.h>

static int exit_code_of(crout_status status)
{
    switch (status) {
    case CROUT_OK: return 0;
    case CROUT_SINGULAR:
    case CROUT_NEARLY_SINGULAR:
    case CROUT_NOT_POSITIVE_DEFINITE:
    case CROUT_RANK_DEFICIENT:
    case CROUT_NOT_FINITE: return EXIT_BAD_MATRIX;
    case CROUT_BAD_ARGUMENT:
    case CROUT_BAD_FILE: return EXIT_BAD_INPUT;
    case CROUT_NO_DEVICE:
    case CROUT_NO_MEMORY:
    case CROUT_DEVICE_FAILED:
    case CROUT_CANNOT_WRITE:
    case CROUT_CANCELLED: break;
    }
    return EXIT_NO_RESOURCE;
}

bool stop(session *s, crout_status status, const char *format, ...)
{
    /* A batch with bad members is still written. A failure to write then replaces the verdict, which becomes a note. */
    if (s->exit_code > EXIT_BAD_MATRIX)
        return false;
    if (s->exit_code == EXIT_BAD_MATRIX)
        note(s, "%s", s->message);
    s->status = status;
    s->exit_code = exit_code_of(status);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(s->message, sizeof s->message, format, arguments);
    va_end(arguments);
    return false;
}

bool succeeded(session *s, crout_status status)
{
    return status == CROUT_OK || stop(s, status, "%s", crout_last_error());
}

void note(session *s, const char *format, ...)
{
    char line[sizeof s->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    clear_progress();
    (void)fprintf(stderr, "crout: %s\n", line);
    (void)fprintf(s->notes.stream, "%s\n", line);
}
