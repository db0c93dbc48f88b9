#pragma once

#include "pool/state.h"

namespace forebay::pool {

forebay_stats take_stats(State &pool);

using Hold = std::pair<Duration, const Member *>;
// Longest first, of those among the first `examined` members that are watched.
std::vector<Hold> longest_holds(const State &pool, size_t examined, size_t most);

// "connection 3, taken by thread 812 at app.py:40"
std::string describe_borrow(const Member &member);

// Why a wait ran out: the refusal of its login, or a timeout that names the cause.
Error explain_wait(const State &pool, const Wait &wait);
Error explain_not_ready(const State &pool);
Error explain_refused_prewarm(const State &pool);
Error explain_full_queue(const State &pool);
Error explain_closed(const State &pool);

} // namespace forebay::pool
