#pragma once

#include "cpython.h"

#include <forebay.h>

namespace forebay::python {

class Parameters;

// Rows of parameters for forebay_execute_many, copied, since an iterable may reuse its objects.
class Chunk {
public:
  // True if the rows so far must be sent before this one is added.
  bool is_full_for(const Parameters &row) const;
  bool add(const Parameters &row);

  // They last until `clear`, and nothing may be added before that.
  const forebay_value *seal();
  size_t rows() const { return rows_; }
  size_t width() const { return width_; }
  void clear() { rows_ = values_.size = data_.size = 0; }

private:
  struct Buffer {
    Buffer() = default;
    Buffer(const Buffer &) = delete;
    Buffer &operator=(const Buffer &) = delete;
    ~Buffer() { PyMem_Free(bytes); }

    bool append(const void *more, size_t count);

    char *bytes = nullptr;
    size_t size = 0;
    size_t capacity = 0;
  };

  Buffer values_;
  Buffer data_;
  size_t rows_ = 0;
  size_t width_ = 0;
};

// Adds the number of a row to the message of the current exception, as the library does.
void name_row(int64_t number);

} // namespace forebay::python
