#include "odbc/batch/batch.h"

#include "odbc/batch/insert.h"
#include "odbc/session/calls.h"
#include "pool/text.h"

#include <algorithm>

namespace forebay::odbc {
namespace {

// Fewer rows would not repay the look at their table.
constexpr size_t kLeastRowsToMerge = 32;
// Of one statement: small enough that it comes often, and is soon worth preparing.
constexpr size_t kMostValues = 1000;
constexpr size_t kMostBytes = size_t{256} * 1024;

struct Plan {
  std::optional<Insert> insert; // empty if the rows must run one by one
  bool needs_savepoint = false;
};

// True if nothing was done, and the borrow can go on. A statement that the server or its
// administrator stopped may have committed, and was not meant to go on.
bool is_refusal(const Error &error) {
  if (error.status == FOREBAY_DATABASE_ERROR) {
    const std::string &state = error.sqlstate;
    return state != "57014" && state != "70100" && state != "HY008" && state != "HY018";
  }
  return error.status == FOREBAY_DATA_ERROR || error.status == FOREBAY_INVALID_ARGUMENT ||
         error.status == FOREBAY_LIMIT_EXCEEDED;
}

class Batch {
public:
  Batch(pool::Call &call, std::string_view sql, const ParameterRows &rows,
        forebay_progress &progress)
      : call_(call), sql_(sql), rows_(rows), progress_(progress) {}

  // The first row runs alone, to meet any fault in the statement and to lock its table before that
  // is looked at. So does the last, to leave the session its insert id and warnings.
  void run() {
    try {
      if (rows_.count >= kLeastRowsToMerge) {
        run_singly(1);
        make_plan();
        while (plan_.insert && next_ + 1 < rows_.count) {
          run_merged(rows_that_fit());
        }
      }
      run_singly(rows_.count - next_);
    } catch (Error &error) {
      const int64_t first = progress_.rows + 1;
      error.message += in_flight_ > 1 ? text(" (parameter rows {} to {})", first,
                                             progress_.rows + static_cast<int64_t>(in_flight_))
                                      : text(" (parameter row {})", first);
      throw;
    }
  }

private:
  void proceed() {
    if (call_.interrupted()) {
      throw call_.interruption();
    }
    call_.rearm();
  }

  int64_t send(const Request &request) {
    proceed();
    const std::unique_ptr<Block> block = execute(call_, request);
    if (block->more != 0) {
      close_cursor(call_, block->more);
    }
    return block->affected;
  }

  void send_rows(size_t count, std::string_view widened) {
    in_flight_ = count;
    const int64_t affected = send({sql_, rows_.slice(next_, count), std::nullopt, widened});
    in_flight_ = 0;
    next_ += count;
    progress_.rows += static_cast<int64_t>(count);
    progress_.affected =
        progress_.affected < 0 || affected < 0 ? -1 : progress_.affected + affected;
  }

  void run_singly(size_t count) {
    for (; count > 0; --count) {
      send_rows(1, {});
    }
  }

  // Gives the error if `step` was refused, which then leaves no trace.
  template <typename Step> std::optional<Error> tentatively(const Step &step) {
    const auto mark = [&](std::string_view sql) {
      if (plan_.needs_savepoint) {
        send({sql});
      }
    };
    std::optional<Error> refusal;
    mark("SAVEPOINT forebay_batch");
    try {
      step();
    } catch (const Error &error) {
      if (!is_refusal(error)) {
        throw;
      }
      refusal = error;
      mark("ROLLBACK TO SAVEPOINT forebay_batch");
    }
    mark("RELEASE SAVEPOINT forebay_batch");
    return refusal;
  }

  void make_plan() {
    const auto plan = std::make_shared<Plan>();
    proceed();
    inspect(call_, [plan, sql = std::string(sql_)](Session &session) {
      const Vendor &vendor = session.vendor();
      const Transaction &transaction = session.transaction();
      if (vendor.traits.merging != nullptr) {
        plan->insert = Insert::parse(sql, vendor.traits.syntax);
      }
      plan->needs_savepoint = plan->insert && vendor.traits.errors_abort &&
                              transaction.may_be_open() &&
                              (!transaction.link_autocommit() ||
                               vendor.ask_for_transaction(session.link()).value_or(true));
    });
    plan_ = *plan;
    if (plan_.insert && !may_merge(*plan_.insert)) {
      plan_.insert.reset();
    }
  }

  // The pool's catalogue will not do: it may be half a minute old, and has no temporary tables.
  bool may_merge(const Insert &insert) {
    const auto merging = std::make_shared<Merging>();
    tentatively([&] {
      inspect(call_, [merging, insert](Session &session) {
        *merging = session.vendor().traits.merging(session.link(), insert);
      });
    });
    return merging->allowed && (!merging->id_parameter || ids_are_alike(*merging->id_parameter));
  }

  bool ids_are_alike(size_t parameter) const {
    size_t given = 0;
    size_t left = 0;
    for (size_t row = 0; row < rows_.count; ++row) {
      const forebay_value &id = rows_.slice(row, 1)[parameter];
      given += id.type == FOREBAY_INTEGER && id.integer > 0 ? 1 : 0;
      left += id.type == FOREBAY_NULL ? 1 : 0;
    }
    return std::max(given, left) == rows_.count;
  }

  size_t rows_that_fit() const {
    const size_t most =
        std::min(rows_.count - 1 - next_, kMostValues / std::max<size_t>(rows_.width, 1));
    size_t count = 0;
    for (size_t bytes = 0; count < most; ++count) {
      bytes += sql_.size() - plan_.insert->head.size();
      for (const forebay_value &value : rows_.slice(next_ + count, 1)) {
        bytes += has_data(value.type) ? std::min(value.size, kMostBytes) : 0;
      }
      if (bytes > kMostBytes) {
        break;
      }
    }
    return count;
  }

  void run_merged(size_t count) {
    if (count < 2) {
      return run_singly(1);
    }
    const std::optional<Error> refusal =
        tentatively([&] { send_rows(count, plan_.insert->with_rows(count)); });
    if (!refusal) {
      return;
    }
    try {
      run_singly(count);
    } catch (const Error &error) {
      if (error.sqlstate != "25P02") {
        throw;
      }
      // The refusal took the transaction with it, as a deadlock does, so no replay is possible.
      in_flight_ = count;
      throw Error(*refusal);
    }
  }

  pool::Call &call_;
  std::string_view sql_;
  ParameterRows rows_;
  forebay_progress &progress_;
  Plan plan_;
  size_t next_ = 0;
  size_t in_flight_ = 0; // rows in the statement that is running
};

} // namespace

void execute_many(pool::Call &call, std::string_view sql, const ParameterRows &rows,
                  forebay_progress &progress) {
  Batch(call, sql, rows, progress).run();
}

} // namespace forebay::odbc
