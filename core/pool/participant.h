#pragma once

#include <string>
#include <vector>

namespace forebay::pool {

class Call;

// What a resource does for a transaction scope. Its part in one transaction is a branch, and an
// `xid` names a branch that can be prepared. Ending the borrow rolls back a branch that is not
// prepared, and leaves one that is. Failures are thrown as Error, with FOREBAY_ROLLED_BACK for a
// branch that an earlier failure has already cost its work.
class Participant {
public:
  struct Listing {
    // Equal only for resources that list the same branches. Empty if that cannot be told.
    std::string store;
    std::vector<std::string> xids;
  };

  // `xid` is empty for a local branch. Throws FOREBAY_NOT_SUPPORTED, with the fix, if it cannot be.
  virtual void begin(Call &call, const std::string &xid) = 0;
  // False if there is nothing to commit. Throws if the branch is known to have failed.
  virtual bool has_work(Call &call) = 0;
  // In one phase.
  virtual void commit(Call &call) = 0;
  // Returns only if the branch will outlast any crash. Gives its store.
  virtual std::string prepare(Call &call) = 0;
  // Ends a prepared branch: this borrow's, or one that another left. False if it found none. Throws
  // FOREBAY_LOGIN_REFUSED if the borrow's login may not.
  virtual bool finish(Call &call, const std::string &xid, bool commit) = 0;
  virtual Listing list_prepared(Call &call) = 0;
  // True if a prepared branch is still tied to the session that made it. No other may try to finish
  // it then, nor just afterwards.
  virtual bool is_held(Call & /*call*/, const std::string & /*xid*/) { return false; }
  // The users who may finish a prepared branch, where not all may.
  virtual std::vector<std::string> entitled(Call & /*call*/, const std::string & /*xid*/) {
    return {};
  }

protected:
  ~Participant() = default;
};

} // namespace forebay::pool
