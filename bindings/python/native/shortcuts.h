/* Repeating a call on PyTorch's or CuPy's arrays. Python takes far longer over a small call's shapes and types than the
 * library takes to start it, and arguments of the same layouts always come to the same plan. */
#ifndef CROUT_PYTHON_SHORTCUTS_H
#define CROUT_PYTHON_SHORTCUTS_H

#include "call.h"

#include <string>
#include <unordered_map>

/* An allocation costs as much as a small call, so the reports of successive calls in one stream share an array. A graph
 * would go on writing to its place after that array has been freed, so a call in a capture gets its own. */
struct record_slab {
    static constexpr size_t RECORDS = 64;
    nanobind::object make; /* None if the plan has no small report, or what makes an array of RECORDS of them */
    nanobind::object is_capturing;
    size_t record_bytes;
    nanobind::object array = {};
    char *address = nullptr;
    void *stream = nullptr;
    size_t used = RECORDS;
};

struct plan {
    request asked;
    batch work; /* the arrays among the arguments, in order, and then the outputs */
    conditions under;
    const memory_pool *pool;
    nanobind::object pool_owner;
    nanobind::object stream; /* None on the host, or a function that gives the stream, or None to decline */
    nanobind::tuple makers;  /* a function that makes each output */
    nanobind::object pack;   /* makes the result of the outputs, and of the place in the slab if it is used */
    mutable record_slab slab;
};

/* The plans of one function. The GIL guards them. */
class shortcuts {
  public:
    /* The result, or None if there is no plan for these arguments or a verdict is bad. With `shares`, its report
     * may lie in a slab. */
    nanobind::object run(nanobind::tuple arguments, nanobind::dict keywords, bool shares) const;
    /* Keeps a plan, unless an argument is neither a plain array of the two kinds nor a simple constant. */
    void add(nanobind::tuple arguments, nanobind::dict keywords, plan made);

    /* These name the two classes. PyTorch's counts only if it has DLPack's table of C functions. */
    static void know_tensors(nanobind::handle class_);
    static void know_cupy_arrays(nanobind::handle class_);

  private:
    struct entry {
        plan made;
        std::vector<nanobind::object> constants; /* keys hold their addresses, which must not be reused */
    };
    std::unordered_map<std::string, std::shared_ptr<const entry>> entries;
};

#endif
