#include "objects/chunk.h"

#include "objects/values.h"

#include <algorithm>
#include <span>

namespace forebay::python {
namespace {

constexpr size_t kMostRows = 10'000;
constexpr size_t kFullBytes = size_t{4} * 1024 * 1024;

} // namespace

bool Chunk::Buffer::append(const void *more, size_t count) {
  if (size + count > capacity) {
    const size_t wanted = std::max(size + count, 2 * capacity);
    void *larger = PyMem_Realloc(bytes, wanted);
    if (larger == nullptr) {
      PyErr_NoMemory();
      return false;
    }
    bytes = static_cast<char *>(larger);
    capacity = wanted;
  }
  std::copy_n(static_cast<const char *>(more), count, bytes + size);
  size += count;
  return true;
}

bool Chunk::is_full_for(const Parameters &row) const {
  return rows_ != 0 &&
         (row.size() != width_ || rows_ == kMostRows || values_.size + data_.size >= kFullBytes);
}

bool Chunk::add(const Parameters &row) {
  for (const forebay_value &value : std::span(row.data(), row.size())) {
    if (!data_.append(value.data, value.size)) {
      return false;
    }
  }
  if (!values_.append(row.data(), row.size() * sizeof(forebay_value))) {
    return false;
  }
  width_ = row.size();
  ++rows_;
  return true;
}

const forebay_value *Chunk::seal() {
  auto *values = reinterpret_cast<forebay_value *>(values_.bytes);
  const char *data = data_.bytes;
  for (forebay_value &value : std::span(values, rows_ * width_)) {
    value.data = data;
    data += value.size;
  }
  return values;
}

void name_row(int64_t number) {
  const SavedException failure;
  const Ref arguments(PyObject_GetAttrString(failure.get(), "args"));
  PyObject *sqlstate = nullptr;
  PyObject *message = nullptr;
  if (!arguments || PyArg_ParseTuple(arguments.get(), "UU", &sqlstate, &message) == 0) {
    return;
  }
  const Ref named(Py_BuildValue(
      "ON", sqlstate,
      PyUnicode_FromFormat("%U (parameter row %lld)", message, static_cast<long long>(number))));
  if (named) {
    PyObject_SetAttrString(failure.get(), "args", named.get());
  }
}

} // namespace forebay::python
