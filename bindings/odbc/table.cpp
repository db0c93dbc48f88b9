// Every entry point: its name, the number of its parameters, and the way in which it is served. The
// driver manager maps ODBC 2's functions to these.

#include "connection.h"
#include "diagnostics.h"
#include "entry.h"

using namespace forebay::driver;

// clang-format off
ENTRY       (SQLAllocHandle,       3, alloc_handle)
ENTRY       (SQLFreeHandle,        2, free_handle)
ENTRY       (SQLSetEnvAttr,        4, set_env_attr)
ENTRY       (SQLGetEnvAttr,        5, get_env_attr)
ENTRIES     (SQLGetDiagRec,        8, get_diag_rec)
ENTRY       (SQLGetDiagField,      7, get_diag_field<SQLCHAR>)
ENTRY       (SQLGetDiagFieldW,     7, get_diag_field<SQLWCHAR>)

ENTRIES     (SQLConnect,           7, connect)
ENTRIES     (SQLDriverConnect,     8, driver_connect)
ENTRY       (SQLDisconnect,        1, disconnect)
ENTRY       (SQLEndTran,           3, end_tran)
FORWARD_BOTH(SQLSetConnectAttr,    4, set_connect_attr)
ENTRY       (SQLGetConnectAttr,    5, get_connect_attr, __builtin_return_address(0), MANAGER(SQLGetConnectAttr))
ENTRY       (SQLGetConnectAttrW,   5, get_connect_attr, __builtin_return_address(0), MANAGER(SQLGetConnectAttrW))
FORWARD     (SQLGetFunctions,      3, pass<FOREBAY_RAW_LOCAL>)
FORWARD_BOTH(SQLGetInfo,           5, pass<FOREBAY_RAW_ASK>)
FORWARD_BOTH(SQLNativeSql,         6, pass<FOREBAY_RAW_ASK>)

FORWARD_BOTH(SQLSetStmtAttr,       4, set_stmt_attr)
FORWARD_BOTH(SQLGetStmtAttr,       5, get_stmt_attr)
FORWARD     (SQLBindCol,           6, set_up)
FORWARD     (SQLBindParameter,    10, set_up)
FORWARD_BOTH(SQLSetCursorName,     3, set_up_once)
FORWARD_BOTH(SQLGetCursorName,     4, pass<FOREBAY_RAW_LOCAL>)
FORWARD_BOTH(SQLSetDescField,      5, set_desc_field)
FORWARD     (SQLSetDescRec,       10, set_up)
ENTRY       (SQLCopyDesc,          2, copy_desc)

ENTRIES     (SQLPrepare,           3, prepare)
ENTRIES     (SQLExecDirect,        3, exec_direct)
ENTRY       (SQLExecute,           1, execute)
ENTRY       (SQLParamData,         2, param_data)
FORWARD     (SQLPutData,           3, pass<FOREBAY_RAW_CONTINUE>)
ENTRY       (SQLCancel,            1, cancel)

FORWARD     (SQLNumParams,         2, describe)
FORWARD     (SQLDescribeParam,     6, describe)
FORWARD_BOTH(SQLDescribeCol,       9, describe)
FORWARD_BOTH(SQLColAttribute,      7, describe)
FORWARD_BOTH(SQLGetDescField,      6, describe)
FORWARD_BOTH(SQLGetDescRec,       11, describe)
FORWARD     (SQLNumResultCols,     2, count)
FORWARD     (SQLRowCount,          2, count)

FORWARD     (SQLFetch,             1, pass<FOREBAY_RAW_FETCH>)
FORWARD     (SQLGetData,           6, pass<FOREBAY_RAW_FETCH>)
FORWARD     (SQLFetchScroll,       3, pass<FOREBAY_RAW_CONTINUE>)
FORWARD     (SQLExtendedFetch,     5, pass<FOREBAY_RAW_CONTINUE>)
ENTRY       (SQLSetPos,            4, set_pos)
FORWARD     (SQLBulkOperations,    2, modify_rows)
ENTRY       (SQLMoreResults,       1, more_results)
ENTRY       (SQLCloseCursor,       1, close_cursor)
ENTRY       (SQLFreeStmt,          2, free_stmt)

FORWARD_BOTH(SQLColumnPrivileges,  9, catalog)
FORWARD_BOTH(SQLColumns,           9, catalog)
FORWARD_BOTH(SQLForeignKeys,      13, catalog)
FORWARD_BOTH(SQLGetTypeInfo,       2, type_info)
FORWARD_BOTH(SQLPrimaryKeys,       7, catalog)
FORWARD_BOTH(SQLProcedureColumns,  9, catalog)
FORWARD_BOTH(SQLProcedures,        7, catalog)
FORWARD_BOTH(SQLSpecialColumns,   10, catalog)
FORWARD_BOTH(SQLStatistics,        9, catalog)
FORWARD_BOTH(SQLTablePrivileges,   7, catalog)
FORWARD_BOTH(SQLTables,            9, catalog)
// clang-format on
