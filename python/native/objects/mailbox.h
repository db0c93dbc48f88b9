#pragma once

// Tells an event loop what has ended, from any thread, with or without the GIL.

#include "cpython.h"

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace forebay::python {

// Its descriptor is readable while it holds tickets.
class Tray {
public:
  explicit Tray(int descriptor) : descriptor_(descriptor) {}
  Tray(const Tray &) = delete;
  Tray &operator=(const Tray &) = delete;
  ~Tray();

  int descriptor() const { return descriptor_; }
  void post(uint64_t ticket);
  std::vector<uint64_t> take();

private:
  int descriptor_;
  std::mutex mutex_;
  std::vector<uint64_t> tickets_;
};

bool add_mailbox_type(PyObject *module);

// Null, with a TypeError, if `mailbox` is none. A wait's callback may outlast the mailbox.
std::shared_ptr<Tray> tray_of(PyObject *mailbox);

} // namespace forebay::python
