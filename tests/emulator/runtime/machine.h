// The emulated device, and the state of the cluster that is running on it.
#pragma once

#include "emulator.h"

#include <unordered_map>
#include <vector>

namespace emulator {

struct Device {
    int count, capability, multiprocessors, largest_cluster, shared_bytes, driver_version;
    int granted_multiprocessors; // to this process, which under MPS is fewer than the attribute says
    bool is_for_data_centres;    // with fast FP64, and more shared memory and threads
    size_t memory_bytes;
    bool reversed, reads_any_memory;
    int old_devices; // a bit for each device that is too old for the kernels
};

const Device &device();
// Keeps a failure for cudaGetLastError, and returns it.
cudaError_t noted(cudaError_t error);
// Whether this process may use the device with this number.
cudaError_t check_device(int number);
bool is_old(int number);

// Memory that ends at a page that can't be touched, and follows another. Null if there is none.
char *map_guarded(size_t bytes);
void unmap_guarded(char *memory, size_t bytes);
bool is_poison(const char *from, const char *to);

constexpr int WARP = 32, WARPGROUP = 128, MAX_THREADS = 1024, MAX_BLOCKS = 32, NAMED_BARRIERS = 16;

struct TaskGroups {
    std::vector<Task> tasks;
    std::vector<size_t> ends; // of the committed groups
};

struct Thread {
    void *stack_pointer;
    Thread *next;
    struct Block *block;
    uint3 index;
    int number;
    const char *awaited; // null once it has returned
    int votes;
    unsigned cluster_phase;
    bool awaited_previous_kernel;
    TaskGroups pipes[PIPE_COUNT];
};

struct ThreadList {
    Thread *first = nullptr, *last = nullptr;

    void append(Thread *thread)
    {
        thread->next = nullptr;
        (first ? last->next : first) = thread;
        last = thread;
    }
};

struct Meeting {
    ThreadList waiting;
    int arrived = 0, expected = 0, votes = 0;
};

struct Warp {
    unsigned live, arrived;
    struct {
        Thread *thread;
        unsigned mask;
        void *record;
        Combine combine;
    } arrivals[WARP];
};

struct Warpgroup : Meeting {
    void *records[WARPGROUP];
    Combine combine;
};

struct Block {
    uint3 index;
    int rank, live;
    char *shared, *shared_end; // of the dynamic memory, and of its mapping
    Meeting barriers[NAMED_BARRIERS];
    Warp warps[MAX_THREADS / WARP];
    Warpgroup warpgroups[MAX_THREADS / WARPGROUP];
};

struct BarrierTasks {
    std::vector<Task> tasks;
    size_t done = 0;
};

struct Cluster {
    int size, live;
    size_t shared_bytes;
    bool launched_early;
    void (*body)(void *);
    void *arguments;
    Block blocks[MAX_BLOCKS];
    Meeting barrier;
    unsigned phase;
    std::unordered_map<const void *, BarrierTasks> deferred;
};

extern Cluster &cluster;
extern Thread *running;

// Runs every thread of `cluster` to its end.
void run_cluster();
// Leaves the running thread until someone wakes it.
void suspend(const char *awaited);
// Empties the list, and runs its threads next. So a warp gets as far ahead of the others as barriers let it.
void wake(ThreadList &threads);
// Ends the meetings that were waiting only for the running thread, which has returned.
void leave_meetings();

} // namespace emulator
