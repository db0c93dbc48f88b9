#pragma once

// Converts values between Python and forebay.h.

#include "cpython.h"

#include <forebay.h>

#include <array>

namespace forebay::python {

bool import_value_types();
bool is_timedelta(PyObject *object);

// The class that `Cursor.description` gives for a column type. Borrowed.
PyObject *type_code(int32_t type);

PyObject *to_python(const forebay_value &value, const forebay_column &column);

// A statement's parameters. They point into objects that cannot change while the GIL is released.
class Parameters {
public:
  Parameters() = default; // NOLINT(*-member-init): `read` fills as much of `few_` as is used
  Parameters(const Parameters &) = delete;
  Parameters &operator=(const Parameters &) = delete;
  ~Parameters() { PyMem_Free(many_); }

  // Call one of these, once. `objects` must outlive this.
  bool read(PyObject *const *objects, Py_ssize_t count);
  bool read_sequence(PyObject *sequence);

  const forebay_value *data() const { return many_ != nullptr ? many_ : few_.data(); }
  size_t size() const { return size_; }

private:
  bool convert(PyObject *object, forebay_value &value);
  bool convert_integer(PyObject *object, forebay_value &value);
  bool convert_decimal(PyObject *object, forebay_value &value);
  bool convert_datetime(PyObject *object, forebay_value &value);
  bool convert_uuid(PyObject *object, forebay_value &value);
  bool point_at(PyObject *text_or_bytes, int32_t type, forebay_value &value);
  // Owns `temporary` from now on.
  PyObject *keep(PyObject *temporary);
  bool refuse(const char *why) const;

  std::array<forebay_value, 16> few_;
  forebay_value *many_ = nullptr;
  size_t size_ = 0;
  Ref sequence_;
  Ref temporaries_;
};

// Whether `object` is a list of parameters rather than one of them.
bool is_parameter_sequence(PyObject *object);

} // namespace forebay::python
