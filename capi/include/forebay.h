/* Forebay: a database connection manager. This header is the specification of libforebay.so.1.
 *
 * Conventions, which hold wherever a call does not say otherwise:
 *
 * - Errors. A call that can fail returns FOREBAY_OK or another status, and takes a pointer to a
 *   `forebay_error *` last. That may be NULL. If not, a failure stores an error there, which the
 *   caller frees; success leaves it alone. A failed call sets its output handle or pointer to 0.
 * - Handles. Pools, borrows, waits and cursors are 64-bit integers, and 0 is none. A handle that
 *   has ended or was made up gives an error; it is never followed.
 * - Ownership. Forebay copies what it keeps, so arguments need only last for the call. The caller
 *   owns each forebay_error and forebay_result.
 * - Threads. Any call may come from any thread. Calls on one borrow take turns.
 * - Text. UTF-8, ending with NUL unless a size is passed.
 * - Time. Milliseconds. 0 does not wait, and -1 (FOREBAY_FOREVER) waits for ever.
 * - Structs. Those that begin with `struct_size` only ever grow at the end; set it to `sizeof` the
 *   struct. The others are array elements, and never change.
 * - Callbacks. Each has a context and a destructor, which may be NULL. The destructor runs once,
 *   after the last call, also when the call that was given it fails. None runs under a lock.
 * - Fork. In a child, pools keep their handles and refill at first use. Borrows and waits of the
 *   parent are stale there.
 */
#ifndef FOREBAY_H
#define FOREBAY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t forebay_pool;
typedef uint64_t forebay_conn;
typedef uint64_t forebay_wait;
typedef uint64_t forebay_cursor;
typedef uint64_t forebay_txn;
typedef void (*forebay_destructor)(void *context);

enum {
  FOREBAY_FOREVER = -1,
  FOREBAY_POOL_DEFAULT = -2 /* as a timeout: the one that the pool's options give */
};

/* The library's version, such as "0.1.0". Static. */
const char *forebay_version(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

enum {
  FOREBAY_OK = 0,
  FOREBAY_TIMEOUT = 1,          /* no connection in time; the message says why */
  FOREBAY_STALE_HANDLE = 2,     /* returned, taken back, inherited over fork, or made up */
  FOREBAY_INVALID_ARGUMENT = 3, /* a bad option, pointer or parameter list */
  FOREBAY_POOL_CLOSED = 4,
  FOREBAY_TOO_MANY_WAITERS = 5, /* `max_waiting` is reached */
  FOREBAY_WOULD_BLOCK = 6,      /* not yet; comes with no forebay_error */
  FOREBAY_CANCELLED = 7,
  FOREBAY_DRIVER_MISSING = 8, /* unixODBC, the driver or the data source is not installed */
  FOREBAY_CONNECT_FAILED = 9,
  FOREBAY_LOGIN_REFUSED = 10,
  FOREBAY_CONNECTION_LOST = 11, /* uncommitted work is gone; all that is left is to release */
  FOREBAY_QUERY_TIMEOUT = 12,
  FOREBAY_COMMIT_UNKNOWN =
      13, /* a commit or autocommit write was cut short: it may have happened */
  FOREBAY_DATABASE_ERROR = 14, /* the database said no; the SQLSTATE tells the class */
  FOREBAY_DATA_ERROR = 15,     /* a value cannot cross unchanged */
  FOREBAY_NOT_SUPPORTED = 16,
  FOREBAY_LIMIT_EXCEEDED = 17, /* past a limit in docs/limits.md, or out of memory */
  FOREBAY_INTERNAL_ERROR = 18,
  FOREBAY_NOT_FOUND = 19,        /* no open pool has that name */
  FOREBAY_TRANSACTION_OPEN = 20, /* the call needs there to be none */
  FOREBAY_ROLLED_BACK = 21,      /* a scope's transaction was rolled back; the message says why */
  FOREBAY_LOG_UNUSABLE = 22 /* the decision log is missing, lost, replaced, or of a newer format */
};

typedef struct forebay_error forebay_error;

/* The texts last until the error is freed, and hold no secret. A NULL error gives "" or 0. */
int32_t forebay_error_status(const forebay_error *error);
const char *forebay_error_message(const forebay_error *error);
const char *forebay_error_sqlstate(const forebay_error *error); /* five characters */
int32_t forebay_error_native(const forebay_error *error);       /* the driver's own code, or 0 */
void forebay_error_free(forebay_error *error);

/* For a callback that fails: `return forebay_fail(error, FOREBAY_CONNECT_FAILED, "why");` */
int32_t forebay_fail(forebay_error **error, int32_t status, const char *message);

/* ---- Events ---------------------------------------------------------------------------------- */

enum { FOREBAY_LOG_INFO = 20, FOREBAY_LOG_WARNING = 30, FOREBAY_LOG_ERROR = 40 };

typedef void (*forebay_log_callback)(void *context, int32_t level, const char *pool_name,
                                     const char *message);

/* Sends every pool's events to `callback`, in order, on a thread of Forebay's. NULL stops them.
 * Once this returns, the earlier callback starts no more; one that is running is given a second to
 * end. */
void forebay_set_log_callback(forebay_log_callback callback, void *context,
                              forebay_destructor destructor);

/* ---- Options --------------------------------------------------------------------------------- */

/* An option by name, written as in a file: "true", "16", "500ms". A duration with no unit is in
 * seconds. A NULL value means the default. Give `init_sql` once for each statement. A table is
 * given entry by entry: "label_weights.role", "principals.ann.user", "principals.ann.password". */
typedef struct forebay_option {
  const char *name;
  const char *value;
} forebay_option;

typedef struct forebay_option_info {
  size_t struct_size;
  const char *name; /* all of these are static */
  const char *type;
  const char *default_value;
  const char *range;
  const char *help;
} forebay_option_info;

/* Describes the options, for `index` from 0 up to the count. */
size_t forebay_option_count(void);
int32_t forebay_option_describe(size_t index, forebay_option_info *info, forebay_error **error);

/* ---- Pools ----------------------------------------------------------------------------------- */

typedef struct forebay_pool_config {
  size_t struct_size;
  const char *connection_string;
  const char *name;
  const char *user;
  const char *password;
  int32_t min_size;
  int32_t max_size;
  int64_t timeout_ms;
  const forebay_option *options; /* any option; these win over the fields above */
  size_t option_count;
} forebay_pool_config;

/* Fills in the defaults. */
void forebay_pool_config_init(forebay_pool_config *config, size_t struct_size);

/* Checks the options and the driver's name, and returns; connections open in the background, so a
 * database that is down is no error here. The pool lasts until forebay_pool_close, and no other
 * can have its name until then. */
int32_t forebay_pool_open(const forebay_pool_config *config, forebay_pool *pool,
                          forebay_error **error);

/* The same, with every option by name. */
int32_t forebay_pool_open_options(const forebay_option *options, size_t option_count,
                                  forebay_pool *pool, forebay_error **error);

/* Waits until `prewarm` connections have opened. FOREBAY_TIMEOUT carries the driver's last words;
 * FOREBAY_LOGIN_REFUSED and FOREBAY_DRIVER_MISSING come at once. */
int32_t forebay_pool_wait_ready(forebay_pool pool, int64_t timeout_ms, forebay_error **error);

/* Copies the pool's name, cut to `capacity` with its NUL. A name has at most 128 bytes. */
int32_t forebay_pool_name(forebay_pool pool, char *name, size_t capacity, forebay_error **error);

/* Changes the named options, all or none. If one of them shapes a session, such as `read_only`, no
 * later borrow gets a connection that was opened before. */
int32_t forebay_pool_configure(forebay_pool pool, const forebay_option *options,
                               size_t option_count, forebay_error **error);

/* Replaces every connection in the background, one at a time, while the others serve. */
int32_t forebay_pool_refresh(forebay_pool pool, forebay_error **error);

/* Closes idle connections now and lent ones on return; the pool then refills. */
int32_t forebay_pool_purge(forebay_pool pool, forebay_error **error);

/* While a pool is suspended, borrowers wait, up to their timeouts. Lent connections go on working.
 */
int32_t forebay_pool_suspend(forebay_pool pool, forebay_error **error);
int32_t forebay_pool_resume(forebay_pool pool, forebay_error **error);

/* Refuses new borrows, fails waiters, and waits for the connections to close. Lent ones go on
 * working and close on return. FOREBAY_TIMEOUT says that some were left; the pool is closed all the
 * same. Closing twice is no error. */
int32_t forebay_pool_close(forebay_pool pool, int64_t timeout_ms, forebay_error **error);

typedef struct forebay_stats {
  size_t struct_size;
  /* Now. */
  int64_t ready; /* 1 once pre-warming is done */
  int64_t suspended;
  int64_t min_size;
  int64_t max_size;
  int64_t size; /* open connections: idle + in_use */
  int64_t idle; /* includes those being checked or reset */
  int64_t in_use;
  int64_t opening;
  int64_t closing;
  int64_t stuck; /* calls past their deadline, which count toward nothing above */
  int64_t waiting;
  /* Since the pool opened. */
  int64_t borrows;
  int64_t waits; /* borrows that queued */
  int64_t timeouts;
  int64_t opened;
  int64_t closed;
  int64_t connect_failures;
  int64_t lost; /* connections found dead */
  int64_t validations;
  int64_t resets;
  int64_t leaks;     /* borrows reported by `leak_warning` */
  int64_t reclaimed; /* borrows taken back by `abandon_timeout` */
  int64_t cache_hits;
  int64_t cache_misses;
  int64_t cache_evictions;
} forebay_stats;

/* Works after close too, until 64 more pools have closed. */
int32_t forebay_pool_stats(forebay_pool pool, forebay_stats *stats, forebay_error **error);

/* ---- Borrowing ------------------------------------------------------------------------------- */

typedef struct forebay_label {
  const char *name;
  const char *value;
} forebay_label;

typedef struct forebay_request {
  size_t struct_size;
  int64_t timeout_ms;
  uint64_t site; /* from forebay_site_register, or 0 */
  /* Who borrows: a user, with that user's password if there is one; or a principal, which the pool
   * maps to a login; or neither, for the pool's own login. */
  const char *user;
  const char *password;
  const char *principal;
  /* The state wanted, in any order. The borrow has these labels; or, with `closest_match`, the best
   * set that has no other names; or none. */
  const forebay_label *labels;
  size_t label_count;
  /* For an adapter's `create` and `match`, which may outlast the borrow call. The destructor is as
   * for a callback's context. */
  void *info;
  forebay_destructor info_destructor;
  /* Only in a request that an adapter is given, and else ignored: the "host:port" to connect to,
   * with the host as a number. NULL if the pool has no nodes. */
  const char *node;
  /* The scope to borrow in, or 0. With `shareable` 0, in place of the default of 1, the borrow gets
   * a connection of its own there. */
  forebay_txn transaction;
  int64_t shareable;
} forebay_request;

/* Fills in the defaults: the pool's timeout and login, and nothing else. */
void forebay_request_init(forebay_request *request, size_t struct_size);

/* Names a place that borrows, such as "orders.c:41", for leak reports and timeout messages. Call it
 * once for each place. Gives 0 for NULL, and past 65,535 distinct places. */
uint64_t forebay_site_register(const char *place);

/* Borrows a connection. `request` may be NULL. Waiters are served in order. */
int32_t forebay_acquire(forebay_pool pool, const forebay_request *request, forebay_conn *conn,
                        forebay_error **error);

/* Borrows only if that needs no wait and no round trip; else FOREBAY_WOULD_BLOCK, which counts as
 * no timeout and opens no connection. */
int32_t forebay_try_acquire(forebay_pool pool, const forebay_request *request, forebay_conn *conn,
                            forebay_error **error);

/* The same, for an event loop that borrows by labels: it also takes the first look at them, so that
 * forebay_conn_labels and forebay_conn_unmatched_labels cannot block outside a scope. With labels
 * it declines in a scope, if the connection may be dead or unclean, and if the label callback would
 * have to run. */
int32_t forebay_try_acquire_labelled(forebay_pool pool, const forebay_request *request,
                                     forebay_conn *conn, forebay_error **error);

typedef void (*forebay_wait_callback)(void *context);

/* Joins the queue and returns at once. `callback`, which may be NULL, runs once when the wait has
 * an outcome, on any thread and perhaps before this returns; it must not block. Every wait must be
 * ended, by forebay_wait_finish or forebay_wait_cancel. */
int32_t forebay_wait_start(forebay_pool pool, const forebay_request *request,
                           forebay_wait_callback callback, void *context,
                           forebay_destructor destructor, forebay_wait *wait,
                           forebay_error **error);

/* Blocks for up to `patience_ms`. FOREBAY_WOULD_BLOCK: the wait goes on, and keeps its place. Any
 * other status is what forebay_acquire would give, and ends the wait. */
int32_t forebay_wait_finish(forebay_wait wait, int64_t patience_ms, forebay_conn *conn,
                            forebay_error **error);

/* Ends the wait; a connection that it was just given goes to the next waiter. A thread blocked in
 * forebay_wait_finish gets FOREBAY_CANCELLED. */
int32_t forebay_wait_cancel(forebay_wait wait, forebay_error **error);

/* Rolls back and returns the connection. The handle and its cursors are dead from then on, and a
 * call still running on it is cancelled. Waits on the server only if a transaction is open, and for
 * at most `validation_timeout`. A connection that cannot be cleaned is closed, which is no error.
 */
int32_t forebay_release(forebay_conn conn, forebay_error **error);

/* Ends the borrow like forebay_release, but only if it is sure to have nothing to commit and to
 * need no round trip, as after plain statements under autocommit, or their commit, with no cursor
 * open. Else FOREBAY_WOULD_BLOCK, and the borrow goes on as it was. In a scope, which does the
 * committing, it never declines. */
int32_t forebay_try_release(forebay_conn conn, forebay_error **error);

/* Ends the borrow like forebay_release, but closes the connection. */
int32_t forebay_discard(forebay_conn conn, forebay_error **error);

/* FOREBAY_OK while the borrow lasts, else FOREBAY_STALE_HANDLE. Never blocks. */
int32_t forebay_conn_check(forebay_conn conn, forebay_error **error);

/* Gives the number of the physical connection, unique in the process, and whether this is its first
 * borrow. Either output may be NULL. They change if a dead connection is replaced under a borrow's
 * first statement. */
int32_t forebay_conn_id(forebay_conn conn, uint64_t *id, int32_t *is_new, forebay_error **error);

/* Stops the call that is running on the borrow, on the server too; that call gives
 * FOREBAY_CANCELLED, or FOREBAY_COMMIT_UNKNOWN. Does nothing if none is running. Never blocks. */
int32_t forebay_conn_cancel(forebay_conn conn, forebay_error **error);

enum { FOREBAY_ODBC_LEAVES_NO_STATE = 1 };

/* Lends the SQLHDBC, until the borrow ends. Free your statement handles before that, and never
 * disconnect it. Forebay cannot see what runs on it, so the return rolls back and then resets in
 * full, unless `flags` promise that no session state is left. The borrow is never taken back. */
int32_t forebay_conn_odbc(forebay_conn conn, uint32_t flags, void **hdbc, forebay_error **error);

/* ---- The manager ----------------------------------------------------------------------------- */

/* Finds an open pool, whichever language of the process opened it. If no file has been loaded and
 * FOREBAY_CONFIG names one, that is loaded first. */
int32_t forebay_pool_find(const char *name, forebay_pool *pool, forebay_error **error);

/* Gives up to `capacity` open pools, oldest first, and in `count` how many there are. It loads
 * FOREBAY_CONFIG as forebay_pool_find does, and leaves out the pools of forebay_connect. */
int32_t forebay_pool_list(forebay_pool *pools, size_t capacity, size_t *count,
                          forebay_error **error);

/* Gives 1 for a pool of ODBC connections, and 0 for one over a forebay_adapter. */
int32_t forebay_pool_is_odbc(forebay_pool pool, int32_t *is_odbc, forebay_error **error);

/* Opens the pools that a TOML file declares; NULL means the file that FOREBAY_CONFIG names. Loading
 * the same file again applies its changes, and closes the pools that have left it; borrows go on. A
 * bad file changes nothing. */
int32_t forebay_load(const char *path, forebay_error **error);

/* Borrows from the pool that all calls with an equivalent string and options share, which is made
 * at the first. It has no minimum or maximum, and a failed connect is reported at once. End the
 * borrow with forebay_release. Of `request`, which may be NULL, the timeout, the site and the
 * transaction are used.
 */
int32_t forebay_connect(const char *connection_string, const forebay_option *options,
                        size_t option_count, const forebay_request *request, forebay_conn *conn,
                        forebay_error **error);

/* The same, as forebay_try_acquire is to forebay_acquire. */
int32_t forebay_try_connect(const char *connection_string, const forebay_option *options,
                            size_t option_count, const forebay_request *request, forebay_conn *conn,
                            forebay_error **error);

/* ---- Nodes ----------------------------------------------------------------------------------- */

/* These are for a pool with `nodes` or `discovery`. An address is "host:port", or "[::1]:port". */

enum {
  FOREBAY_NODE_UNTRIED = 0, /* it will be used, if it proves fit */
  FOREBAY_NODE_UP = 1,
  FOREBAY_NODE_DOWN = 2,
  FOREBAY_NODE_DRAINING = 3 /* it lends nothing, and has connections yet to come back */
};

/* Adds the node, or ends its forebay_pool_node_down. It is tried at once, and connections move to
 * it. */
int32_t forebay_pool_node_up(forebay_pool pool, const char *address, forebay_error **error);

/* Once this returns, no borrow gets the node, until forebay_pool_node_up. Work in flight on it gets
 * FOREBAY_CONNECTION_LOST; with `drain`, it goes on. FOREBAY_NOT_FOUND: the pool has no such node.
 */
int32_t forebay_pool_node_down(forebay_pool pool, const char *address, int32_t drain,
                               forebay_error **error);

typedef struct forebay_node {
  const char *address;
  const char *reason; /* for its state; may be empty */
  int32_t state;
  int32_t reserved;
  int64_t size; /* open connections */
  int64_t in_use;
} forebay_node;

/* It is the caller's, to free. */
typedef struct forebay_node_list {
  size_t struct_size;
  size_t count;
  const forebay_node *nodes;
} forebay_node_list;

/* The list is empty for a pool with no nodes, and for a closed one. */
int32_t forebay_pool_nodes(forebay_pool pool, forebay_node_list **nodes, forebay_error **error);
void forebay_node_list_free(forebay_node_list *nodes);

typedef void (*forebay_node_callback)(void *context, const char *address, int32_t state,
                                      const char *reason);

/* Tells `callback` each time that a node comes up, starts to drain or goes down: in order, on the
 * log callback's thread. NULL removes it, though events already on their way still arrive. */
int32_t forebay_pool_on_node(forebay_pool pool, forebay_node_callback callback, void *context,
                             forebay_destructor destructor, forebay_error **error);

/* Copies the address of the borrow's node, cut to `capacity` with its NUL; "" if the pool has no
 * nodes. An address has at most 261 bytes. */
int32_t forebay_conn_node(forebay_conn conn, char *address, size_t capacity, forebay_error **error);

/* ---- Operations ------------------------------------------------------------------------------ */

/* Every pool of the process is covered, and so are those of the processes that share a listener
 * with it. docs/operations.md has the formats. Each text is the caller's, for forebay_text_free. */

/* The bodies of /health/ready, /metrics and /api/pools, for a program with a web server of its own.
 * `ready` gets 1 or 0; either output of forebay_health may be NULL. It borrows nothing, and waits
 * up to 250 ms for servers that have not been heard from. */
int32_t forebay_health(int32_t *ready, char **json, forebay_error **error);
int32_t forebay_metrics(char **text, forebay_error **error);
int32_t forebay_status(char **json, forebay_error **error);

/* A JSON array, as `advice` in forebay_status, from what this process has measured. */
int32_t forebay_pool_advice(forebay_pool pool, char **json, forebay_error **error);

void forebay_text_free(char *text);

typedef uint64_t forebay_listener;

/* Starts the admin listener, on threads of its own. The options are those of a file's [admin]:
 * `listen`, `token`, `token_file` and `hosts`. FOREBAY_INVALID_ARGUMENT also says that the address
 * is in use. A forked child keeps the handle, and joins the listener when it first uses a pool. */
int32_t forebay_serve(const forebay_option *options, size_t option_count,
                      forebay_listener *listener, forebay_error **error);

/* Gives up to `capacity` open listeners, oldest first, and in `count` how many there are. */
int32_t forebay_listener_list(forebay_listener *listeners, size_t capacity, size_t *count,
                              forebay_error **error);

/* Such as "http://127.0.0.1:9090"; and the bearer token, as given or generated. */
int32_t forebay_listener_url(forebay_listener listener, char **url, forebay_error **error);
int32_t forebay_listener_token(forebay_listener listener, char **token, forebay_error **error);

/* The port is free on return, unless another process shares it. Closing twice is no error. */
int32_t forebay_listener_close(forebay_listener listener, forebay_error **error);

/* ---- Identities and labels ------------------------------------------------------------------- */

typedef struct forebay_login forebay_login;

/* For a principal callback to give its answer. `password` may be NULL. Both are copied. */
void forebay_login_set(forebay_login *login, const char *user, const char *password);

typedef int32_t (*forebay_principal_callback)(void *context, const char *principal,
                                              forebay_login *login, forebay_error **error);

/* Has `callback` map principals to logins, on the borrower's thread, at each borrow. If it sets no
 * login, the `principals` option is asked; a principal that neither maps is refused. If it fails,
 * so does the borrow. NULL removes it. */
int32_t forebay_pool_on_principal(forebay_pool pool, forebay_principal_callback callback,
                                  void *context, forebay_destructor destructor,
                                  forebay_error **error);

typedef int32_t (*forebay_label_callback)(void *context, forebay_conn conn,
                                          const forebay_label *unmatched, size_t unmatched_count,
                                          forebay_error **error);

/* Has `callback` set up the state that a borrow asked for and lacks, on the borrower's thread,
 * before it is handed out. Forebay then commits, and sets the labels. If it fails, the connection
 * is closed, and the borrow fails: with FOREBAY_COMMIT_UNKNOWN if that commit was cut short.
 * forebay_try_acquire with labels then always gives FOREBAY_WOULD_BLOCK. NULL removes it. */
int32_t forebay_pool_on_labels(forebay_pool pool, forebay_label_callback callback, void *context,
                               forebay_destructor destructor, forebay_error **error);

/* Adds to the connection's labels; a NULL value removes one. A connection that has labels keeps its
 * session state when it is returned. Set in a transaction, they take effect at commit. A later
 * statement that may change the session drops them all, unless this is called again. */
int32_t forebay_conn_set_labels(forebay_conn conn, const forebay_label *labels, size_t label_count,
                                forebay_error **error);

/* Sets labels and returns the connection. It is returned whatever else fails: with a transaction
 * open, that is rolled back, these labels are not set, and this gives FOREBAY_TRANSACTION_OPEN. */
int32_t forebay_release_labelled(forebay_conn conn, const forebay_label *labels, size_t label_count,
                                 forebay_error **error);

/* Sorted by name. It is the caller's, to free. */
typedef struct forebay_label_list {
  size_t struct_size;
  size_t count;
  const forebay_label *labels;
} forebay_label_list;

/* The labels that the connection has, and those that the request asked for and it lacks. */
int32_t forebay_conn_labels(forebay_conn conn, forebay_label_list **labels, forebay_error **error);
int32_t forebay_conn_unmatched_labels(forebay_conn conn, forebay_label_list **labels,
                                      forebay_error **error);
void forebay_label_list_free(forebay_label_list *labels);

/* ---- Any resource ---------------------------------------------------------------------------- */

typedef struct forebay_branches forebay_branches;

/* For an adapter's `recover` to give each name. It is copied. */
void forebay_branches_add(forebay_branches *branches, const char *xid);

/* Callbacks that let a pool hold anything. Only `create` is required. They run on Forebay's
 * threads, several at once, but never two on one resource. One that passes its deadline
 * (`connect_timeout` for create and reauthenticate, else `validation_timeout`) is left to run, and
 * its resource is destroyed when it ends; the pool goes on without it. A `request` here lasts for
 * the call, and has the login, labels and `info` of the borrower that it is for; when pre-warming,
 * none. */
typedef struct forebay_adapter {
  size_t struct_size;
  void *context;
  forebay_destructor destructor;
  /* FOREBAY_CONNECT_FAILED is tried again while borrowers wait. Any other failure fails the waiters
   * of that login at once. */
  int32_t (*create)(void *context, const forebay_request *request, void **resource,
                    forebay_error **error);
  /* A resource that fails either of these is destroyed. `reset` runs after each borrow that asked
   * for the resource and left it with no labels, and to remove labels; without it, that takes a new
   * one. */
  int32_t (*validate)(void *context, void *resource, forebay_error **error);
  int32_t (*reset)(void *context, void *resource, forebay_error **error);
  void (*destroy)(void *context, void *resource);
  /* Nonzero if an idle resource, of the right login and labels, may serve the request. If none may,
   * one is created for it. */
  int32_t (*match)(void *context, void *resource, const forebay_request *request);
  /* Gives a clean resource the request's login, where a full pool would otherwise replace it. */
  int32_t (*reauthenticate)(void *context, void *resource, const forebay_request *request,
                            forebay_error **error);
  /* With `commit` and `rollback`, resources join transaction scopes; without, `transactions` is
   * none unless it is set. These and the next two may also run on a scope's thread. `begin` gets
   * the name of the branch in an xa pool, which has at most 64 letters, digits and hyphens; else
   * NULL. The other two get NULL for the resource's open transaction. A `commit` of that which
   * cannot tell how it went gives FOREBAY_COMMIT_UNKNOWN. */
  int32_t (*begin)(void *context, void *resource, const char *xid, forebay_error **error);
  int32_t (*commit)(void *context, void *resource, const char *xid, forebay_error **error);
  int32_t (*rollback)(void *context, void *resource, const char *xid, forebay_error **error);
  /* For xa. Once `prepare` has succeeded, the branch must outlast `destroy` and any crash, and
   * `recover` must list it, until `commit` or `rollback` gets its name, on any resource of any
   * process. Those give FOREBAY_NOT_FOUND for a branch that is gone. */
  int32_t (*prepare)(void *context, void *resource, const char *xid, forebay_error **error);
  int32_t (*recover)(void *context, void *resource, forebay_branches *branches,
                     forebay_error **error);
  /* Names where the branches are kept, in at most 200 bytes: the same in just those processes whose
   * `recover` sees the same ones. If it is NULL, the log keeps for good the decisions that recovery
   * has finished. */
  const char *store;
} forebay_adapter;

/* Opens a pool over `adapter`, which is copied. It takes every option that is not about ODBC. */
int32_t forebay_pool_open_adapter(const forebay_adapter *adapter, const forebay_option *options,
                                  size_t option_count, forebay_pool *pool, forebay_error **error);

/* What `create` made, until the borrow ends. The pool cannot see it being used, so `leak_warning`
 * and `abandon_timeout` count from the last call of this. */
int32_t forebay_conn_resource(forebay_conn conn, void **resource, forebay_error **error);

/* ---- Transaction scopes ---------------------------------------------------------------------- */

/* Borrows whose request names a scope commit or roll back together, unless their pool's
 * `transactions` is none. Those of one pool with the same login, labels and `info` take turns on
 * one connection, which the transaction keeps until it ends; each has a handle of its own, which
 * dies then at the latest. forebay_release on it commits and rolls back nothing, and never blocks.
 * forebay_commit gives FOREBAY_TRANSACTION_OPEN. forebay_rollback and forebay_discard make the
 * transaction rollback-only. A borrow that could not commit as one with the others gives
 * FOREBAY_NOT_SUPPORTED. */

enum {
  FOREBAY_TXN_REQUIRED = 0,      /* joins the outer transaction, or begins one */
  FOREBAY_TXN_REQUIRES_NEW = 1,  /* begins one, apart from the outer */
  FOREBAY_TXN_SUPPORTS = 2,      /* joins the outer, or has none */
  FOREBAY_TXN_NOT_SUPPORTED = 3, /* has none */
  FOREBAY_TXN_MANDATORY = 4,     /* joins the outer; FOREBAY_INVALID_ARGUMENT with none */
  FOREBAY_TXN_NEVER = 5          /* has none; FOREBAY_TRANSACTION_OPEN with an outer */
};

/* Opens a scope inside `outer`, which is 0 for none. It gives 0 for a scope with no transaction,
 * which requests, forebay_txn_commit and forebay_txn_rollback all accept. If the scope is still
 * open after `timeout_ms`, its whole transaction is rolled back there and then, but for raw handles
 * and adapters' resources, which wait for its end; 0 and FOREBAY_FOREVER mean no bound. It reaches
 * no server. Every scope must be ended, by one of the next two. */
int32_t forebay_txn_begin(forebay_txn outer, int32_t propagation, int64_t timeout_ms,
                          forebay_txn *txn, forebay_error **error);

/* Ends the scope, whatever it gives. One that joined commits nothing yet, and never blocks within
 * its timeout. For the one that began the transaction, FOREBAY_OK means committed,
 * FOREBAY_COMMIT_UNKNOWN is as it says, and anything else means rolled back: as it is if it is
 * rollback-only, or a scope that joined it is still open. After a fault or a timeout, a branch of a
 * two-phase commit may show that outcome only later. */
int32_t forebay_txn_commit(forebay_txn txn, forebay_error **error);

/* Ends the scope. One that joined makes the transaction rollback-only. */
int32_t forebay_txn_rollback(forebay_txn txn, forebay_error **error);

int32_t forebay_txn_set_rollback_only(forebay_txn txn, forebay_error **error);
int32_t forebay_txn_rollback_only(forebay_txn txn, int32_t *on, forebay_error **error);

/* Gives the scope that began the borrow's transaction, or 0 if the borrow is in none. */
int32_t forebay_conn_txn(forebay_conn conn, forebay_txn *txn, forebay_error **error);

/* Sets all the options of [transactions] for the process: `log`, the connection string of the
 * decision log, which two-phase commit needs; and `recovery_interval`. It opens the log, or creates
 * it, and starts recovery in the background. A log whose server is out of reach is no error here.
 */
int32_t forebay_configure_transactions(const forebay_option *options, size_t option_count,
                                       forebay_error **error);

typedef struct forebay_doubt {
  const char *pool;
  const char *xid; /* as the server lists it; empty if the pool could not be asked */
  const char *reason;
} forebay_doubt;

/* What one pass of recovery did, and what it left. It is the caller's, to free. */
typedef struct forebay_recovery {
  size_t struct_size;
  int64_t committed; /* branches */
  int64_t rolled_back;
  size_t in_doubt_count;
  const forebay_doubt *in_doubt;
} forebay_recovery;

/* Finishes the branches that any process has left prepared under this log, in every open xa pool.
 * It loads FOREBAY_CONFIG as forebay_pool_find does. `recovery` may be NULL. It fails only if the
 * log does; forebay_last_recovery then has the list. */
int32_t forebay_recover(forebay_recovery **recovery, forebay_error **error);

/* The latest pass, in the background or not; empty if there has been none. It reaches no server. */
int32_t forebay_last_recovery(forebay_recovery **recovery, forebay_error **error);
void forebay_recovery_free(forebay_recovery *recovery);

/* ---- Values ---------------------------------------------------------------------------------- */

enum {
  FOREBAY_NULL = 0,
  FOREBAY_INTEGER = 1,   /* integer */
  FOREBAY_FLOAT = 2,     /* real */
  FOREBAY_BOOLEAN = 3,   /* integer: 0 or 1 */
  FOREBAY_TEXT = 4,      /* data, size */
  FOREBAY_BYTES = 5,     /* data, size */
  FOREBAY_DECIMAL = 6,   /* data, size: digits such as "-12.50" */
  FOREBAY_DATE = 7,      /* integer: days since 1970-01-01 */
  FOREBAY_TIME = 8,      /* integer: microseconds since midnight; MariaDB's may lie outside a day */
  FOREBAY_TIMESTAMP = 9, /* integer: microseconds since 1970-01-01 00:00, in no time zone */
  FOREBAY_INSTANT = 10,  /* integer: microseconds since 1970-01-01 00:00 UTC */
  FOREBAY_UNSIGNED = 11, /* integer, read as uint64_t; in results, only for values past INT64_MAX */
  FOREBAY_UUID = 12      /* data, size: 36 characters, in lower case with hyphens */
};

/* Only the fields that the type names are read. In a result, `data` has a NUL after `size` bytes.
 */
typedef struct forebay_value {
  int32_t type;
  int32_t reserved;
  int64_t integer;
  double real;
  const char *data;
  size_t size;
} forebay_value;

typedef struct forebay_column {
  const char *name;
  int32_t type;     /* of its values; FOREBAY_NULL if unknown. On SQLite, each value has its own. */
  int32_t nullable; /* 0, 1, or 2 for unknown */
  int64_t precision;
  int32_t scale;
  int32_t sql_type; /* ODBC's number */
} forebay_column;

/* ---- Statements ------------------------------------------------------------------------------ */

/* A notice or warning that came with a result. */
typedef struct forebay_message {
  const char *sqlstate;
  const char *text;
  int32_t native; /* the driver's own code, or 0 */
  int32_t reserved;
} forebay_message;

/* A block of rows. It is the caller's: it stays readable after the borrow ends, until it is freed.
 */
typedef struct forebay_result {
  size_t struct_size;
  int64_t affected;    /* rows changed, or -1 */
  size_t column_count; /* 0 if the statement gives no rows */
  const forebay_column *columns;
  size_t row_count;
  const forebay_value *values; /* row by row: values[row * column_count + column] */
  forebay_cursor more;         /* 0 after the last block; else fetch from it, or close it */
  uint64_t shape;              /* results with the same shape have the same columns */
  /* These hold in a result's first block. */
  int64_t
      total_rows; /* in all its blocks; -1 if it has no columns, or the driver cannot tell yet */
  size_t results_left; /* for forebay_result_next */
  size_t message_count;
  const forebay_message *messages;
} forebay_result;

/* Runs `sql`, with a `?` for each parameter, and gives the first block of rows. `result` may be
 * NULL. `timeout_ms` bounds this call and each fetch: FOREBAY_POOL_DEFAULT for `query_timeout`, and
 * 0 or FOREBAY_FOREVER for no bound. */
int32_t forebay_execute(forebay_conn conn, const char *sql, size_t sql_size,
                        const forebay_value *parameters, size_t parameter_count, int64_t timeout_ms,
                        forebay_result **result, forebay_error **error);

/* Gives the next block, which may be empty if it is the last. The cursor ends with its last block,
 * or with an error. */
int32_t forebay_fetch(forebay_conn conn, forebay_cursor cursor, forebay_result **result,
                      forebay_error **error);

/* Drops the rows not yet fetched. Returning the connection does it too. */
int32_t forebay_cursor_close(forebay_conn conn, forebay_cursor cursor, forebay_error **error);

/* A text may give several results, such as one for each of its statements. forebay_execute runs
 * them all, and gives the first. This takes the next out of `result`, or gives NULL if there is
 * none. It has all its rows in one block, and holds the results after it. It reaches no server. */
forebay_result *forebay_result_next(forebay_result *result);

void forebay_result_free(forebay_result *result);

enum {
  FOREBAY_EFFECT_NONE = 0,     /* it only reads */
  FOREBAY_EFFECT_UNDOABLE = 1, /* a rollback undoes it, but for ids that it has used up */
  FOREBAY_EFFECT_UNKNOWN = 2,  /* it is not plain: it calls a user's function, say */
  FOREBAY_EFFECT_LASTING = 3   /* it may commit, or it writes to a table that has no transactions */
};

/* Tells what `sql` would leave behind if it ran in a transaction that was then rolled back. It
 * judges by the text and the pool's catalogue, and runs nothing. */
int32_t forebay_statement_effect(forebay_conn conn, const char *sql, size_t sql_size,
                                 int32_t *effect, forebay_error **error);

/* FOREBAY_OK means committed. `timeout_ms` is as for forebay_execute. */
int32_t forebay_commit(forebay_conn conn, int64_t timeout_ms, forebay_error **error);

/* Bounded by `validation_timeout`. */
int32_t forebay_rollback(forebay_conn conn, forebay_error **error);

/* Changes autocommit for this borrow only. Switching it on commits what is open. */
int32_t forebay_conn_set_autocommit(forebay_conn conn, int32_t on, forebay_error **error);
int32_t forebay_conn_autocommit(forebay_conn conn, int32_t *on, forebay_error **error);

/* ---- Transactions that are tried again ------------------------------------------------------- */

/* Does a transaction's work on `conn`, and does not return it. It passes on the status and the
 * error of a call that failed. It may run several times, so it must have no other effects. */
typedef int32_t (*forebay_run_callback)(void *context, forebay_conn conn, forebay_error **error);

/* Borrows, switches autocommit off, runs `callback` on this thread, commits and returns the
 * connection. If that connection is lost, or meets a deadlock or a serialization failure, all of it
 * is done again after a short pause. It is never done again once anything may have been committed,
 * by FOREBAY_COMMIT_UNKNOWN or by the callback itself. The timeout of `request`, which may be NULL,
 * bounds the borrows and pauses together, and cuts no statement short. */
int32_t forebay_pool_run(forebay_pool pool, const forebay_request *request,
                         forebay_run_callback callback, void *context, forebay_error **error);

/* The same in steps, for a caller that drives the loop itself. Each attempt borrows within
 * forebay_run_time_left, calls forebay_run_attach, works, commits and returns the connection. A run
 * is the caller's, to free, and for one thread at a time. No step reaches a server. */
typedef struct forebay_run forebay_run;

int32_t forebay_run_start(forebay_pool pool, int64_t timeout_ms, forebay_run **run,
                          forebay_error **error);
int64_t forebay_run_time_left(const forebay_run *run);
int32_t forebay_run_attach(forebay_run *run, forebay_conn conn, forebay_error **error);

/* Judges a failed attempt, once. Gives the milliseconds to pause before the next, or -1 if the
 * failure stands. If the work failed, pass `conn` before returning it; if the borrow or the commit
 * did, pass 0. */
int64_t forebay_run_retry(forebay_run *run, forebay_conn conn, int32_t status, const char *sqlstate,
                          int32_t native);
void forebay_run_free(forebay_run *run);

/* ---- The driver ------------------------------------------------------------------------------ */

/* Each result here is one block. Numbers are ODBC's own, from <sqlext.h>. */

/* A row for each driver in odbcinst.ini, or data source in odbc.ini: its name, and its `Driver`. */
int32_t forebay_drivers(forebay_result **result, forebay_error **error);
int32_t forebay_data_sources(forebay_result **result, forebay_error **error);

/* Calls a catalog function, such as SQL_API_SQLTABLES. `arguments` are all of ODBC's, in order, but
 * for the handle and the lengths: text or null for a name, within docs/limits.md, and else an
 * integer. It counts as a plain read. `timeout_ms` is as for forebay_execute. */
int32_t forebay_catalog(forebay_conn conn, int32_t function, const forebay_value *arguments,
                        size_t argument_count, int64_t timeout_ms, forebay_result **result,
                        forebay_error **error);

/* SQLGetInfo, for the types that ODBC defines. The one value is text, an integer, or a boolean in
 * place of "Y" or "N". */
int32_t forebay_conn_info(forebay_conn conn, int32_t type, forebay_result **result,
                          forebay_error **error);

/* Sets a connection attribute, for this borrow only. SQL_ATTR_AUTOCOMMIT is as
 * forebay_conn_set_autocommit. SQL_ATTR_TXN_ISOLATION and SQL_ATTR_ACCESS_MODE mean what the
 * options `isolation` and `read_only` do, need there to be no transaction, and cost a reset.
 * SQL_ATTR_CURRENT_CATALOG (text), _CONNECTION_TIMEOUT, _PACKET_SIZE and those from 1000 up, which
 * must be ones that hold integers, go to the driver; the connection is then replaced on return. Any
 * other gives FOREBAY_NOT_SUPPORTED. */
int32_t forebay_conn_set_attribute(forebay_conn conn, int32_t attribute, const forebay_value *value,
                                   forebay_error **error);

/* ---- Raw calls ------------------------------------------------------------------------------- */

/* For a program that makes its own ODBC calls, and tells Forebay what each is. Unlike with
 * forebay_conn_odbc, plain statements keep the cheap return, and deadlines, cancels and the
 * replacement of a dead connection work as for forebay_execute. Use forebay_commit,
 * forebay_rollback and forebay_conn_set_autocommit in place of ODBC's own. */

enum {
  FOREBAY_RAW_LOCAL = 0,    /* reaches no server: binding, statement attributes, diagnostics */
  FOREBAY_RAW_ASK = 1,      /* may reach the server, and changes nothing: SQLGetInfo */
  FOREBAY_RAW_PREPARE = 2,  /* prepares a statement, or describes one that has not run */
  FOREBAY_RAW_EXECUTE = 3,  /* runs `sql`; again for each SQLParamData */
  FOREBAY_RAW_FETCH = 4,    /* reads the current result */
  FOREBAY_RAW_CONTINUE = 5, /* any other work on a statement that has run: SQLMoreResults */
  FOREBAY_RAW_FREE = 6,     /* frees a handle; bounded by `validation_timeout` */
  FOREBAY_RAW_ALTER = 7     /* changes the SQLHDBC, which is then replaced on return */
};

enum {
  FOREBAY_LOAN_MAY_CHANGE = 1, /* nothing has run yet, so a later call may get another connection */
  FOREBAY_LOAN_NARROW_SQL = 2  /* the driver would misread wide SQL and names: send them as UTF-8 */
};

typedef struct forebay_loan {
  size_t struct_size;
  void *hdbc;
  uint64_t number; /* never 0. When it changes, all handles made under the earlier one are gone. */
  uint32_t flags;
} forebay_loan;

/* Both callbacks run on the caller's thread, and give ODBC's SQLRETURN. */
typedef struct forebay_raw_call {
  size_t struct_size;
  int32_t kind;
  int32_t reserved;
  const char *sql; /* for FOREBAY_RAW_EXECUTE; NULL if the call may do anything */
  size_t sql_size;
  int64_t timeout_ms; /* as for forebay_execute */
  void *context;
  /* Makes the handles that the call needs, and gives the SQLHSTMT that it is on, if any. */
  int32_t (*attach)(void *context, const forebay_loan *loan, void **hstmt);
  /* Makes the call. It is left out for a text that only commits or rolls back, which Forebay does
   * itself. If the connection proves dead with no harm done, both run again on another. */
  int32_t (*run)(void *context);
} forebay_raw_call;

/* Touch ODBC handles only inside the callbacks, and free them before the borrow ends; where this
 * refuses to run them, the handles go with the connection. A failure of the callbacks gives what
 * forebay_execute would, and leaves the handle's diagnostics to be read; with FOREBAY_RAW_LOCAL it
 * is the caller's own business, and gives FOREBAY_OK. On a connection whose socket is unknown, a
 * deadline only cancels. */
int32_t forebay_conn_raw(forebay_conn conn, const forebay_raw_call *call, forebay_error **error);

/* Borrows as Forebay's ODBC driver does, for a connection string with TARGET, TARGET_DSN or POOL,
 * or the DSN of a data source that has one. Of `request`, which may be NULL, the timeout, the site,
 * the user and the password are used. */
int32_t forebay_connect_drop_in(const char *connection_string, const forebay_request *request,
                                forebay_conn *conn, forebay_error **error);

/* ---- Many rows ------------------------------------------------------------------------------- */

/* Zero it, set its size, and pass it with each chunk of rows; each call adds to it. */
typedef struct forebay_progress {
  size_t struct_size;
  int64_t rows;     /* of parameters, that have run */
  int64_t affected; /* by all of those, or -1 */
} forebay_progress;

/* Runs `sql` for each row of `values[row * parameter_count + parameter]`, to the same effect as
 * forebay_execute on each in turn, and drops any results. It stops at the first failure, whose
 * message names the row, counting from 1 over all chunks. `timeout_ms` bounds each statement sent,
 * which may hold many rows; FOREBAY_COMMIT_UNKNOWN is then about all of those. Chunks of some
 * thousands of rows are fastest. `progress` may be NULL. */
int32_t forebay_execute_many(forebay_conn conn, const char *sql, size_t sql_size,
                             const forebay_value *values, size_t row_count, size_t parameter_count,
                             int64_t timeout_ms, forebay_progress *progress, forebay_error **error);

/* Apache Arrow's C data and stream interfaces, under their standard guards. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
  int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
  const char *(*get_last_error)(struct ArrowArrayStream *);
  void (*release)(struct ArrowArrayStream *);
  void *private_data;
};

#endif

/* A result in Arrow's columns. It is the caller's, to free, and outlasts the borrow. */
typedef struct forebay_arrow forebay_arrow;

/* Takes the rows of `result` from `first_row` on, and fetches all that follow, which ends its
 * cursor. `result` is still the caller's. FOREBAY_DATA_ERROR: no Arrow type holds some column. */
int32_t forebay_fetch_arrow(forebay_conn conn, const forebay_result *result, size_t first_row,
                            forebay_arrow **arrow, forebay_error **error);

/* Gives a new stream of all the rows, with no copy. The stream, and each schema and array from it,
 * lasts until its own `release`, whatever else has ended. A failure leaves `release` NULL. */
int32_t forebay_arrow_stream(const forebay_arrow *arrow, struct ArrowArrayStream *stream,
                             forebay_error **error);
void forebay_arrow_free(forebay_arrow *arrow);

#ifdef __cplusplus
}
#endif

#endif
