/* The guess behind CROUT_AUTO. */
#ifndef CROUT_DISPATCH_COST_MODEL_H
#define CROUT_DISPATCH_COST_MODEL_H

#include "dispatch/job.h"

/* Whether GPU 0 is there and would finish a job on host data first, copies and start-up counted. */
bool gpu_is_faster(const crout_context *context, const job *j);

#endif
