#include "odbc/batch/batch.h"

#include "odbc/batch/array.h"
#include "odbc/batch/write.h"
#include "odbc/link/temporal.h"
#include "odbc/session/calls.h"
#include "pool/text.h"

#include <algorithm>

namespace forebay::odbc {
namespace {

// Fewer rows would not repay reading their statement.
constexpr size_t kLeastRowsToPipeline = 8;
// Fewer rows would not repay the look at their table.
constexpr size_t kLeastRowsToMerge = 32;
// Of one statement: small enough that it comes often, and is soon worth preparing.
constexpr size_t kMostValues = 1000;
constexpr size_t kMostBytes = size_t{256} * 1024;

// Of one array. Fewer rows would not repay its savepoint.
constexpr size_t kLeastArrayRows = 8;
constexpr size_t kLeastRowsToOutrunMerging = 32;
constexpr size_t kMostArrayRows = 1000;
constexpr size_t kMostArrayBytes = size_t{512} * 1024; // that are sent
constexpr size_t kMostArrayRoom = size_t{2} * 1024 * 1024;

// What the session knows that bears on how rows are sent.
struct Setting {
  std::optional<Write> write;
  std::optional<ArrayStatement> array;
  bool in_transaction = false;
  bool errors_abort = false;
  bool pipelines = false;
  bool takes_arrays = false;
  bool spares_transaction = false;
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
      if (rows_.count >= kLeastRowsToPipeline) {
        run_singly(1);
        run_middle_rows();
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

  void send_rows(size_t count, std::string_view widened, size_t array_rows = 0) {
    in_flight_ = count;
    const int64_t affected =
        send({sql_, rows_.slice(next_, count).all(), std::nullopt, widened, array_rows});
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
  template <typename Step> std::optional<Error> tentatively(bool with_savepoint, const Step &step) {
    if (with_savepoint) {
      send({"SAVEPOINT forebay_batch"});
    }
    std::optional<Error> refusal;
    try {
      step();
    } catch (const Error &error) {
      if (!is_refusal(error)) {
        throw;
      }
      refusal = error;
    }
    if (with_savepoint) {
      end_savepoint(refusal);
    }
    return refusal;
  }

  void end_savepoint(const std::optional<Error> &refusal) {
    try {
      if (refusal) {
        send({"ROLLBACK TO SAVEPOINT forebay_batch"});
      }
    } catch (const Error &error) {
      // A deadlock takes the transaction with it, and the savepoint.
      throw is_refusal(error) ? *refusal : error;
    }
    send({"RELEASE SAVEPOINT forebay_batch"});
  }

  void learn_setting() {
    const auto setting = std::make_shared<Setting>();
    proceed();
    inspect(call_, [setting, sql = std::string(sql_)](Session &session) {
      const Vendor &vendor = session.vendor();
      const Transaction &transaction = session.transaction();
      if (vendor.traits.merging == nullptr) {
        return;
      }
      setting->write = Write::parse(sql, vendor.traits.syntax);
      setting->array = ArrayStatement::parse(sql, vendor.traits.dialect);
      setting->in_transaction =
          transaction.may_be_open() && (!transaction.link_autocommit() ||
                                        vendor.ask_for_transaction(session.link()).value_or(true));
      setting->errors_abort = vendor.traits.errors_abort;
      setting->pipelines = session.link().can_pipeline();
      setting->takes_arrays = vendor.traits.dialect.arrays == Arrays::in_bulk;
      setting->spares_transaction = vendor.spares_transaction(session.keywords());
    });
    setting_ = std::move(*setting);
  }

  bool failure_would_abort() const { return setting_.errors_abort && setting_.in_transaction; }
  size_t middle_rows_left() const { return rows_.count - 1 - next_; }

  // Leaves those that are best run one by one.
  void run_middle_rows() {
    learn_setting();
    const std::optional<Write> &write = setting_.write;
    const bool is_insert = write && write->form == Write::Form::insert;
    // With no transaction each row must commit alone, and a timeout for each may not suit many.
    const bool may_group = setting_.array && setting_.in_transaction && !call_.has_deadline();
    const bool pipelines = may_group && setting_.pipelines;
    const bool may_use_arrays = may_group && setting_.takes_arrays;
    // Only a savepoint for each row makes a pipeline the slower.
    const bool repays_look =
        rows_.count >= kLeastRowsToMerge && (!pipelines || setting_.spares_transaction);
    if (const Merging merging = is_insert && repays_look ? merging_of(*write) : Merging();
        merging.allowed) {
      return run_inserts(may_use_arrays && !merging.generates_ids);
    }
    if (pipelines) {
      return run_pipelines();
    }
    bool use_arrays =
        may_use_arrays && repays_look && write && !is_insert && merging_of(*write).allowed;
    while (use_arrays && middle_rows_left() > 0) {
      use_arrays = run_array(rows_for_array());
    }
  }

  // An array is the faster, unless its rows differ so much that it would be the shorter.
  void run_inserts(bool use_arrays) {
    while (middle_rows_left() > 0) {
      const size_t merged = rows_that_fit();
      const size_t least = std::max(merged, kLeastRowsToOutrunMerging);
      if (use_arrays && rows_for_array(least) == least) {
        use_arrays = run_array(rows_for_array());
      } else {
        run_merged(merged);
      }
    }
  }

  // With no deadline the step runs on this thread, so it may use the caller's rows.
  void run_pipelines() {
    run_singly(setting_.spares_transaction ? 1 : 0); // as Link::run_pipeline asks
    while (next_ + 1 < rows_.count) {
      proceed();
      const int64_t before = progress_.rows;
      inspect(call_, [&](Session &session) {
        session.link().run_pipeline({setting_.array->sql(), setting_.array->is_bare(),
                                     rows_.slice(next_, middle_rows_left()),
                                     setting_.spares_transaction},
                                    progress_);
      });
      next_ += static_cast<size_t>(progress_.rows - before);
      run_singly(1); // perhaps one that the pipeline would not take
    }
  }

  // The pool's catalogue will not do: it may be half a minute old, and has no temporary tables.
  Merging merging_of(const Write &write) {
    const auto merging = std::make_shared<Merging>();
    tentatively(failure_would_abort(), [&] {
      inspect(call_, [merging, write](Session &session) {
        *merging = session.vendor().traits.merging(session.link(), write);
      });
    });
    if (const std::optional<size_t> id = merging->id_parameter) {
      merging->allowed = merging->allowed && ids_are_alike(*id);
      merging->generates_ids = rows_.at(0, *id).type == FOREBAY_NULL;
    }
    return *merging;
  }

  bool ids_are_alike(size_t parameter) const {
    size_t given = 0;
    size_t left = 0;
    for (size_t row = 0; row < rows_.count; ++row) {
      const forebay_value &id = rows_.at(row, parameter);
      given += id.type == FOREBAY_INTEGER && id.integer > 0 ? 1 : 0;
      left += id.type == FOREBAY_NULL ? 1 : 0;
    }
    return given == rows_.count ||
           (left == rows_.count && setting_.write->form == Write::Form::insert);
  }

  size_t rows_that_fit() const {
    const size_t most =
        std::min(middle_rows_left(), kMostValues / std::max<size_t>(rows_.width, 1));
    size_t count = 0;
    for (size_t bytes = 0; count < most; ++count) {
      bytes += sql_.size() - setting_.write->head.size();
      for (const forebay_value &value : rows_.slice(next_ + count, 1).all()) {
        bytes += has_data(value.type) ? std::min(value.size, kMostBytes) : 0;
      }
      if (bytes > kMostBytes) {
        break;
      }
    }
    return count;
  }

  // In an array, each value takes the room of the longest in its column.
  size_t rows_for_array(size_t most = kMostArrayRows) const {
    const ParameterRows rows = rows_.slice(next_, std::min(middle_rows_left(), most));
    const size_t alike = setting_.array->count_alike(rows);
    std::vector<size_t> widths(rows.width);
    size_t bytes = 0;
    for (size_t row = 0; row < alike; ++row) {
      size_t row_room = 0;
      bytes += sql_.size();
      for (size_t marker = 0; marker < rows.width; ++marker) {
        const forebay_value &value = rows.at(row, marker);
        const size_t size = std::max(
            has_data(value.type) ? std::min(value.size, kMostArrayBytes) : 0, sizeof(ShortText));
        bytes += size;
        row_room += widths[marker] = std::max(widths[marker], size);
      }
      if (bytes > kMostArrayBytes || row_room * (row + 1) > kMostArrayRoom) {
        return row;
      }
    }
    return alike;
  }

  void run_merged(size_t count) {
    if (count < 2) {
      return run_singly(1);
    }
    run_together(count, failure_would_abort(),
                 [&] { send_rows(count, setting_.write->with_rows(count)); });
  }

  // False if the array was refused, though none of its rows is.
  bool run_array(size_t count) {
    if (count < kLeastArrayRows) {
      run_singly(std::min(kLeastArrayRows, middle_rows_left()));
      return true;
    }
    return run_together(count, true, [&] { send_rows(count, setting_.array->sql(), count); });
  }

  // If `step` is refused, runs its rows one by one, and gives false if they all work.
  template <typename Step> bool run_together(size_t count, bool with_savepoint, const Step &step) {
    const std::optional<Error> refusal = tentatively(with_savepoint, step);
    if (!refusal) {
      return true;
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
    return false;
  }

  pool::Call &call_;
  std::string_view sql_;
  ParameterRows rows_;
  forebay_progress &progress_;
  Setting setting_;
  size_t next_ = 0;
  size_t in_flight_ = 0; // rows in the statement that is running
};

} // namespace

void execute_many(pool::Call &call, std::string_view sql, const ParameterRows &rows,
                  forebay_progress &progress) {
  Batch(call, sql, rows, progress).run();
}

} // namespace forebay::odbc
