/* The sentence behind crout_last_error. */
#ifndef CROUT_BASE_ERROR_H
#define CROUT_BASE_ERROR_H

#include "crout.h"

#include <stdarg.h>

enum { SENTENCE_BYTES = 1024 };

/* Sets this thread's sentence and returns `status`. The arguments may include crout_last_error(). */
crout_status fail(crout_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
crout_status fail_with_list(crout_status status, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#endif
