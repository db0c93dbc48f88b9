#pragma once

namespace forebay::odbc {

// Calls `action` when the scope ends.
template <typename Action> struct AtExit {
  Action action;
  ~AtExit() { action(); }
};
template <typename Action> AtExit(Action) -> AtExit<Action>;

} // namespace forebay::odbc
