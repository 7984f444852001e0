#include "api/estimate.h"

#include <omp.h>

static const double startup_seconds = 0.3, call_seconds = 1e-4;
static const double link_bytes_per_second = 6e9;
static const double gpu_operations_per_second = 1e13, thread_operations_per_second = 3e10;

bool gpu_is_faster(const crout_context *context, const job *j)
{
    (void)context;
    if (j->operations < call_seconds * thread_operations_per_second)
        return false;
    double bytes = 0;
    for (int i = 0; i < j->operand_count; i++)
        bytes += (double)packed_bytes(j->operands[i].view);
    double cpu = j->operations / (thread_operations_per_second * omp_get_max_threads());
    double gpu = (cuda_started() ? call_seconds : startup_seconds) + bytes / link_bytes_per_second +
                 j->operations / gpu_operations_per_second;
    return gpu < cpu && cuda_device_count() > 0;
}
