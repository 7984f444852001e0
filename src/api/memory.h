/* Memory that outlives a call, on any device that is there. */
#ifndef CROUT_API_MEMORY_H
#define CROUT_API_MEMORY_H

#include "base/view.h"

/* Allocates the data of a shape from shaped(), perhaps padded(). crout_free frees it. */
crout_status allocate_view(int device, view *shape);

#endif
