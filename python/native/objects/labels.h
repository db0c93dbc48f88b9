#pragma once

// Converts labels between Python and forebay.h.

#include "cpython.h"

#include <forebay.h>

#include <vector>

namespace forebay::python {

// The labels of a mapping. They point into objects that cannot change while the GIL is released.
class Labels {
public:
  enum class Use { request, change }; // in a change, None removes a label

  // Null and None give no labels.
  bool read(PyObject *mapping, Use use);

  const forebay_label *data() const { return labels_.data(); }
  size_t size() const { return labels_.size(); }

private:
  Ref snapshot_;
  std::vector<forebay_label> labels_;
};

PyObject *dict_of(const forebay_label *labels, size_t count);

} // namespace forebay::python
