/* The caller's progress callback, and how far the work has come. */
#ifndef CROUT_BASE_PROGRESS_H
#define CROUT_BASE_PROGRESS_H

#include "crout.h"

typedef struct progress {
    crout_progress callback; /* NULL when nobody listens */
    void *user_data;
    double total, done, reported; /* in real operations */
} progress;

#endif
