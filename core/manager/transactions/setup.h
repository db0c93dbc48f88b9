#pragma once

// The process's decision log, and the coordinator that uses it.

#include "manager/options.h"
#include "txn/coordinator.h"

namespace forebay::manager {

struct TransactionSetup {
  std::string connection_string; // empty for no log
  std::string folder;
  Duration recovery_interval = std::chrono::seconds(10);
  std::shared_ptr<txn::Log> log;
};

// Checks the options of [transactions], and changes nothing. A relative path starts from `folder`.
TransactionSetup read_transaction_setup(std::span<const Assignment> options,
                                        const std::string &folder);
// Transactions that have begun keep the log that they had.
void apply_transaction_setup(TransactionSetup setup);
// Both of those. In between it opens the log, unless its server is out of reach.
void configure_transactions(std::span<const Assignment> options);

// Null if there is no log.
std::shared_ptr<txn::Coordinator> current_coordinator();
// Call it when a pool has got these options. Not under the registry's lock.
void recover_if_xa(const Options &options);

// As prepare_registry_for_forks.
void prepare_transactions_for_forks();

} // namespace forebay::manager
