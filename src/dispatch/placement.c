#include "dispatch/placement.h"

#include "base/error.h"
#include "dispatch/cost_model.h"

static crout_status adopt_device_of(const operand *each, placement *where)
{
    int device = each->view.device;
    crout_status status = cuda_require_device(device);
    if (status != CROUT_OK)
        return fail(status, "%s is on a GPU, but %s", each->name, crout_last_error());
    if (where->device == CROUT_CPU)
        return fail(CROUT_BAD_ARGUMENT, "%s is on GPU %d, but the context is set to the CPU", each->name, device);
    if (where->device != CROUT_AUTO && where->device != device)
        return fail(CROUT_BAD_ARGUMENT, "%s is on GPU %d, but the rest of the call is on GPU %d; crout_copy moves it",
                    each->name, device, where->device);
    if (!is_empty(each->view) && !cuda_can_reach(device, each->view.data))
        return fail(CROUT_BAD_ARGUMENT, "%s says that it is on GPU %d, but its data is not in that device's memory",
                    each->name, device);
    where->device = device;
    where->has_device_data |= !(each->role & KEPT);
    return CROUT_OK;
}

crout_status place_job(const crout_context *context, job *j, placement *where)
{
    *where =
        (placement){.device = j->follows_data ? j->device : context->device, .has_device_data = j->had_device_data};

    for (int i = 0; i < j->operand_count; i++) {
        operand *each = &j->operands[i];
        /* Both sides can reach managed memory, so there it is the other operands that say whether the call waits. */
        if ((each->role & RECORDS) && where->device >= 0)
            each->view.device = cuda_device_holding(each->view.data, where->touches_host ? CROUT_CPU : where->device);
        if (each->view.device == CROUT_CPU) {
            where->touches_host = true;
            continue;
        }
        crout_status status = adopt_device_of(each, where);
        if (status != CROUT_OK)
            return status;
    }
    if (where->device == CROUT_AUTO) {
        where->device = j->follows_data ? CROUT_CPU : fastest_device(context, j);
        where->is_a_guess = where->device != CROUT_CPU;
    }
    return CROUT_OK;
}
