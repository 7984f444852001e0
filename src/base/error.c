#include "base/error.h"

#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[SENTENCE_BYTES];

crout_status fail_with_list(crout_status status, const char *format, va_list arguments)
{
    char sentence[SENTENCE_BYTES] = "";
    (void)vsnprintf(sentence, sizeof sentence, format, arguments);
    memcpy(last_error, sentence, sizeof sentence);
    return status;
}

crout_status fail(crout_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_with_list(status, format, arguments);
    va_end(arguments);
    return status;
}

const char *crout_last_error(void)
{
    return last_error;
}

const char *crout_status_name(crout_status status)
{
    switch (status) {
    case CROUT_OK: return "ok";
    case CROUT_SINGULAR: return "singular";
    case CROUT_NEARLY_SINGULAR: return "singular to working precision";
    case CROUT_NOT_FINITE: return "not finite";
    case CROUT_NOT_POSITIVE_DEFINITE: return "not positive definite";
    case CROUT_RANK_DEFICIENT: return "rank deficient";
    case CROUT_BAD_ARGUMENT: return "bad argument";
    case CROUT_NO_DEVICE: return "no device";
    case CROUT_NO_MEMORY: return "no memory";
    case CROUT_DEVICE_FAILED: return "device failed";
    case CROUT_BAD_FILE: return "bad file";
    case CROUT_CANNOT_WRITE: return "cannot write";
    case CROUT_CANCELLED: return "cancelled";
    }
    return "unknown status";
}
