#include "stack.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

/* The stack takes only address space until it is touched. Its lowest part is a guard. */
enum { STACK_BYTES = 16 << 20, GUARD_BYTES = 1 << 20 };

static pthread_key_t stacks;
static bool has_key;

static _Thread_local struct {
    void (*work)(void *);
    void *argument;
} pending;

static void release(void *stack)
{
    (void)munmap(stack, STACK_BYTES);
}

static void make_key(void)
{
    has_key = pthread_key_create(&stacks, release) == 0;
}

static void *stack_of_this_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pthread_once(&once, make_key) != 0 || !has_key)
        return NULL;
    void *stack = pthread_getspecific(stacks);
    if (stack)
        return stack;
    stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    if (mprotect(stack, GUARD_BYTES, PROT_NONE) == 0 && pthread_setspecific(stacks, stack) == 0)
        return stack;
    release(stack);
    return NULL;
}

static void run_pending(void)
{
    pending.work(pending.argument);
}

bool run_on_large_stack(void (*work)(void *), void *argument)
{
    ucontext_t here, there;
    if (getcontext(&there) != 0 || !(there.uc_stack.ss_sp = stack_of_this_thread()))
        return false;
    there.uc_stack.ss_size = STACK_BYTES;
    there.uc_link = &here;
    pending.work = work;
    pending.argument = argument;
    makecontext(&there, run_pending, 0);
    return swapcontext(&here, &there) == 0;
}
