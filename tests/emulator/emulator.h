// Building blocks for intrinsics, and for the twins of the PTX wrappers.
#pragma once

#include "cuda_runtime_api.h"

#include <cstdint>
#include <cstring>

#pragma GCC visibility push(hidden)

struct uint3 {
    unsigned x, y, z;
};
extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace emulator {

// ---- The running thread ----

inline int thread_in_block()
{
    return int(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}

inline int lane()
{
    return thread_in_block() % 32;
}

int cluster_rank();
int cluster_size();

// Aborts, naming the block and the thread.
[[noreturn]] void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
int capability(); // 80 for 8.0
void require_capability(int least, const char *feature);
void require_alignment(const void *pointer, size_t bytes, const char *access);
void note_previous_kernel_awaited();

template <class To, class From> To bits_as(From from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

// ---- Waiting ----

// Lets the other threads of the cluster run.
void yield();
// The same from a thread that has done nothing since its last turn. When that is true of all, they are deadlocked.
void yield_idle(const char *awaited);

template <class Condition> void wait_until(const char *awaited, Condition holds)
{
    if (holds())
        return;
    yield();
    while (!holds())
        yield_idle(awaited);
}

// Barrier 0 to 15 of the block, for so many threads, or with 0 for all that have not returned. Counts true votes.
int sync_named(int id, int threads, bool vote = false);
void arrive_named(int id, int threads);
void arrive_cluster();
void await_cluster();

// ---- Exchange ----

using Combine = void (*)(void *const *records);
void meet_in_warp(unsigned mask, void *record, Combine combine);
void meet_in_warpgroup(void *record, Combine combine);

// Each lane of `mask` brings a record of its inputs and outputs. When all are there, Record::combine(Record *const *)
// runs once, over the 32 records by lane; those of absent lanes are null.
template <class Record> void in_warp(Record &mine, unsigned mask = ~0u)
{
    meet_in_warp(mask, &mine, [](void *const *all) { Record::combine(reinterpret_cast<Record *const *>(all)); });
}

// The same for the 128 threads of a warpgroup.
template <class Record> void in_warpgroup(Record &mine)
{
    meet_in_warpgroup(&mine, [](void *const *all) { Record::combine(reinterpret_cast<Record *const *>(all)); });
}

// ---- Shared memory ----

void *dynamic_shared_memory();
// Dynamic shared memory starts at address 1024. Static shared memory has addresses too wide for a matrix descriptor.
uint32_t to_shared_address(const void *pointer);
void *from_shared_address(uint32_t address);
// The same place in the dynamic shared memory of another block of the cluster.
void *in_block(int rank, const void *pointer);

// Sets bytes that must not be read yet to all ones, which is NaN in every floating-point type.
inline void poison(void *memory, size_t bytes)
{
    memset(memory, 0xff, bytes);
}

// ---- Asynchronous work, which is done as late as the device could do it ----

// A lambda that captures by value.
class Task {
  public:
    template <class Work> Task(Work work) : run([](const void *stored) { (*static_cast<const Work *>(stored))(); })
    {
        static_assert(sizeof(Work) <= sizeof closure && __is_trivially_copyable(Work));
        memcpy(closure, static_cast<const void *>(&work), sizeof work);
    }

    void operator()() const { run(closure); }

  private:
    alignas(16) unsigned char closure[104];
    void (*run)(const void *);
};

// Each thread has one queue of task groups for each of these.
enum Pipe { COPIES, BULK_COPIES, PRODUCTS, PIPE_COUNT };

void defer(Pipe pipe, const Task &task);
void commit(Pipe pipe);
void await_groups(Pipe pipe, int left_pending);

// The task runs when a thread waits for the barrier at this address, in whichever block. See Barrier::deliver.
void defer_to_barrier(const void *barrier, const Task &task);
bool run_one_deferred_to(const void *barrier);

constexpr size_t ARGUMENT_ALIGNMENT = 128;

// Copies the arguments, since the kernel may run later, or many times in a graph.
cudaError_t launch(const cudaLaunchConfig_t &config, const void *kernel, void (*body)(void *), const void *arguments,
                   size_t argument_bytes);

} // namespace emulator

#pragma GCC visibility pop
