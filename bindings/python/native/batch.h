/* Arrays with any number of leading dimensions, as the views of one or more calls. A view has one batch stride, so
 * dimensions are merged where every array allows it, and the rest become a loop. Nothing is copied. */
#ifndef CROUT_PYTHON_BATCH_H
#define CROUT_PYTHON_BATCH_H

#include "layout.h"

#include <array>
#include <string_view>

constexpr size_t MAX_ARRAYS = 5;

using call_views = std::array<crout_view, MAX_ARRAYS>;

class batch {
  public:
    /* A letter of `forms` for each array says what its last dimensions are: a matrix (m), which may be transposed (t)
     * or adjoint (h), a column (c), a row (r), or nothing, for one number a member (n).
     * A call takes the last dimension, whose reports are adjacent, or with `in_any_order` the longest. */
    batch(std::string_view forms, const std::vector<layout> &arrays, bool in_any_order = false);

    /* Puts another array of the same layout in the place of one. */
    void move(size_t index, void *data) { first[index].data = data; }

    int64_t calls() const;
    call_views views_for(int64_t call) const;

  private:
    struct dimension {
        int64_t size = 1;
        std::array<int64_t, MAX_ARRAYS> strides = {};
    };

    void add(size_t index, char form, const layout &array);
    void merge_dimensions(bool in_any_order);

    call_views first = {};
    std::vector<dimension> dimensions; /* the innermost first */
};

#endif
