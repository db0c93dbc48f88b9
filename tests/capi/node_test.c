/* Nodes, over an adapter that connects to nothing, and over each real server. */

#include "support.h"

#include <stdlib.h>

static const char first[] = "127.0.0.1:1";
static const char second[] = "[::1]:2";

static int32_t copy_node(void *context __attribute__((unused)), const forebay_request *request,
                         void **resource, forebay_error **error __attribute__((unused))) {
  *resource = strdup(request->node);
  return FOREBAY_OK;
}

static void free_node(void *context __attribute__((unused)), void *resource) { free(resource); }

static forebay_pool pool_on_first(void) {
  const forebay_adapter adapter = {
      .struct_size = sizeof adapter, .create = copy_node, .destroy = free_node};
  forebay_pool pool = 0;
  OK(fb.pool_open_adapter(&adapter, OPTIONS({"nodes", first}, {"min_size", "4"}, {"max_size", "4"}),
                          &pool, &err));
  OK(fb.pool_wait_ready(pool, PATIENCE_MS, &err));
  return pool;
}

static int is(forebay_pool pool, const char *address, int32_t state, int64_t size) {
  forebay_node_list *list = NULL;
  OK(fb.pool_nodes(pool, &list, &err));
  int found = 0;
  for (size_t index = 0; index < list->count; ++index) {
    const forebay_node *node = &list->nodes[index];
    found |= strcmp(node->address, address) == 0 && node->state == state && node->size == size;
  }
  fb.node_list_free(list);
  return found;
}

static void note_state(void *context, const char *address, int32_t state,
                       const char *reason __attribute__((unused))) {
  if (strcmp(address, first) == 0) {
    __atomic_fetch_or((int *)context, 1 << state, __ATOMIC_SEQ_CST);
  }
}

TEST(connections_follow_up_and_down) {
  static int seen;
  const int wanted = 1 << FOREBAY_NODE_DRAINING | 1 << FOREBAY_NODE_DOWN;
  const forebay_pool pool = pool_on_first();
  const forebay_conn held = borrow(pool);
  OK(fb.pool_on_node(pool, note_state, &seen, NULL, &err));
  OK(fb.pool_node_up(pool, second, &err));
  EVENTUALLY(is(pool, first, FOREBAY_NODE_UP, 2) && is(pool, second, FOREBAY_NODE_UP, 2));

  OK(fb.pool_node_down(pool, first, 1, &err));
  EVENTUALLY(is(pool, first, FOREBAY_NODE_DRAINING, 1));
  give_back(held);
  EVENTUALLY(is(pool, first, FOREBAY_NODE_DOWN, 0) && is(pool, second, FOREBAY_NODE_UP, 4));
  EVENTUALLY(__atomic_load_n(&seen, __ATOMIC_SEQ_CST) == wanted);

  const forebay_conn conn = borrow(pool);
  char address[6];
  void *made = NULL;
  OK(fb.conn_node(conn, address, sizeof address, &err));
  OK(fb.conn_resource(conn, &made, &err));
  assert_string_equal(address, "[::1]");
  assert_string_equal(made, second);
  give_back(conn);
  STALE(fb.conn_node(conn, address, sizeof address, &err));
  OK(fb.pool_close(pool, PATIENCE_MS, &err));
}

TEST(bad_addresses_are_refused) {
  const forebay_pool pool = pool_on_first();
  INVALID("address", fb.pool_node_up(pool, NULL, &err));
  INVALID("host:port", fb.pool_node_up(pool, "127.0.0.1:1;UID=other", &err));
  FAILS(FOREBAY_NOT_FOUND, "no node", fb.pool_node_down(pool, second, 0, &err));
  INVALID("nodes", fb.pool_nodes(pool, NULL, &err));
  fb.node_list_free(NULL);
  OK(fb.pool_close(pool, PATIENCE_MS, &err));
}

TEST(down_loses_the_open_transaction) {
  create_items();
  char node[32];
  snprintf(node, sizeof node, "127.0.0.1:%d", atoi(strstr(db->connection_string, "PORT=") + 5));
  const forebay_pool pool = ready_pool(OPTIONS({"nodes", node}));
  const forebay_conn conn = borrow(pool);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  OK(fb.pool_node_down(pool, node, 0, &err));
  FAILS(FOREBAY_CONNECTION_LOST, "lost", fb.commit(conn, 0, &err));
  give_back(conn);
  OK(fb.pool_node_up(pool, node, &err));
  assert_true(echoes(pool, 7));
  assert_int_equal(committed_items(), 0);
}

int run_node_tests(void) {
  const struct CMUnitTest once[] = {CASE(connections_follow_up_and_down),
                                    CASE(bad_addresses_are_refused)};
  const struct CMUnitTest on_servers[] = {CASE(down_loses_the_open_transaction)};
  return db->session_id ? RUN(on_servers) : RUN(once);
}
