#pragma once

#include "txn/coordinator.h"

namespace forebay::txn {

// Commits the branches as one, and ends their borrows whatever comes of it; past `deadline`,
// perhaps in the background. `coordinator` and `transaction` are needed only for several. Any
// failure but FOREBAY_COMMIT_UNKNOWN has rolled back.
void commit_branches(std::vector<Branch> branches, const std::shared_ptr<Coordinator> &coordinator,
                     const std::string &transaction, Time deadline);

} // namespace forebay::txn
