/* What each calling thread keeps between calls. The thread's default context is the program's, so it isn't used. */
#ifndef CROUT_LAPACK_WORKSPACE_H
#define CROUT_LAPACK_WORKSPACE_H

#include "crout.h"

typedef struct workspace {
    crout_context *context;
    void *spare;
    size_t spare_bytes;
} workspace;

/* Returns this thread's workspace, or NULL if there is no memory for it. */
workspace *own_workspace(void);

/* Returns a packed column-major matrix like `a`, valid until release_spare. Its data is NULL if memory ran out. */
crout_view take_spare(workspace *w, crout_view a);
void release_spare(workspace *w);

#endif
