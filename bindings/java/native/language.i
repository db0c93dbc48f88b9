%module Native

%{
#include "wire.h"
using forebay::java::Frame;
%}

#define FOREBAY_READ_LIST(input) _global_frame.read(jenv, input)
#define FOREBAY_READ_ONE(input) _global_frame.read(jenv, input)[0]
#define FOREBAY_READ_NUMBER(input) input
#define FOREBAY_WRITE_REPLY(result) result = _global_frame.write(jenv)

%define FOREBAY_DECLARE(PATTERN, JAVA_TYPE)
%typemap(jni) PATTERN "jbyteArray"
%typemap(jtype) PATTERN "byte[]"
%typemap(jstype) PATTERN JAVA_TYPE
%enddef

%define FOREBAY_DECLARE_LIST(PATTERN)
FOREBAY_DECLARE(PATTERN, "java.util.List<?>")
%typemap(javain) PATTERN "Wire.encode($javainput)"
%enddef

%define FOREBAY_DECLARE_TEXT(PATTERN)
FOREBAY_DECLARE(PATTERN, "String")
%typemap(javain) PATTERN "Wire.encode(java.util.Collections.singletonList($javainput))"
%enddef

%typemap(javaout) const char * { return (String) Wire.decode($jnicall).get(0); }

// A status stands for the whole reply. SWIG gives a result and a parameter of one type the same
// Java type, so an int32_t parameter is a list too, of one number.
FOREBAY_DECLARE_LIST(int32_t)
%typemap(javaout) int32_t { return Wire.decode($jnicall); }
%typemap(in) int32_t (Frame _global_frame) { $1 = FOREBAY_READ_ONE($input).integer; }

%javaconst(1);
%pragma(java) moduleclassmodifiers="final class"
%pragma(java) jniclassclassmodifiers="final class"
%typemap(javaclassmodifiers) SWIGTYPE, SWIGTYPE * "final class"
%pragma(java) jniclasscode=%{
  static {
    Loader.load();
  }
%}

// A plain borrow and its return, with no lists. The slow borrow reports what is wrong.
%inline %{
long long borrow_at_once(long long pool) {
  forebay_conn conn = 0;
  forebay_try_acquire(pool, nullptr, &conn, nullptr);
  return conn;
}

void give_back(long long conn) { forebay_release(conn, nullptr); }
%}
