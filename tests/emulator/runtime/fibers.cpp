// Threads as fibers: they run one at a time, each until it has to wait.
#include "machine.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

// Saves the registers that a call must keep, stores the stack pointer in *from, and resumes the stack `to`.
extern "C" void emulator_switch_stack(void **from, void *to);
asm(R"(
    .pushsection .text
    .globl emulator_switch_stack
    .hidden emulator_switch_stack
    .type emulator_switch_stack, @function
emulator_switch_stack:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
    .popsection
)");

namespace emulator {

// Never destroyed, because contexts may launch kernels while the process exits.
Cluster &cluster = *new Cluster();
Thread *running;

namespace {

constexpr size_t STACK_BYTES = 256 << 10;
constexpr int SAVED_REGISTERS = 6;

Thread *pool[MAX_BLOCKS * MAX_THREADS];
int thread_count, idle_turns;
ThreadList ready;
void *host_stack_pointer;

[[noreturn]] void report_deadlock()
{
    for (int first = 0, last = 0; first < thread_count; first = last) {
        const Thread &thread = *pool[first];
        while (last < thread_count && pool[last]->block == thread.block && pool[last]->awaited == thread.awaited)
            last++;
        fprintf(stderr, "block %u, threads %d to %d: %s%s\n", thread.block->index.x, thread.number,
                pool[last - 1]->number, thread.awaited ? "waiting for " : "returned",
                thread.awaited ? thread.awaited : "");
    }
    fail("deadlock");
}

void switch_to_next(void **from)
{
    Thread *next = ready.first;
    if (!next && cluster.live > 0)
        report_deadlock();
    if (!next)
        return emulator_switch_stack(from, host_stack_pointer);
    ready.first = next->next;
    running = next;
    threadIdx = next->index;
    blockIdx = next->block->index;
    if (from != &next->stack_pointer)
        emulator_switch_stack(from, next->stack_pointer);
}

// A fiber serves one thread after another, so that its stack is set up once.
[[noreturn]] void serve_threads()
{
    for (;;) {
        cluster.body(cluster.arguments);
        if (cluster.launched_early && !running->awaited_previous_kernel)
            fail("returned without await_previous_kernel()");
        for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
            if (!running->pipes[pipe].tasks.empty() || !running->pipes[pipe].ends.empty()) {
                commit(Pipe(pipe));
                await_groups(Pipe(pipe), 0);
            }
        leave_meetings();
        suspend(nullptr);
    }
}

Thread *new_fiber(int number)
{
    char *stack = map_guarded(STACK_BYTES);
    if (!stack)
        fail("no memory for a stack");
    // Tops are staggered, or they would all fall in the same cache sets.
    void **top = reinterpret_cast<void **>(stack + STACK_BYTES - size_t(number % 61) * 320);
    top[-2] = reinterpret_cast<void *>(serve_threads);
    Thread *thread = new Thread();
    thread->stack_pointer = top - 2 - SAVED_REGISTERS;
    return thread;
}

} // namespace

void run_cluster()
{
    const int per_block = int(blockDim.x * blockDim.y * blockDim.z);
    thread_count = 0;
    for (int rank = 0; rank < cluster.size; rank++)
        for (int number = 0; number < per_block; number++, thread_count++) {
            Thread *&thread = pool[thread_count];
            if (!thread)
                thread = new_fiber(thread_count);
            thread->block = &cluster.blocks[rank];
            thread->number = number;
            thread->index = {number % blockDim.x, number / blockDim.x % blockDim.y, number / blockDim.x / blockDim.y};
            thread->awaited_previous_kernel = false;
            thread->block->warps[number / WARP].live |= 1u << number % WARP;
            thread->block->live++;
        }
    cluster.live = thread_count;
    const bool reversed = device().reversed;
    for (int i = 0; i < thread_count; i++)
        ready.append(pool[reversed ? thread_count - 1 - i : i]);
    switch_to_next(&host_stack_pointer);
    running = nullptr;
}

void suspend(const char *awaited)
{
    idle_turns = 0;
    running->awaited = awaited;
    switch_to_next(&running->stack_pointer);
}

void wake(ThreadList &threads)
{
    if (!threads.first)
        return;
    threads.last->next = ready.first;
    if (!ready.first)
        ready.last = threads.last;
    ready.first = threads.first;
    threads = {};
}

void yield()
{
    ready.append(running);
    suspend("its turn");
}

void yield_idle(const char *awaited)
{
    running->awaited = awaited;
    if (++idle_turns > 2 * thread_count)
        report_deadlock();
    ready.append(running);
    switch_to_next(&running->stack_pointer);
}

void note_previous_kernel_awaited()
{
    running->awaited_previous_kernel = true;
}

void fail(const char *format, ...)
{
    fputs("emulator: ", stderr);
    if (running)
        fprintf(stderr, "block %u of %u, thread %d of %u: ", blockIdx.x, gridDim.x, running->number, blockDim.x);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    abort();
}

} // namespace emulator
