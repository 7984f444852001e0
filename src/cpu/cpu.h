/* The CPU back end, as the rest of the library sees it. Its queue is a plain `queue` with this table. */
#ifndef CROUT_CPU_CPU_H
#define CROUT_CPU_CPU_H

#include "backend/backend.h"

extern const backend cpu_backend;

crout_status cpu_describe(crout_device_info *info);

#endif
