// Twin of setmaxnreg. Fibers have no registers to move.
#pragma once

#include "cuda/arch/compiled.cuh"

template <int COUNT> void setmaxnreg_dec()
{
    require_sm90a("setmaxnreg");
}

template <int COUNT> void setmaxnreg_inc()
{
    require_sm90a("setmaxnreg");
}
