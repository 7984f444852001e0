// What the emulated runtime keeps between calls: contexts, streams, events and graphs.
#pragma once

#include "cuda.h"
#include "machine.h"

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

namespace emulator {

constexpr int MAX_DEVICES = 8;

// One step in a stream. It returns false, having done nothing, while it still has to wait.
using Work = std::function<bool()>;
using Pending = std::deque<Work>;
using Nodes = std::set<size_t>;

struct Node {
    Work work;
    Nodes dependencies;
    size_t depth; // the longest chain of nodes before it
};

} // namespace emulator

// A device's primary context. As in CUDA, a reset keeps its address and changes its id.
struct CUctx_st {
    bool is_active;
    unsigned long long id;
};

struct CUgraph_st {
    unsigned long long capture_id;
    cudaStreamCaptureMode mode;
    bool is_invalidated;
    std::vector<cudaStream_t> streams; // that the capture has reached, from its origin on
    std::vector<emulator::Node> nodes;
    std::vector<std::shared_ptr<void>> user_objects;
};

struct CUstream_st {
    int device;
    unsigned long long id, context_id; // the latter is 0 for a built-in stream, and after its destruction
    std::shared_ptr<emulator::Pending> pending;
    cudaGraph_t capture;
    emulator::Nodes last_nodes; // in a capture, those that the next node will depend on
};

namespace emulator {

// Guards all of this, and lets one kernel run at a time.
extern std::recursive_mutex runtime_lock;

unsigned long long next_id();

// ---- contexts.cpp ----

// Creates the context of the current device, as most runtime calls do, and gives that device's number.
cudaError_t use_context(int *device);
CUctx_st &context_of(int device);
bool is_forked_child();

// ---- streams.cpp ----

// The stream that a handle stands for on the current device. Aborts if it has been destroyed.
CUstream_st &resolve(cudaStream_t handle);
// Refuses the stream of another device than the current one.
cudaError_t enqueue(cudaStream_t handle, Work work);

// ---- graphs.cpp ----

cudaError_t add_node(CUstream_st &stream, Work work);
// The capture with this id, or null once it has ended.
cudaGraph_t running_capture(unsigned long long id);
// For a call that no stream in a capture allows. It invalidates the capture.
cudaError_t forbid_capture(CUstream_st &stream);
// The same for a call that is allowed beside a capture only in the relaxed mode, such as cudaMalloc.
cudaError_t check_unsafe_call();

// ---- memory.cpp ----

void free_memory_of(int device);
CUresult get_pointer_attributes(unsigned count, CUpointer_attribute *names, void **values, CUdeviceptr pointer);

} // namespace emulator
