// Addresses in shared memory, and the asynchronous work that fills it.
#include "machine.h"

namespace emulator {
namespace {

constexpr uint32_t DYNAMIC_START = 1024, STATIC_MIDDLE = 3u << 29;
constexpr intptr_t STATIC_REACH = 1 << 28;

// Static shared memory is this library's static storage, so it lies near this.
alignas(1024) char static_anchor;

bool is_dynamic(const void *pointer)
{
    return uintptr_t(pointer) - uintptr_t(running->block->shared) <= cluster.shared_bytes;
}

} // namespace

int cluster_rank()
{
    return running->block->rank;
}

int cluster_size()
{
    return cluster.size;
}

void *dynamic_shared_memory()
{
    return running->block->shared;
}

uint32_t to_shared_address(const void *pointer)
{
    if (is_dynamic(pointer))
        return DYNAMIC_START + uint32_t(static_cast<const char *>(pointer) - running->block->shared);
    const intptr_t distance = intptr_t(pointer) - intptr_t(&static_anchor);
    if (distance < -STATIC_REACH || distance > STATIC_REACH)
        fail("%p is not in this block's shared memory", pointer);
    return STATIC_MIDDLE + uint32_t(distance);
}

void *from_shared_address(uint32_t address)
{
    if (address >= STATIC_MIDDLE - STATIC_REACH)
        return reinterpret_cast<void *>(intptr_t(&static_anchor) + int32_t(address - STATIC_MIDDLE));
    if (address - DYNAMIC_START > cluster.shared_bytes)
        fail("shared address %u is outside the %zu bytes from %u", address, cluster.shared_bytes, DYNAMIC_START);
    return running->block->shared + (address - DYNAMIC_START);
}

void *in_block(int rank, const void *pointer)
{
    if (rank < 0 || rank >= cluster.size || cluster.blocks[rank].live == 0)
        fail("block %d of a cluster of %d has returned, or never was", rank, cluster.size);
    if (!is_dynamic(pointer))
        fail("%p is not in this block's dynamic shared memory", pointer);
    return cluster.blocks[rank].shared + (static_cast<const char *>(pointer) - running->block->shared);
}

void require_alignment(const void *pointer, size_t bytes, const char *access)
{
    if (uintptr_t(pointer) % bytes != 0)
        fail("%s, %p, is not aligned to %zu bytes", access, pointer, bytes);
}

void defer(Pipe pipe, const Task &task)
{
    running->pipes[pipe].tasks.push_back(task);
}

void commit(Pipe pipe)
{
    TaskGroups &groups = running->pipes[pipe];
    groups.ends.push_back(groups.tasks.size());
}

void await_groups(Pipe pipe, int left_pending)
{
    auto &[tasks, ends] = running->pipes[pipe];
    const int due = int(ends.size()) - left_pending;
    if (due <= 0)
        return;
    const size_t done = ends[due - 1];
    for (size_t i = 0; i < done; i++)
        tasks[i]();
    tasks.erase(tasks.begin(), tasks.begin() + ptrdiff_t(done));
    ends.erase(ends.begin(), ends.begin() + due);
    for (size_t &end : ends)
        end -= done;
}

void defer_to_barrier(const void *barrier, const Task &task)
{
    cluster.deferred[barrier].tasks.push_back(task);
}

bool run_one_deferred_to(const void *barrier)
{
    auto &[tasks, done] = cluster.deferred[barrier];
    if (tasks.empty())
        return false;
    const Task task = tasks[done++];
    if (done == tasks.size()) {
        tasks.clear();
        done = 0;
    }
    task();
    return true;
}

} // namespace emulator
