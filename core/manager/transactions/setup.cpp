#include "manager/transactions/setup.h"

#include "manager/duration.h"
#include "manager/forks.h"
#include "manager/messages.h"
#include "manager/transactions/log.h"
#include "manager/transactions/stores.h"
#include "odbc/target.h"
#include "pool/text.h"

#include <unistd.h>

namespace forebay::manager {
namespace {

struct Coordination {
  std::mutex mutex;
  TransactionSetup setup;
  std::shared_ptr<txn::Coordinator> coordinator;
  pid_t process = 0; // that made the coordinator

  // Gives the earlier one, to let go of after the lock.
  std::shared_ptr<txn::Coordinator> renew() {
    if (const pid_t current = getpid(); std::exchange(process, current) != current) {
      new (&coordinator) std::shared_ptr<txn::Coordinator>; // the parent's threads may be in it
    }
    auto earlier = std::exchange(coordinator, nullptr);
    if (setup.log != nullptr) {
      coordinator = std::make_shared<txn::Coordinator>(
          setup.log, xa_stores, txn::Coordinator::Timing{setup.recovery_interval});
      coordinator->recover_within({});
    }
    return earlier;
  }
};

Coordination &coordination() { return guarded_over_forks<Coordination>(); }

void read_transaction_option(const Assignment &option, TransactionSetup &setup) {
  const std::string name = canonical(option.name);
  if (name == "log") {
    setup.connection_string = option.value.value_or("");
    setup.log = option.value ? make_log(*option.value, setup.folder) : nullptr;
  } else if (name != "recovery_interval") {
    throw invalid(text("unknown option{}; transactions have `log` and `recovery_interval`",
                       can_quote(option.name) ? text(" `{}`", option.name) : ""));
  } else if (option.value) {
    const std::optional<Duration> interval = parse_duration(*option.value);
    if (!interval || *interval == Duration::zero()) {
      throw invalid("`recovery_interval` must be a duration above 0, such as \"10s\", or off");
    }
    setup.recovery_interval = *interval;
  }
}

} // namespace

[[gnu::constructor]] void prepare_transactions_for_forks() { coordination(); }

TransactionSetup read_transaction_setup(std::span<const Assignment> options,
                                        const std::string &folder) {
  TransactionSetup setup{.folder = folder};
  for (const Assignment &option : options) {
    at_place(option.place, [&] { read_transaction_option(option, setup); });
  }
  return setup;
}

void apply_transaction_setup(TransactionSetup setup) {
  std::shared_ptr<txn::Coordinator> earlier;
  Coordination &state = coordination();
  const std::lock_guard lock(state.mutex);
  // A reload that changes nothing must not take another log for the one that is open.
  if (setup.log != nullptr && !setup.log->is_open() &&
      setup.connection_string == state.setup.connection_string &&
      setup.folder == state.setup.folder) {
    if (setup.recovery_interval == state.setup.recovery_interval) {
      return;
    }
    std::swap(setup.log, state.setup.log);
  }
  std::swap(state.setup, setup);
  earlier = state.renew();
}

void configure_transactions(std::span<const Assignment> options) {
  TransactionSetup setup = read_transaction_setup(options, odbc::working_folder());
  try {
    if (setup.log != nullptr) {
      setup.log->name();
    }
  } catch (const Error &error) {
    if (error.status != FOREBAY_CONNECT_FAILED && error.status != FOREBAY_TIMEOUT) {
      throw;
    }
  }
  apply_transaction_setup(std::move(setup));
}

std::shared_ptr<txn::Coordinator> current_coordinator() {
  Coordination &state = coordination();
  const std::lock_guard lock(state.mutex);
  if (state.coordinator != nullptr && state.process != getpid()) {
    state.renew();
  }
  return state.coordinator;
}

void recover_if_xa(const Options &options) {
  if (options.values().transactions == txn::Enlisting::xa) {
    if (const auto coordinator = current_coordinator()) {
      coordinator->recover_within({});
    }
  }
}

} // namespace forebay::manager
