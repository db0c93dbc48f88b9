#pragma once

struct sqlite3_api_routines;

namespace forebay::odbc::sqlite {

// SQLite keeps a table of the files that the process has open, by device and inode, with their
// locks and WAL memory. A child inherits the table but not the locks, so its new connections would
// count on locks that it does not hold. After this, a child's SQLite sees other device numbers, and
// so starts fresh entries. Inherited connections must never be closed: that would drop the child's
// real locks on the file.
void forget_locks_at_fork(const sqlite3_api_routines &api);

} // namespace forebay::odbc::sqlite
