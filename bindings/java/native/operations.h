/* The library's functions behind one signature. Nothing here touches the JVM. */
#ifndef CROUT_JAVA_OPERATIONS_H
#define CROUT_JAVA_OPERATIONS_H

#include "crout_Native.h"

#include <crout.h>
#include <stdbool.h>

/* A constant of Native.java, from the header that javac writes. */
#define NATIVE(name) crout_Native_##name

typedef struct request {
    int operation;
    unsigned flags;
    jlong settings[NATIVE(SETTINGS)];
    crout_scalar factors[2];
    /* The arguments in the header's order. Records, such as reports, are the data of one; missing ones are NULL. */
    crout_view views[NATIVE(MOST_OPERANDS)];
    jlong handle; /* in and out: an address, kept factors or a number */
    crout_status status;
} request;

/* Takes a request, and sets its status. Works in the thread's default context. */
void perform(void *asked);

static inline void *address(jlong number)
{
    return (void *)(intptr_t)number; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
