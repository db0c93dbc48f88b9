// All of forebay.h, for any language that SWIG knows. docs/bindings.md says how to add one.
//
// The rules go by the types and names of parameters, so a new function needs no line here. Only
// numbers and flat lists of values reach the language, and so no pointer outlives its call. A
// parameter that no rule knows, such as a callback, is left to SWIG, which makes it opaque.

%begin %{
#include "call.h"
%}

%include <stdint.i>
%include <exception.i>

%apply long long { int64_t, uint64_t, size_t };

// From the include path: one for each language.
%include "language.i"

// Only a language with static types defines these.
#ifndef FOREBAY_DECLARE_LIST
#define FOREBAY_DECLARE_LIST(PATTERN)
#define FOREBAY_DECLARE_TEXT(PATTERN)
#endif

%define FOREBAY_INPUT(PATTERN, CONVERSION)
%typemap(in) PATTERN (Frame _global_frame) {
  forebay::binding::Call &call = _global_frame.call();
  CONVERSION;
  if (call.refusal != nullptr) {
    SWIG_exception(SWIG_ValueError, call.refusal);
  }
}
%typemap(freearg) PATTERN ""
%enddef

%define FOREBAY_TEXT_INPUT(PATTERN, CONVERSION)
FOREBAY_DECLARE_TEXT(PATTERN)
FOREBAY_INPUT(PATTERN, const forebay_value text = FOREBAY_READ_ONE($input); CONVERSION)
%enddef

%define FOREBAY_LIST_INPUT(PATTERN, CONVERSION)
FOREBAY_DECLARE_LIST(PATTERN)
FOREBAY_INPUT(PATTERN, const forebay::binding::Values list = FOREBAY_READ_LIST($input); CONVERSION)
%enddef

FOREBAY_TEXT_INPUT(const char *, $1 = const_cast<char *>(call.text(text)))
FOREBAY_TEXT_INPUT((const char *sql, size_t sql_size),
                   $1 = const_cast<char *>(text.data); $2 = text.size)
FOREBAY_LIST_INPUT(const forebay_request *, $1 = call.request(list))
FOREBAY_LIST_INPUT((const forebay_option *options, size_t option_count),
                   $1 = call.pairs<forebay_option>(list); $2 = list.size() / 2)
FOREBAY_LIST_INPUT((const forebay_label *labels, size_t label_count),
                   $1 = call.pairs<forebay_label>(list); $2 = list.size() / 2)
FOREBAY_LIST_INPUT((const forebay_value *parameters, size_t parameter_count),
                   $1 = list.data(); $2 = list.size())
FOREBAY_LIST_INPUT((const forebay_value *arguments, size_t argument_count),
                   $1 = list.data(); $2 = list.size())
// The number of rows, the width of each, and then their values.
FOREBAY_LIST_INPUT((const forebay_value *values, size_t row_count, size_t parameter_count),
                   $2 = list[0].integer; $3 = list[1].integer; $1 = list.data() + 2)

// Outputs take no argument. They make up the reply, in order.
%define FOREBAY_OUTPUT(PATTERN, SETUP)
%typemap(in, numinputs=0) PATTERN (Frame _global_frame) {
  forebay::binding::Call &call = _global_frame.call();
  SETUP;
}
%typemap(freearg) PATTERN ""
%enddef

FOREBAY_OUTPUT(forebay_error **, $1 = call.checked())
FOREBAY_OUTPUT(int32_t *, $1 = call.output<$*1_ltype>())
%apply int32_t * {
  int64_t *, uint64_t *, forebay_stats *, forebay_progress *, forebay_result **, forebay_run **,
  forebay_label_list **, forebay_node_list **, forebay_recovery **
};
FOREBAY_OUTPUT((char *name, size_t capacity),
               auto *name = call.output<forebay::binding::Name>();
               $1 = name->data(); $2 = name->size())
%apply (char *name, size_t capacity) { (char *address, size_t capacity) };
FOREBAY_OUTPUT((forebay_pool *pools, size_t capacity, size_t *count),
               auto *pools = call.output<forebay::binding::Pools>();
               $1 = pools->handles.data(); $2 = pools->handles.size(); $3 = &pools->count)

// A run is the one pointer that a language holds, as a number, for the length of one method.
%apply long long { forebay_run *, const forebay_run * };
%typemap(in) forebay_run *, const forebay_run * {
  $1 = reinterpret_cast<forebay_run *>(FOREBAY_READ_NUMBER($input));
}

%define FOREBAY_REPLY(TYPE)
%typemap(out) TYPE (Frame _global_frame) {
  _global_frame.call().finish($1);
  FOREBAY_WRITE_REPLY($result);
}
%enddef

FOREBAY_REPLY(int32_t)
FOREBAY_REPLY(const char *)

// A language's %exception, which may let go of an interpreter's lock, is spared for these.
%noexception forebay_conn_cancel;
%noexception forebay_conn_check;
%noexception forebay_conn_txn;
%noexception forebay_run_start;
%noexception forebay_run_time_left;
%noexception forebay_run_free;
%noexception forebay_try_acquire;
%noexception forebay_try_release;
%noexception forebay_txn_begin;
%noexception forebay_wait_start;

// SWIG renames a parameter whose name is a keyword, which is no cause for a warning.
#pragma SWIG nowarn=SWIGWARN_PARSE_KEYWORD

%rename("%(regex:/^(?:forebay|FOREBAY)_(.*)/\\1/)s", regextarget=1) "^(forebay|FOREBAY)_";
%rename("$ignore", %$isclass) "";
// The rules above read, fill in and free these structs.
%rename("$ignore", regextarget=1) "^forebay_(error_.*|fail|.*_init|(?!run_).*_free)$";

%include "forebay.h"
