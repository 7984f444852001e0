#include "interpreter.h"

#include "running_calls.h"

#include <chrono>
#include <stdexcept>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

using std::chrono::steady_clock;

/* Taking the GIL from a busy thread costs 5 ms, so signals are looked for no more often than this. */
constexpr std::chrono::milliseconds SIGNAL_INTERVAL{40};

thread_local struct {
    PyThreadState *python_state; /* null outside a library_call */
    steady_clock::time_point next_signal_check;
    bool handler_raised;
} this_thread;

/* Up to version 3.13, an exiting Python ends any other thread that asks for the GIL with pthread_exit. Unwinding
 * through C++ destructors would abort the process, so the thread is parked instead, as later versions do. */
[[gnu::noinline]] void take_gil()
{
    struct park_if_unwound {
        bool unwound = true;
        ~park_if_unwound()
        {
            if (unwound)
                park_thread();
        }
    } guard;
    PyEval_RestoreThread(this_thread.python_state);
    guard.unwound = false;
}

/* Python runs signal handlers on this thread alone. */
bool is_main_thread()
{
    return syscall(SYS_gettid) == getpid();
}

} // namespace

void refuse_in_signal_handler()
{
    if (this_thread.python_state)
        throw std::runtime_error("crout can't be called from a signal handler that interrupted it");
}

library_call::library_call() : outer_state(this_thread.python_state)
{
    this_thread.handler_raised = false;
    this_thread.python_state = PyEval_SaveThread();
    begin_call();
}

library_call::~library_call()
{
    end_call();
    take_gil();
    this_thread.python_state = outer_state;
}

python_call::python_call()
{
    take_gil();
    PyErr_Fetch(&type, &value, &traceback);
}

python_call::~python_call()
{
    PyErr_Restore(type, value, traceback);
    PyEval_SaveThread();
}

bool is_interrupted()
{
    if (!this_thread.handler_raised && steady_clock::now() >= this_thread.next_signal_check) {
        if (this_thread.python_state && is_main_thread()) {
            take_gil();
            this_thread.handler_raised = PyErr_CheckSignals() != 0;
            PyEval_SaveThread();
        }
        this_thread.next_signal_check = steady_clock::now() + SIGNAL_INTERVAL;
    }
    return this_thread.handler_raised || is_exiting();
}
