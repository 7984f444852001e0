/* Work on a GPU for operands that are in host memory. */
#ifndef CROUT_API_STAGING_H
#define CROUT_API_STAGING_H

#include "api/job.h"

/* Takes host inputs to the device, performs the job, and brings the outputs back. Fills in the context's times. */
void perform_staged(crout_context *context, queue *q, const job *j, verdict_sink sink);

#endif
