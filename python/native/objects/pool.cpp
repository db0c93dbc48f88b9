#include "objects/pool.h"

#include "gil.h"
#include "objects/arguments.h"
#include "objects/connection.h"
#include "objects/errors.h"

#include <frameobject.h>
#include <structmember.h>

#include <array>

namespace forebay::python {
namespace {

struct Pool {
  PyObject base;
  forebay_pool handle;
};

struct KnownSite {
  PyCodeObject *code; // owned, so that no other code can take its address
  int instruction;
  uint64_t site;
};
std::array<KnownSite, 1021> known_sites;

int instruction_of(PyFrameObject *frame) {
#if PY_VERSION_HEX >= 0x030B0000
  return PyFrame_GetLasti(frame);
#else
  return frame->f_lasti;
#endif
}

uint64_t register_site(PyFrameObject *frame, PyCodeObject *code) {
  const Ref place(PyUnicode_FromFormat("%U:%d", code->co_filename, PyFrame_GetLineNumber(frame)));
  const Ref text(place ? PyUnicode_AsEncodedString(place.get(), "utf-8", "backslashreplace")
                       : nullptr);
  if (!text) {
    PyErr_Clear();
    return 0;
  }
  return forebay_site_register(PyBytes_AS_STRING(text.get()));
}

// The file and line that called `acquire`.
uint64_t calling_site() {
  PyFrameObject *frame = PyEval_GetFrame();
  if (frame == nullptr) {
    return 0;
  }
  PyCodeObject *code = PyFrame_GetCode(frame);
  const int instruction = instruction_of(frame);
  const uintptr_t key = reinterpret_cast<uintptr_t>(code) + static_cast<uintptr_t>(instruction);
  KnownSite &known = known_sites[key % known_sites.size()];
  if (known.code != code || known.instruction != instruction) {
    code = std::exchange(known, {code, instruction, register_site(frame, code)}).code;
  }
  const uint64_t site = known.site;
  Py_XDECREF(code);
  return site;
}

// Keeps its place in the queue while signal handlers run.
int32_t wait_in_line(forebay_pool pool, const forebay_request &request, forebay_conn &conn,
                     forebay_error **error) {
  const int64_t patience = patience_ms();
  if (patience == FOREBAY_FOREVER) {
    return without_gil([&] { return forebay_acquire(pool, &request, &conn, error); });
  }
  forebay_wait wait = 0;
  const auto go_on = [&] {
    const int32_t status =
        wait != 0 ? FOREBAY_OK
                  : forebay_wait_start(pool, &request, nullptr, nullptr, nullptr, &wait, error);
    return status == FOREBAY_OK ? forebay_wait_finish(wait, patience, &conn, error) : status;
  };
  for (;;) {
    const int32_t status = without_gil(go_on);
    if (status != FOREBAY_WOULD_BLOCK) {
      return status;
    }
    if (PyErr_CheckSignals() != 0) {
      forebay_wait_cancel(wait, nullptr);
      return FOREBAY_CANCELLED;
    }
  }
}

PyObject *acquire(Pool *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  forebay_request request{.struct_size = sizeof request, .timeout_ms = FOREBAY_POOL_DEFAULT};
  PyObject *timeout = nullptr;
  if ((count != 0 || keywords != nullptr) &&
      !(Arguments{values, count, keywords}.only("acquire", "timeout", timeout) &&
        read_timeout(timeout, request.timeout_ms))) {
    return nullptr;
  }
  request.site = calling_site();
  forebay_conn conn = 0;
  forebay_error *error = nullptr;
  int32_t status = forebay_try_acquire(self->handle, &request, &conn, &error);
  if (status == FOREBAY_WOULD_BLOCK) {
    status = wait_in_line(self->handle, request, conn, &error);
  }
  if (status == FOREBAY_OK) {
    return make_connection(as_object(self), conn);
  }
  return PyErr_Occurred() != nullptr ? nullptr : fail(error);
}

void destroy(Pool *self) {
  forebay_pool_close(self->handle, 0, nullptr);
  free_object(as_object(self));
}

PyMethodDef methods[] = {{"acquire", method(acquire), kFastCall,
                          "acquire($self, /, timeout=None)\n--\n\n"
                          "Borrows a connection. 0 does not wait, -1 waits for ever, and None "
                          "waits for the pool's `timeout`."},
                         {}};

PyMemberDef members[] = {{"_handle", T_ULONGLONG, offsetof(Pool, handle), 0, nullptr}, {}};

PyType_Slot slots[] = {
    {Py_tp_dealloc, slot(destroy)}, {Py_tp_methods, methods}, {Py_tp_members, members}, {}};

} // namespace

bool add_pool_type(PyObject *module) {
  return add_type(module, {"forebay._native.PoolBase", sizeof(Pool), 0,
                           kFinalType | Py_TPFLAGS_BASETYPE, slots}) != nullptr;
}

} // namespace forebay::python
