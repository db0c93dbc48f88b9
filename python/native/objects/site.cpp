#include "objects/site.h"

#include <forebay.h>
#include <frameobject.h>

#include <array>

namespace forebay::python {
namespace {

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

} // namespace

uint64_t site_of(PyFrameObject *frame) {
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

uint64_t outer_site() {
  PyFrameObject *inner = PyEval_GetFrame();
  PyFrameObject *outer = inner == nullptr ? nullptr : PyFrame_GetBack(inner);
  const Ref owned(as_object(outer));
  return site_of(outer);
}

} // namespace forebay::python
