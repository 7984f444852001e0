/* Integers of any size that the library has made. */
#ifndef CROUT_PYTHON_INTEGERS_H
#define CROUT_PYTHON_INTEGERS_H

#include <crout.h>
#include <nanobind/nanobind.h>
#include <vector>

class exact_integers {
  public:
    exact_integers() = default;
    exact_integers(const exact_integers &) = delete;
    exact_integers &operator=(const exact_integers &) = delete;
    ~exact_integers() { crout_integers_free(held.data(), (int64_t)held.size()); }

    /* Appends the members' determinants. It runs without the GIL. */
    crout_status add_determinants(crout_view a);
    nanobind::list to_python() const;

  private:
    std::vector<crout_integer> held;
};

#endif
