/* Memory that outlives a call, on any device that is there. */
#ifndef CROUT_API_MEMORY_H
#define CROUT_API_MEMORY_H

#include "base/view.h"

/* Gives data to a shape from shaped(), perhaps padded(). crout_free takes it back. */
crout_status allocate_view(int device, view *shape);

#endif
