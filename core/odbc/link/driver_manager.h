#pragma once

#include "odbc/link/block.h"
#include "pool/error.h"

#include <sql.h>
#include <sqlext.h>

#include <string_view>

namespace forebay::odbc {

// A shared library that stays loaded. Failures are FOREBAY_DRIVER_MISSING, and name `package`.
class Library {
public:
  Library(const char *file, const char *package);

  // Converts to a pointer to whichever function it is given to.
  struct Symbol {
    void *address;
    template <typename Function> operator Function *() const {
      return reinterpret_cast<Function *>(address);
    }
  };
  Symbol operator[](const char *name) const;
  // Null if it has none.
  Symbol find(const char *name) const noexcept;

private:
  [[noreturn]] void fail() const;

  void *handle_;
  const char *package_;
};

// unixODBC's narrow functions. They are never called by name: inside an ODBC driver, the names are
// that driver's own.
struct DriverManager {
  Library library{"libodbc.so.2", "unixodbc"};
  decltype(&SQLAllocHandle) alloc_handle = library["SQLAllocHandle"];
  decltype(&SQLBindCol) bind_col = library["SQLBindCol"];
  decltype(&SQLBindParameter) bind_parameter = library["SQLBindParameter"];
  decltype(&SQLCancel) cancel = library["SQLCancel"];
  decltype(&SQLColAttribute) col_attribute = library["SQLColAttribute"];
  decltype(&SQLDescribeCol) describe_col = library["SQLDescribeCol"];
  decltype(&SQLDescribeParam) describe_param = library["SQLDescribeParam"];
  decltype(&SQLDisconnect) disconnect = library["SQLDisconnect"];
  decltype(&SQLDriverConnect) driver_connect = library["SQLDriverConnect"];
  decltype(&SQLEndTran) end_tran = library["SQLEndTran"];
  decltype(&SQLExecDirect) exec_direct = library["SQLExecDirect"];
  decltype(&SQLExecute) execute = library["SQLExecute"];
  decltype(&SQLFetch) fetch = library["SQLFetch"];
  decltype(&SQLFetchScroll) fetch_scroll = library["SQLFetchScroll"];
  decltype(&SQLFreeHandle) free_handle = library["SQLFreeHandle"];
  decltype(&SQLFreeStmt) free_stmt = library["SQLFreeStmt"];
  decltype(&SQLGetConnectAttr) get_connect_attr = library["SQLGetConnectAttr"];
  decltype(&SQLGetData) get_data = library["SQLGetData"];
  decltype(&SQLGetDescField) get_desc_field = library["SQLGetDescField"];
  decltype(&SQLGetDiagRec) get_diag_rec = library["SQLGetDiagRec"];
  decltype(&SQLGetInfo) get_info = library["SQLGetInfo"];
  decltype(&SQLGetStmtAttr) get_stmt_attr = library["SQLGetStmtAttr"];
  decltype(&SQLMoreResults) more_results = library["SQLMoreResults"];
  decltype(&SQLNumResultCols) num_result_cols = library["SQLNumResultCols"];
  decltype(&SQLPrepare) prepare = library["SQLPrepare"];
  decltype(&SQLRowCount) row_count = library["SQLRowCount"];
  decltype(&SQLSetConnectAttr) set_connect_attr = library["SQLSetConnectAttr"];
  decltype(&SQLSetEnvAttr) set_env_attr = library["SQLSetEnvAttr"];
  decltype(&SQLSetPos) set_pos = library["SQLSetPos"];
  decltype(&SQLSetStmtAttr) set_stmt_attr = library["SQLSetStmtAttr"];
};

// Loads it at first use.
const DriverManager &driver_manager();

// The first `most` records of the last call on a handle.
std::vector<Diagnostic> diagnostics(SQLSMALLINT handle_type, SQLHANDLE handle, int most);

// The last failure on a handle, as a FOREBAY_DATABASE_ERROR.
Error diagnose(SQLSMALLINT handle_type, SQLHANDLE handle);

// ODBC takes text that it only reads by a mutable pointer, and numbers in place of pointers.
inline SQLCHAR *odbc_text(std::string_view text) {
  return reinterpret_cast<SQLCHAR *>(const_cast<char *>(text.data()));
}
inline SQLPOINTER odbc_number(SQLULEN number) { return reinterpret_cast<SQLPOINTER>(number); }

} // namespace forebay::odbc
