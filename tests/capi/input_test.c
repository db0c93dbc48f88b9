/* Options, struct sizes and bad input, none of which depend on the database. */

#include "support.h"

static int32_t try_open(const forebay_option *options, size_t count) {
  forebay_pool pool = 1;
  const int32_t status = fb.pool_open_options(options, count, &pool, &err);
  assert_int_equal(pool, 0);
  return status;
}

TEST(the_version_has_three_numbers) {
  int parts[3];
  assert_int_equal(sscanf(fb.version(), "%d.%d.%d", &parts[0], &parts[1], &parts[2]), 3);
}

TEST(a_null_error_reads_as_nothing) {
  assert_int_equal(fb.error_status(NULL), 0);
  assert_int_equal(fb.error_native(NULL), 0);
  assert_string_equal(fb.error_message(NULL), "");
  assert_string_equal(fb.error_sqlstate(NULL), "");
  fb.error_free(NULL);
  fb.result_free(NULL);
}

TEST(success_leaves_the_error_alone) {
  forebay_error *earlier = NULL;
  assert_int_equal(fb.release(0, &earlier), FOREBAY_STALE_HANDLE);
  forebay_error *error = earlier;
  assert_int_equal(fb.pool_resume(pool_of_one(), &error), FOREBAY_OK);
  assert_ptr_equal(error, earlier);
  fb.error_free(earlier);
}

TEST(options_describe_themselves) {
  forebay_option_info info = {sizeof info};
  int found = 0;
  for (size_t index = 0; index < fb.option_count(); ++index) {
    OK(fb.option_describe(index, &info, &err));
    assert_true(info.name[0] && info.type[0] && info.range[0] && info.help[0]);
    found += strcmp(info.name, "max_size") == 0 && strcmp(info.default_value, "10") == 0;
  }
  assert_int_equal(found, 1);
  INVALID("", fb.option_describe(fb.option_count(), &info, &err));
}

TEST(structs_start_with_the_defaults) {
  forebay_pool_config config;
  forebay_request request;
  memset(&config, 0xff, sizeof config);
  fb.pool_config_init(&config, sizeof config);
  fb.request_init(&request, sizeof request);
  assert_true(config.struct_size == sizeof config && !config.connection_string && !config.options);
  assert_true(config.min_size == 1 && config.max_size == 10);
  assert_true(config.timeout_ms == 30000 || config.timeout_ms == FOREBAY_POOL_DEFAULT);
  assert_true(request.timeout_ms == FOREBAY_POOL_DEFAULT && request.site == 0);
}

TEST(options_win_over_fields_and_are_copied) {
  char name[] = "orders";
  forebay_pool pool;
  forebay_pool_config config;
  fb.pool_config_init(&config, sizeof config);
  config.connection_string = db->connection_string;
  config.name = name;
  config.min_size = 2;
  config.max_size = 3;
  config.options = &(forebay_option){"Max-Size", "7"};
  config.option_count = 1;
  OK(fb.pool_open(&config, &pool, &err));
  name[0] = 'b';
  assert_true(stats_of(pool).min_size == 2 && stats_of(pool).max_size == 7);
  OK(fb.pool_name(pool, name, sizeof name, &err));
  assert_string_equal(name, "orders");
  OK(fb.pool_name(pool, name, 4, &err));
  assert_memory_equal(name, "ord\0rs", sizeof name);
  OK(fb.pool_close(pool, PATIENCE_MS, &err));
}

TEST(a_bad_option_is_named) {
  const forebay_option target = {"connection_string", db->connection_string};
  INVALID("connection_string", try_open(NONE));
  INVALID("`max_size`?", try_open(OPTIONS(target, {"maxsize", "1"})));
  INVALID("100000", try_open(OPTIONS(target, {"max_size", "0"})));
  INVALID("`min_size` (11)", try_open(OPTIONS(target, {"min_size", "11"})));
  INVALID("`timeout`", try_open(OPTIONS(target, {"timeout", "soon"})));
  INVALID("brace", try_open(OPTIONS({"connection_string", "DRIVER={SQLite3"})));
}

TEST(a_missing_driver_is_named) {
  FAILS(FOREBAY_DRIVER_MISSING, "Nonesuch",
        try_open(OPTIONS({"connection_string", "DRIVER=Nonesuch"})));
  FAILS(FOREBAY_DRIVER_MISSING, "Nonesuch",
        try_open(OPTIONS({"connection_string", "DSN=Nonesuch"})));
}

TEST(structs_from_an_older_header_are_not_overrun) {
  forebay_pool pool;
  forebay_pool_config config;
  memset(&config, 0x55, sizeof config);
  fb.pool_config_init(&config, offsetof(forebay_pool_config, min_size));
  assert_int_equal(config.min_size, 0x55555555);
  config.connection_string = db->connection_string;
  OK(fb.pool_open(&config, &pool, &err));

  forebay_stats stats = {offsetof(forebay_stats, size), .size = -7};
  OK(fb.pool_stats(pool, &stats, &err));
  assert_true(stats.max_size == 10 && stats.size == -7);

  forebay_conn conn;
  const forebay_request request = {offsetof(forebay_request, site), PATIENCE_MS, UINT64_MAX};
  OK(fb.acquire(pool, &request, &conn, &err));
  give_back(conn);
  OK(fb.pool_close(pool, PATIENCE_MS, &err));
}

TEST(structs_from_a_newer_header_get_zeros) {
  struct {
    forebay_request known;
    int64_t later;
  } request = {.later = 7};
  struct {
    forebay_stats known;
    int64_t later;
  } stats = {{sizeof stats}, 7};
  const forebay_pool pool = pool_of_one();
  forebay_conn conn;
  fb.request_init(&request.known, sizeof request);
  OK(fb.acquire(pool, &request.known, &conn, &err));
  OK(fb.pool_stats(pool, &stats.known, &err));
  assert_true(request.later == 0 && stats.later == 0 && stats.known.in_use == 1);
  give_back(conn);
}

TEST(a_struct_with_no_size_is_refused) {
  forebay_pool pool;
  forebay_conn conn;
  INVALID("struct_size", fb.pool_open(&(forebay_pool_config){0}, &pool, &err));
  pool = pool_of_one();
  INVALID("struct_size", fb.pool_stats(pool, &(forebay_stats){0}, &err));
  INVALID("struct_size", fb.acquire(pool, &(forebay_request){0}, &conn, &err));
  INVALID("struct_size", fb.option_describe(0, &(forebay_option_info){0}, &err));
}

TEST(null_pointers_are_refused) {
  const forebay_option target = {"connection_string", db->connection_string};
  forebay_pool pool;
  fb.pool_config_init(NULL, sizeof(forebay_pool_config));
  fb.request_init(NULL, sizeof(forebay_request));
  assert_int_equal(fb.site_register(NULL), 0);
  INVALID("NULL", fb.option_describe(0, NULL, &err));
  INVALID("NULL", fb.pool_open(NULL, &pool, &err));
  INVALID("NULL", fb.pool_open_options(&target, 1, NULL, &err));
  INVALID("NULL", try_open(NULL, 1));
  INVALID("NULL", try_open(OPTIONS(target, {NULL, "1"})));

  pool = pool_of_one();
  INVALID("NULL", fb.pool_name(pool, NULL, 8, &err));
  INVALID("NULL", fb.pool_configure(pool, NULL, 1, &err));
  INVALID("NULL", fb.pool_stats(pool, NULL, &err));
  INVALID("NULL", fb.acquire(pool, NULL, NULL, &err));
  INVALID("NULL", fb.try_acquire(pool, NULL, NULL, &err));
  INVALID("NULL", fb.try_acquire_labelled(pool, NULL, NULL, &err));
  INVALID("NULL", fb.wait_start(pool, NULL, NULL, NULL, NULL, NULL, &err));

  const forebay_conn conn = borrow(pool);
  OK(fb.conn_id(conn, NULL, NULL, &err));
  INVALID("NULL", fb.conn_odbc(conn, 0, NULL, &err));
  INVALID("NULL", fb.conn_autocommit(conn, NULL, &err));
  INVALID("NULL", fb.execute(conn, NULL, 8, NONE, 0, NULL, &err));
  INVALID("NULL", fb.execute(conn, "SELECT ?", 8, NULL, 1, 0, NULL, &err));
  INVALID("no data", fb.execute(conn, "SELECT ?", 8, VALUES({.type = FOREBAY_TEXT, .size = 1}), 0,
                                NULL, &err));
  give_back(conn);
}

TEST(a_negative_timeout_with_no_meaning_is_refused) {
  const forebay_pool pool = pool_of_one();
  const forebay_request request = within(-3);
  forebay_conn conn;
  INVALID("timeout", fb.acquire(pool, &request, &conn, &err));
  INVALID("timeout", fb.pool_wait_ready(pool, INT64_MIN, &err));
  OK(fb.pool_wait_ready(pool, INT64_MAX, &err));
}

static void refuse_as_pool(uint64_t handle) {
  uint64_t output = 1;
  char name[8];
  STALE(fb.pool_wait_ready(handle, 0, &err));
  STALE(fb.pool_name(handle, name, sizeof name, &err));
  STALE(fb.pool_configure(handle, OPTIONS({"max_size", "2"}), &err));
  STALE(fb.pool_refresh(handle, &err));
  STALE(fb.pool_purge(handle, &err));
  STALE(fb.pool_suspend(handle, &err));
  STALE(fb.pool_resume(handle, &err));
  STALE(fb.pool_close(handle, 0, &err));
  STALE(fb.pool_stats(handle, &(forebay_stats){sizeof(forebay_stats)}, &err));
  STALE(fb.try_acquire(handle, NULL, &output, &err));
  STALE(fb.try_acquire_labelled(handle, NULL, &output, &err));
  STALE(fb.wait_start(handle, NULL, NULL, NULL, NULL, &output, &err));
  output = 1;
  STALE(fb.acquire(handle, NULL, &output, &err));
  assert_int_equal(output, 0);
}

TEST(made_up_handles_are_never_followed) {
  const forebay_pool pool = pool_of_one();
  const forebay_conn conn = borrow(pool);
  const uint64_t handles[] = {0,         0xdeadbeef, 0xdeadbeefdeadbeef,
                              INT64_MAX, UINT64_MAX, (uintptr_t)&pool};
  for (size_t index = 0; index < COUNT(handles); ++index) {
    forebay_conn given;
    forebay_result *result;
    refuse_as_pool(handles[index]);
    assert_dead(handles[index]);
    STALE(fb.wait_finish(handles[index], 0, &given, &err));
    STALE(fb.wait_cancel(handles[index], &err));
    STALE(fb.fetch(conn, handles[index], &result, &err));
  }
  for (int bit = 0; bit < 64; ++bit) {
    STALE(fb.release(conn ^ (UINT64_C(1) << bit), &err));
  }
  refuse_as_pool(conn);
  assert_dead(pool);
  give_back(conn);
}

int run_input_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(the_version_has_three_numbers),
      CASE(a_null_error_reads_as_nothing),
      CASE(success_leaves_the_error_alone),
      CASE(options_describe_themselves),
      CASE(structs_start_with_the_defaults),
      CASE(options_win_over_fields_and_are_copied),
      CASE(a_bad_option_is_named),
      CASE(a_missing_driver_is_named),
      CASE(structs_from_an_older_header_are_not_overrun),
      CASE(structs_from_a_newer_header_get_zeros),
      CASE(a_struct_with_no_size_is_refused),
      CASE(null_pointers_are_refused),
      CASE(a_negative_timeout_with_no_meaning_is_refused),
      CASE(made_up_handles_are_never_followed),
  };
  return RUN(cases);
}
