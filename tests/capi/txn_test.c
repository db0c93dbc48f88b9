#include "support.h"

#include <stdlib.h>
#include <unistd.h>

static forebay_txn begin(forebay_txn outer, int32_t propagation) {
  forebay_txn txn = 1;
  OK(fb.txn_begin(outer, propagation, 0, &txn, &err));
  return txn;
}

static forebay_request inside(forebay_txn txn) {
  forebay_request request = within(PATIENCE_MS);
  request.transaction = txn;
  return request;
}

static forebay_conn borrow_in(forebay_pool pool, forebay_txn txn) {
  const forebay_request request = inside(txn);
  forebay_conn conn = 0;
  OK(fb.acquire(pool, &request, &conn, &err));
  return conn;
}

TEST(borrows_in_a_scope_share_a_connection) {
  create_items();
  const forebay_pool pool = pool_of_one();
  const forebay_txn txn = begin(0, FOREBAY_TXN_REQUIRED);
  const forebay_txn inner = begin(txn, FOREBAY_TXN_MANDATORY);
  const forebay_conn first = borrow_in(pool, txn);
  const forebay_conn second = borrow_in(pool, inner);
  forebay_txn of_second = 0;
  OK(fb.conn_txn(second, &of_second, &err));
  assert_int_equal(of_second, txn);
  assert_int_equal(id_of(first), id_of(second));
  OK(attempt(first, "INSERT INTO items VALUES (1, 'a')"));
  FAILS(FOREBAY_TRANSACTION_OPEN, "scope", fb.commit(first, 0, &err));
  const forebay_conn third = borrow_in(pool, txn);
  OK(fb.try_release(third, &err));
  assert_dead(third);
  give_back(first);
  assert_dead(first);
  OK(attempt(second, "INSERT INTO items VALUES (2, 'b')"));
  OK(fb.txn_commit(inner, &err));
  assert_int_equal(committed_items(), 0);
  OK(fb.txn_commit(txn, &err));
  assert_int_equal(committed_items(), 2);
  assert_dead(second);
  STALE(fb.txn_commit(txn, &err));
}

TEST(rollback_only_never_commits) {
  create_items();
  const forebay_txn txn = begin(0, FOREBAY_TXN_REQUIRED);
  OK(attempt(borrow_in(pool_of_one(), txn), "INSERT INTO items VALUES (1, 'a')"));
  int32_t on = 1;
  OK(fb.txn_rollback_only(txn, &on, &err));
  assert_false(on);
  OK(fb.txn_set_rollback_only(txn, &err));
  OK(fb.txn_rollback_only(txn, &on, &err));
  assert_true(on);
  FAILS(FOREBAY_ROLLED_BACK, "rollback-only", fb.txn_commit(txn, &err));
  assert_int_equal(committed_items(), 0);
}

static void count_call(void *calls) { __atomic_add_fetch((int *)calls, 1, __ATOMIC_SEQ_CST); }

TEST(waits_in_a_scope_end_when_one_has_the_connection) {
  const forebay_pool pool = pool_of_one();
  const forebay_conn outside = borrow(pool);
  const forebay_request request = inside(begin(0, FOREBAY_TXN_REQUIRED));
  forebay_wait waits[3];
  int calls = 0;
  for (size_t index = 0; index < 2; ++index) {
    OK(fb.wait_start(pool, &request, count_call, &calls, NULL, &waits[index], &err));
  }
  give_back(outside);
  forebay_conn conn = 0;
  OK(fb.wait_finish(waits[0], PATIENCE_MS, &conn, &err));
  OK(fb.wait_start(pool, &request, count_call, &calls, NULL, &waits[2], &err));
  for (size_t index = 1; index < 3; ++index) {
    forebay_conn other = 0;
    OK(fb.wait_finish(waits[index], 0, &other, &err));
    assert_int_equal(id_of(other), id_of(conn));
  }
  EVENTUALLY(__atomic_load_n(&calls, __ATOMIC_SEQ_CST) == 3);
  OK(fb.txn_rollback(request.transaction, &err));
}

TEST(bad_scopes_are_refused) {
  forebay_txn txn = 1;
  forebay_conn conn = 0;
  const forebay_pool pool = pool_of_one();
  const forebay_request made_up = inside(pool);
  INVALID("no propagation", fb.txn_begin(0, 6, 0, &txn, &err));
  INVALID("mandatory", fb.txn_begin(0, FOREBAY_TXN_MANDATORY, 0, &txn, &err));
  INVALID("negative", fb.txn_begin(0, FOREBAY_TXN_REQUIRED, -5, &txn, &err));
  INVALID("NULL", fb.txn_begin(0, FOREBAY_TXN_REQUIRED, 0, NULL, &err));
  assert_int_equal(txn, 0);
  STALE(fb.txn_begin(pool, FOREBAY_TXN_REQUIRED, 0, &txn, &err));
  STALE(fb.acquire(pool, &made_up, &conn, &err));
  OK(fb.txn_commit(begin(0, FOREBAY_TXN_SUPPORTS), &err));
  FAILS(FOREBAY_LOG_UNUSABLE, "name it", fb.recover(NULL, &err));
}

/* A store that holds one prepared branch, and fails to commit it while it is `down`. */
struct vault {
  char prepared[65];
  int down;
  int commits;
};

static int32_t open_vault(void *vault, const forebay_request *request, void **resource,
                          forebay_error **error) {
  (void)request, (void)error;
  *resource = vault;
  return FOREBAY_OK;
}

static int32_t prepare_vault(void *vault, void *resource, const char *xid, forebay_error **error) {
  (void)resource, (void)error;
  snprintf(((struct vault *)vault)->prepared, 65, "%s", xid);
  return FOREBAY_OK;
}

static int32_t roll_back_vault(void *vault, void *resource, const char *xid,
                               forebay_error **error) {
  (void)xid;
  return prepare_vault(vault, resource, "", error);
}

static int32_t commit_vault(void *context, void *resource, const char *xid, forebay_error **error) {
  struct vault *vault = context;
  if (vault->down) {
    return (fb.fail)(error, FOREBAY_CONNECTION_LOST, "the vault is down");
  }
  vault->commits += strcmp(xid, vault->prepared) == 0;
  return roll_back_vault(vault, resource, xid, error);
}

static int32_t list_vault(void *vault, void *resource, forebay_branches *branches,
                          forebay_error **error) {
  (void)resource, (void)error;
  fb.branches_add(branches, ((struct vault *)vault)->prepared);
  return FOREBAY_OK;
}

TEST(a_database_and_an_adapter_commit_as_one) {
  create_items();
  char file[] = "decisions-XXXXXX";
  char log[64];
  close(mkstemp(file));
  snprintf(log, sizeof log, "DRIVER=SQLite3;DATABASE=%s", file);
  OK(fb.configure_transactions(OPTIONS({"log", log}, {"recovery_interval", "off"}), &err));
  struct vault vault = {.down = 1};
  const forebay_adapter adapter = {.struct_size = sizeof adapter,
                                   .context = &vault,
                                   .create = open_vault,
                                   .commit = commit_vault,
                                   .rollback = roll_back_vault,
                                   .prepare = prepare_vault,
                                   .recover = list_vault};
  forebay_pool vaults = 0;
  OK(fb.pool_open_adapter(&adapter, OPTIONS({"transactions", "xa"}, {"name", "vault"}), &vaults,
                          &err));

  const forebay_txn txn = begin(0, FOREBAY_TXN_REQUIRED);
  OK(attempt(borrow_in(ready_pool(OPTIONS({"transactions", "xa"})), txn),
             "INSERT INTO items VALUES (1, 'a')"));
  borrow_in(vaults, txn);
  OK(fb.txn_commit(txn, &err));
  assert_int_equal(committed_items(), 1);

  forebay_recovery *recovery = NULL;
  OK(fb.recover(NULL, &err));
  OK(fb.last_recovery(&recovery, &err));
  assert_int_equal(recovery->in_doubt_count, 1);
  assert_string_equal(recovery->in_doubt[0].pool, "vault");
  assert_string_equal(recovery->in_doubt[0].xid, vault.prepared);
  assert_non_null(strstr(recovery->in_doubt[0].reason, "the vault is down"));
  fb.recovery_free(recovery);
  vault.down = 0;
  OK(fb.recover(&recovery, &err));
  assert_int_equal(recovery->committed, 1);
  assert_int_equal(vault.commits, 1);
  fb.recovery_free(recovery);

  OK(fb.pool_close(vaults, PATIENCE_MS, &err));
  OK(fb.configure_transactions(NONE, &err));
  unlink(file);
  snprintf(log, sizeof log, "%s-journal", file);
  unlink(log);
}

int run_txn_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(borrows_in_a_scope_share_a_connection), CASE(rollback_only_never_commits),
      CASE(waits_in_a_scope_end_when_one_has_the_connection), CASE(bad_scopes_are_refused)};
  const struct CMUnitTest on_servers[] = {CASE(a_database_and_an_adapter_commit_as_one)};
  return RUN(cases) + RUN_ON_SERVERS(on_servers);
}
