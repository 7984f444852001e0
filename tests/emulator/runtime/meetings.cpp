// Where threads wait for each other: in a warp, a warpgroup, a block or a cluster.
#include "machine.h"

namespace emulator {
namespace {

Warp &own_warp()
{
    return running->block->warps[running->number / WARP];
}

// Ends the meeting at which `lane` waits, if all the live lanes of its mask are there.
void try_to_end(Warp &warp, int lane)
{
    const auto &arrival = warp.arrivals[lane];
    const unsigned members = arrival.mask & warp.live;
    if (members & ~warp.arrived)
        return;
    void *records[WARP] = {};
    for (int i = 0; i < WARP; i++)
        if (members >> i & 1) {
            if (warp.arrivals[i].mask != arrival.mask)
                return;
            if (warp.arrivals[i].combine != arrival.combine)
                fail("lanes %d and %d meet at different warp operations", i, lane);
            records[i] = warp.arrivals[i].record;
        }
    if (arrival.combine)
        arrival.combine(records);
    warp.arrived &= ~members;
    ThreadList woken;
    const int flip = device().reversed ? WARP - 1 : 0;
    for (int i = 0; i < WARP; i++)
        if (members >> (i ^ flip) & 1)
            woken.append(warp.arrivals[i ^ flip].thread);
    wake(woken);
}

bool end_if_full(Meeting &meeting, int live)
{
    if (meeting.arrived == 0 || meeting.arrived < (meeting.expected ? meeting.expected : live))
        return false;
    for (Thread *thread = meeting.waiting.first; thread; thread = thread->next)
        thread->votes = meeting.votes;
    wake(meeting.waiting);
    meeting = {};
    return true;
}

Meeting &join_named(int id, int threads)
{
    if (id < 0 || id >= NAMED_BARRIERS || threads % WARP != 0)
        fail("there is no barrier %d for %d threads", id, threads);
    Meeting &meeting = running->block->barriers[id];
    if (meeting.arrived++ > 0 && meeting.expected != threads)
        fail("threads disagree on how many meet at barrier %d", id);
    meeting.expected = threads;
    return meeting;
}

struct Shuffle {
    uint64_t given, taken;
    int source;

    static void combine(Shuffle *const *lanes)
    {
        for (int i = 0; i < WARP; i++)
            if (lanes[i])
                lanes[i]->taken = lanes[lanes[i]->source] ? lanes[lanes[i]->source]->given : ~0ull;
    }
};

} // namespace

void meet_in_warp(unsigned mask, void *record, Combine combine)
{
    Warp &warp = own_warp();
    const int lane = running->number % WARP;
    if (!(mask >> lane & 1))
        fail("the mask %08x leaves out the calling lane", mask);
    warp.arrivals[lane] = {running, mask, record, combine};
    warp.arrived |= 1u << lane;
    try_to_end(warp, lane);
    suspend("its warp");
}

uint64_t shuffle_bits(unsigned mask, uint64_t bits, int source)
{
    Shuffle mine{bits, 0, source};
    in_warp(mine, mask);
    return mine.taken;
}

void meet_in_warpgroup(void *record, Combine combine)
{
    Warpgroup &group = running->block->warpgroups[running->number / WARPGROUP];
    if (group.arrived++ > 0 && group.combine != combine)
        fail("a warpgroup meets at different operations");
    group.combine = combine;
    group.records[running->number % WARPGROUP] = record;
    group.waiting.append(running);
    if (end_if_full(group, WARPGROUP) && combine)
        combine(group.records);
    suspend("its warpgroup");
}

int sync_named(int id, int threads, bool vote)
{
    Meeting &meeting = join_named(id, threads);
    meeting.votes += vote;
    meeting.waiting.append(running);
    end_if_full(meeting, running->block->live);
    suspend(id == 0 ? "its block" : "a named barrier");
    return running->votes;
}

void arrive_named(int id, int threads)
{
    // The device counts whole warps, so no lane can arrive twice before another has arrived once.
    meet_in_warp(~0u, nullptr, nullptr);
    end_if_full(join_named(id, threads), running->block->live);
}

void arrive_cluster()
{
    require_capability(90, "a cluster barrier");
    running->cluster_phase = cluster.phase;
    cluster.barrier.arrived++;
    cluster.phase += end_if_full(cluster.barrier, cluster.live);
}

void await_cluster()
{
    if (running->cluster_phase != cluster.phase)
        return yield();
    cluster.barrier.waiting.append(running);
    suspend("its cluster");
}

void leave_meetings()
{
    Warp &warp = own_warp();
    warp.live &= ~(1u << running->number % WARP);
    for (int lane = 0; warp.arrived && lane < WARP; lane++)
        if (warp.arrived >> lane & 1)
            try_to_end(warp, lane);
    end_if_full(running->block->barriers[0], --running->block->live);
    cluster.phase += end_if_full(cluster.barrier, --cluster.live);
}

} // namespace emulator
