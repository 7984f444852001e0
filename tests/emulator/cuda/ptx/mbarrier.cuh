// Twin of the mbarrier, which counts arrivals and bytes.
#pragma once

#include "cuda/ptx/grid.cuh"

struct alignas(8) Mbarrier {
    int32_t missing_bytes;
    uint32_t arrivals : 15, missing_arrivals : 15, phase : 1, unset : 1; // poison sets the last

    void initialise(int count)
    {
        emulator::require_capability(90, "an Mbarrier");
        *this = {0, uint32_t(count), uint32_t(count), 0, 0};
    }

    void arrive() { count(1, 0); }

    void arrive_expecting(int bytes) { count(1, bytes); }

    void await(int parity)
    {
        emulator::wait_until("an Mbarrier", [=] {
            require_set();
            while (phase == (parity & 1))
                if (!emulator::run_one_deferred_to(this))
                    return false;
            return true;
        });
    }

    // For other twins: once this barrier is awaited, does `copy` and counts its bytes.
    template <class Copy> void deliver(int bytes, Copy copy)
    {
        require_set();
        emulator::defer_to_barrier(this, [=] {
            copy();
            count(0, -bytes);
        });
    }

    // For other twins: takes arrivals, and changes the count of bytes still to come.
    void count(int arrived, int bytes)
    {
        require_set();
        // The phase may only seem open because its bytes are delivered late.
        while (arrived > int(missing_arrivals))
            if (!emulator::run_one_deferred_to(this))
                emulator::fail("more arrivals than an Mbarrier's phase expects");
        missing_arrivals -= arrived;
        missing_bytes += bytes;
        if (missing_arrivals == 0 && missing_bytes == 0) {
            phase ^= 1;
            missing_arrivals = arrivals;
        }
    }

    void require_set() const
    {
        if (unset || arrivals == 0)
            emulator::fail("an Mbarrier is used before it is initialised");
    }
};

inline void arrive_after_copies(Mbarrier *barrier)
{
    emulator::commit(emulator::COPIES);
    emulator::await_groups(emulator::COPIES, 0);
    barrier->arrive();
}
