%module "forebay::native"

%{
#include "frame.h"
#include "lease.h"
#include "unlocked.h"
using forebay::ruby::Frame;

// The borrow that an interrupt cancels. A function that takes one has its own, which hides this.
constexpr forebay_conn _global_borrow = 0;
%}

#define FOREBAY_READ_LIST(input) _global_frame.read(input)
#define FOREBAY_READ_ONE(input) _global_frame.read_one(input)
#define FOREBAY_READ_NUMBER(input) NUM2LL(input)
#define FOREBAY_WRITE_REPLY(result) result = _global_frame.write()

%typemap(check) forebay_conn conn (forebay_conn _global_borrow) "_global_borrow = $1;"

%exception {
  auto call = [&] { $action };
  forebay::ruby::run_unlocked(_global_borrow, call);
}

// A handle that must be ended goes straight into a Lease, so that no interrupt can lose it.
%typemap(in) forebay_conn *conn "$1 = forebay::ruby::Lease::receive($input, forebay_release);"
%typemap(in) forebay_wait *wait "$1 = forebay::ruby::Lease::receive($input, forebay_wait_cancel);"
%typemap(in) forebay_txn *txn "$1 = forebay::ruby::Lease::receive($input, forebay_txn_rollback);"

// This one only names a scope.
%typemap(in) (forebay_conn conn, forebay_txn *txn) (Frame _global_frame) {
  $1 = NUM2LL($input);
  $2 = _global_frame.call().output<forebay_txn>();
}

%init %{
  forebay::ruby::Aide::prepare();
  forebay::ruby::Lease::define(mNative);
%}
