#pragma once

// What a borrower can ask of an ODBC connection, with deadlines kept, errors classified, and a
// dead connection replaced where that is safe. These are free functions because a replacement
// destroys the Session. Each throws FOREBAY_NOT_SUPPORTED if the borrow is of another resource.

#include "odbc/session/session.h"
#include "pool/call.h"

namespace forebay::odbc {

std::unique_ptr<Block> execute(pool::Call &call, const Request &request);
// `call` starts with the pool's timeout, and is given the statement's.
std::unique_ptr<Block> fetch(pool::Call &call, forebay_cursor cursor);
void close_cursor(pool::Call &call, forebay_cursor cursor);
// As Session::inspect. `look` must own all that it touches, since it may outlast the call.
void inspect(pool::Call &call, std::function<void(Session &)> look);

// Runs a step of Forebay's own, which owns all that it touches. The second is for one that changes
// nothing, and runs again on another connection if this one is dead.
void perform(pool::Call &call, const std::function<void(Session &)> &step);
void perform_afresh(pool::Call &call, const std::function<void(Session &)> &step);

void commit(pool::Call &call);
// These two bound themselves by `validation_timeout`.
void rollback(pool::Call &call);
void roll_back_borrow(pool::Call &call);
// Runs a step of the session's own, bounded likewise.
void tend(pool::Call &call, void (Session::*step)());

bool autocommit(pool::Call &call);
void set_autocommit(pool::Call &call, bool on);
// Switches autocommit off, and has the rest of the borrow noted in `journal`.
const Vendor &keep_journal(pool::Call &call, std::shared_ptr<Journal> journal);
std::unique_ptr<Block> catalog(pool::Call &call, int32_t function, Parameters arguments);
std::unique_ptr<Block> info(pool::Call &call, int32_t type);
int32_t effect_of(pool::Call &call, std::string_view sql);
void set_attribute(pool::Call &call, int32_t name, const forebay_value &value);
void *lend_hdbc(pool::Call &call, bool leaves_no_state);
void run_raw(pool::Call &call, const forebay_raw_call &raw);

} // namespace forebay::odbc
