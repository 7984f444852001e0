#include "shortcuts.h"

#include <utility>

namespace nb = nanobind;

namespace {

constexpr size_t MAX_PLANS = 256;

/* The start of DLPack's DLPackExchangeAPI, in version 1. */
struct exchange_table {
    uint32_t major, minor;
    const void *older, *allocate, *export_owned, *import_owned;
    int (*describe)(void *tensor, nb::dlpack::dltensor *description);
};

/* These objects last as long as the process. */
PyObject *tensor_class, *cupy_class;
const exchange_table *tensor_table;

nb::handle interned(const char *name)
{
    return PyUnicode_InternFromString(name);
}

bool describe_tensor(nb::handle tensor, nb::dlpack::dltensor &found)
{
    if (tensor_table->describe(tensor.ptr(), &found) == 0)
        return true;
    PyErr_Clear(); /* the general path says what is wrong */
    return false;
}

void *address_in(nb::handle cupy_pointer)
{
    static const nb::handle ptr = interned("ptr");
    return PyLong_AsVoidPtr(nb::getattr(cupy_pointer, ptr).ptr());
}

nb::object pointer_of(nb::handle cupy_array)
{
    static const nb::handle data = interned("data");
    return nb::getattr(cupy_array, data);
}

/* All that a plan depends on, as bytes, and the addresses of the arrays. */
struct signature {
    std::string key;
    std::array<void *, MAX_ARRAYS> addresses = {};
    size_t arrays = 0;
    std::vector<nb::object> *constants = nullptr;

    template <class T> void add_bytes(const T *values, size_t count = 1)
    {
        key.append((const char *)values, count * sizeof(T));
    }

    void add_identity(nb::handle constant)
    {
        uintptr_t address = (uintptr_t)constant.ptr();
        add_bytes(&address);
        if (constants)
            constants->push_back(nb::borrow(constant));
    }

    void add_integers(nb::handle tuple)
    {
        for (Py_ssize_t i = 0, size = PyTuple_Size(tuple.ptr()); i < size; i++) {
            Py_ssize_t value = PyLong_AsSsize_t(PyTuple_GetItem(tuple.ptr(), i));
            add_bytes(&value);
        }
    }

    bool add_tensor(nb::handle tensor)
    {
        static const nb::handle requires_grad = interned("requires_grad"), is_neg = interned("is_neg"),
                                is_conj = interned("is_conj");
        nb::dlpack::dltensor found;
        if (!describe_tensor(tensor, found) || nb::getattr(tensor, requires_grad).is(Py_True) ||
            tensor.attr(is_neg)().is(Py_True) ||
            (found.dtype.code == (uint8_t)nb::dlpack::dtype_code::Complex && tensor.attr(is_conj)().is(Py_True)))
            return false;
        add_bytes(&found.device);
        add_bytes(&found.dtype);
        add_bytes(&found.ndim);
        add_bytes(found.shape, found.ndim);
        add_bytes(found.strides, found.ndim);
        addresses[arrays++] = (char *)found.data + found.byte_offset;
        return true;
    }

    bool add_cupy_array(nb::handle array)
    {
        static const nb::handle dtype = interned("dtype"), shape = interned("shape"), strides = interned("strides"),
                                device_id = interned("device_id");
        nb::object pointer = pointer_of(array), sizes = nb::getattr(array, shape);
        const Py_ssize_t numbers[] = {nb::cast<Py_ssize_t>(nb::getattr(pointer, device_id)), PyTuple_Size(sizes.ptr())};
        add_identity(nb::getattr(array, dtype));
        add_bytes(numbers, 2);
        add_integers(sizes);
        add_integers(nb::getattr(array, strides));
        addresses[arrays++] = address_in(pointer);
        return true;
    }

    bool add(nb::handle argument)
    {
        PyObject *raw = argument.ptr(), *class_ = argument.type().ptr();
        add_identity(class_);
        if (class_ == tensor_class || class_ == cupy_class)
            return arrays < MAX_ARRAYS && (class_ == tensor_class ? add_tensor(argument) : add_cupy_array(argument));
        if (PyTuple_CheckExact(raw)) {
            Py_ssize_t size = PyTuple_Size(raw);
            add_bytes(&size);
            for (Py_ssize_t i = 0; i < size; i++)
                if (!add(PyTuple_GetItem(raw, i)))
                    return false;
            return true;
        }
        add_identity(argument);
        return argument.is_none() || PyBool_Check(raw) || PyLong_CheckExact(raw) || PyUnicode_CheckExact(raw);
    }

    bool add_all(const nb::tuple &arguments, const nb::dict &keywords)
    {
        key.reserve(256);
        if (!add(arguments))
            return false;
        for (auto [name, value] : keywords)
            if (!add(name) || !add(value))
                return false;
        return true;
    }
};

/* Appends a new output, and returns whether it is of a plain class. */
bool make_output(nb::handle make, nb::list &outputs, char *&address)
{
    nb::object output = make();
    nb::dlpack::dltensor made;
    if (output.type().is(cupy_class))
        made.data = address_in(pointer_of(output));
    else if (!output.type().is(tensor_class) || !describe_tensor(output, made))
        return false;
    address = (char *)made.data + made.byte_offset;
    outputs.append(output);
    return true;
}

/* The same for a place in the slab, which is appended with its index. */
bool take_record(record_slab &slab, void *stream, nb::list &outputs, char *&address)
{
    if (slab.used < record_slab::RECORDS && slab.stream == stream) {
        outputs.append(slab.array);
    } else {
        if (!make_output(slab.make, outputs, address))
            return false;
        /* Freeing the old array may release the GIL, so that comes last. */
        nb::object old = std::exchange(slab.array, outputs[outputs.size() - 1]);
        slab.address = address, slab.stream = stream, slab.used = 1;
        outputs.append(0);
        return true;
    }
    address = slab.address + slab.used * slab.record_bytes;
    outputs.append(slab.used++);
    return true;
}

} // namespace

void shortcuts::know_tensors(nb::handle class_)
{
    nb::object capsule = nb::getattr(class_, "__dlpack_c_exchange_api__", nb::none());
    if (!PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api"))
        return;
    tensor_table = (const exchange_table *)PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api");
    if (tensor_table->major == 1 && tensor_table->describe)
        tensor_class = class_.inc_ref().ptr();
}

void shortcuts::know_cupy_arrays(nb::handle class_)
{
    cupy_class = class_.inc_ref().ptr();
}

void shortcuts::add(nb::tuple arguments, nb::dict keywords, plan made)
{
    auto kept = std::make_shared<entry>(entry{std::move(made), {}});
    signature given;
    given.constants = &kept->constants;
    if (!given.add_all(arguments, keywords))
        return;
    if (entries.size() == MAX_PLANS)
        entries.clear();
    entries[given.key] = kept;
}

nb::object shortcuts::run(nb::tuple arguments, nb::dict keywords, bool shares) const
{
    signature given;
    if (entries.empty() || !given.add_all(arguments, keywords))
        return nb::none();
    auto found = entries.find(given.key);
    if (found == entries.end())
        return nb::none();
    /* Other threads may clear the plans whenever the GIL is released. */
    std::shared_ptr<const entry> kept = found->second;
    const plan &known = kept->made;

    batch work = known.work;
    for (size_t i = 0; i < given.arrays; i++)
        work.move(i, given.addresses[i]);
    conditions under = known.under;
    if (!known.stream.is_none()) {
        nb::object stream = known.stream();
        if (stream.is_none())
            return stream;
        under.stream = PyLong_AsVoidPtr(stream.ptr());
    }
    record_slab &slab = known.slab;
    /* The default stream can't be captured. */
    shares = shares && !slab.make.is_none() && (!under.stream || slab.is_capturing().is(Py_False));
    nb::list outputs;
    for (size_t i = 0, count = known.makers.size(); i < count; i++) {
        char *address = nullptr;
        if (!(shares && i + 1 == count ? take_record(slab, under.stream, outputs, address)
                                       : make_output(known.makers[i], outputs, address)))
            return nb::none();
        work.move(given.arrays + i, address);
    }
    return run_from_python(known.asked, work, under, known.pool) ? nb::none() : known.pack(outputs);
}
