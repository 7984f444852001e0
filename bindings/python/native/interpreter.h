/* Leaving the interpreter for a call of the library, and returning to it: the GIL, signals and Python's exit. */
#ifndef CROUT_PYTHON_INTERPRETER_H
#define CROUT_PYTHON_INTERPRETER_H

#include <nanobind/nanobind.h>

/* Releases the GIL for its lifetime. Unlike nanobind's guard, it is safe on a daemon thread while Python exits. */
class library_call {
  public:
    library_call();
    ~library_call();
    library_call(const library_call &) = delete;
    library_call &operator=(const library_call &) = delete;

  private:
    PyThreadState *outer_state; /* of the call that a signal handler has interrupted, or null */
};

/* Takes the GIL back for its lifetime, within a library_call. An exception that is pending is set aside meanwhile. */
class python_call {
  public:
    python_call();
    ~python_call();
    python_call(const python_call &) = delete;
    python_call &operator=(const python_call &) = delete;

  private:
    PyObject *type, *value, *traceback;
};

/* Throws inside a signal handler that has interrupted a call, because the thread's context is then in use. */
void refuse_in_signal_handler();

/* Whether the work is to stop, because a signal handler has raised an exception or Python is exiting. It is called
 * within a library_call, and is cheap enough to call at any rate. */
bool is_interrupted();

#endif
