#pragma once

#include "timed_loop.h"

#include <forebay.h>

#include <array>

namespace bench {

// Calls a function of the C ABI, and ends the program if it fails.
template <typename Function, typename... Arguments>
void must(Function function, Arguments... arguments) {
  forebay_error *error = nullptr;
  if (function(arguments..., &error) != FOREBAY_OK) {
    fail(forebay_error_message(error));
  }
}

inline forebay_pool open_full(const std::string &connection_string, int size, bool autocommit,
                              const char *nodes = nullptr, const char *transactions = nullptr) {
  const std::array<forebay_option, 3> options{{{"autocommit", autocommit ? "true" : "false"},
                                               {"nodes", nodes},
                                               {"transactions", transactions}}};
  forebay_pool_config config;
  forebay_pool_config_init(&config, sizeof config);
  config.connection_string = connection_string.c_str();
  config.min_size = size;
  config.max_size = size;
  config.options = options.data();
  config.option_count = options.size();
  forebay_pool pool = 0;
  must(forebay_pool_open, &config, &pool);
  must(forebay_pool_wait_ready, pool, config.timeout_ms);
  return pool;
}

inline forebay_txn begin_scope() {
  forebay_txn scope = 0;
  must(forebay_txn_begin, forebay_txn{}, FOREBAY_TXN_REQUIRED, FOREBAY_FOREVER, &scope);
  return scope;
}

inline forebay_conn borrow_in(forebay_txn scope, forebay_pool pool) {
  forebay_request request;
  forebay_request_init(&request, sizeof request);
  request.transaction = scope;
  forebay_conn conn = 0;
  must(forebay_acquire, pool, &request, &conn);
  return conn;
}

} // namespace bench
