#include "objects/arrow.h"

#include "objects/arguments.h"
#include "objects/borrow.h"
#include "objects/errors.h"

namespace forebay::python {
namespace {

constexpr const char *kCapsuleName = "arrow_array_stream";

struct ArrowResult {
  PyObject base;
  forebay_arrow *arrow;
};

PyTypeObject *arrow_type = nullptr;

// A reader that has taken the stream leaves it marked as released.
void destroy_capsule(PyObject *capsule) {
  auto *stream = static_cast<ArrowArrayStream *>(PyCapsule_GetPointer(capsule, kCapsuleName));
  if (stream->release != nullptr) {
    stream->release(stream);
  }
  PyMem_Free(stream);
}

PyObject *export_stream(ArrowResult *self, PyObject *const *values, Py_ssize_t count,
                        PyObject *keywords) {
  PyObject *ignored = nullptr;
  if (!Arguments{values, count, keywords}.only("__arrow_c_stream__", "requested_schema", ignored)) {
    return nullptr;
  }
  auto *stream = static_cast<ArrowArrayStream *>(PyMem_Calloc(1, sizeof(ArrowArrayStream)));
  Ref capsule(stream != nullptr ? PyCapsule_New(stream, kCapsuleName, destroy_capsule)
                                : PyErr_NoMemory());
  if (!capsule) {
    PyMem_Free(stream);
    return nullptr;
  }
  const auto open = [&](forebay_error **error) {
    return forebay_arrow_stream(self->arrow, stream, error);
  };
  return checked(open) ? capsule.release() : nullptr;
}

void destroy(ArrowResult *self) {
  forebay_arrow_free(self->arrow);
  free_object(as_object(self));
}

PyMethodDef methods[] = {{"__arrow_c_stream__", method(export_stream), kFastCall,
                          "__arrow_c_stream__($self, /, requested_schema=None)\n--\n\n"
                          "A new stream of all the rows, in the result's own schema."},
                         {}};

PyType_Slot slots[] = {
    {Py_tp_doc,
     const_cast<char *>("Rows as Arrow columns, for pyarrow, pandas, Polars or DuckDB.")},
    {Py_tp_dealloc, slot(destroy)},
    {Py_tp_methods, methods},
    {}};

} // namespace

bool add_arrow_type(PyObject *module) {
  arrow_type = add_type(module, {"forebay.ArrowResult", sizeof(ArrowResult), 0,
                                 kFinalType | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
  return arrow_type != nullptr;
}

PyObject *fetch_arrow(Borrow *connection, Py_hash_t kind, const forebay_result *block,
                      size_t first_row) {
  ArrowResult *self = PyObject_New(ArrowResult, arrow_type);
  if (self == nullptr) {
    return nullptr;
  }
  self->arrow = nullptr;
  Ref owned(as_object(self));
  const auto fetch = [&, conn = connection->handle](forebay_error **error) {
    return forebay_fetch_arrow(conn, block, first_row, &self->arrow, error);
  };
  return connection->run(kind, fetch) ? owned.release() : nullptr;
}

} // namespace forebay::python
