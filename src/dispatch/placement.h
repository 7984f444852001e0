/* Which device does a job. */
#ifndef CROUT_DISPATCH_PLACEMENT_H
#define CROUT_DISPATCH_PLACEMENT_H

#include "dispatch/job.h"

typedef struct placement {
    int device;
    bool has_device_data; /* an operand of the caller's is in a GPU's memory */
    bool touches_host;    /* an operand is in host memory, so the call has to wait */
    bool is_a_guess;      /* a GPU was chosen only for speed, so the CPU may take over */
} placement;

/* Chooses the device. It also sets the device of the job's records, which the caller gave as bare pointers. */
crout_status place_job(const crout_context *context, job *j, placement *where);

#endif
