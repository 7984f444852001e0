#include "backend/queue.h"

#include "base/error.h"

void queue_fail(queue *q, crout_status status, const char *format, ...)
{
    if (!queue_ok(q))
        return;
    va_list arguments;
    va_start(arguments, format);
    q->status = fail_with_list(status, format, arguments);
    va_end(arguments);
}
