#include "integers.h"

namespace nb = nanobind;

crout_status exact_integers::add_determinants(crout_view a)
{
    held.resize(held.size() + (size_t)a.count);
    return crout_det_exact(nullptr, a, held.data() + held.size() - a.count);
}

nb::list exact_integers::to_python() const
{
    nb::object from_bytes = nb::handle((PyObject *)&PyLong_Type).attr("from_bytes");
    nb::list made;
    for (const crout_integer &each : held) {
        nb::object magnitude =
            each.limb_count <= 1
                ? nb::int_(each.limb_count ? each.limbs[0] : 0)
                : from_bytes(nb::bytes((const char *)each.limbs, (size_t)each.limb_count * sizeof *each.limbs),
                             "little");
        made.append(each.sign < 0 ? -magnitude : magnitude);
    }
    return made;
}
