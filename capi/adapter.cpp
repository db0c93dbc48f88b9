#include "cluster/address.h"
#include "entry.h"
#include "label.h"
#include "manager/registry.h"
#include "option.h"
#include "participant.h"
#include "pool/call.h"
#include "pool/workers.h"

#include <typeinfo>

using namespace forebay;
using namespace forebay::capi;

namespace {

// A callback may need a lock that a forking or exiting thread holds, such as Python's. Waiting for
// it to end would then only stall that thread.
template <typename Callback, typename... Values>
auto call_user(Callback *callback, Values... values) {
  pool::Workers::note(pool::Workers::Doing::callback);
  return callback(values...);
}

// An order as callbacks see it.
class OrderForC {
public:
  explicit OrderForC(const pool::Order &order)
      : labels_(for_c(order.labels)),
        node_(order.node ? cluster::to_text({order.node->address, order.node->port}) : "") {
    const auto &login = order.login;
    request_ = {.struct_size = sizeof request_,
                .timeout_ms = order.timeout / std::chrono::milliseconds(1),
                .user = login ? login->user.c_str() : nullptr,
                .password = login && !login->password.empty() ? login->password.c_str() : nullptr,
                .labels = labels_.data(),
                .label_count = labels_.size(),
                .info = order.info.get(),
                .node = order.node ? node_.c_str() : nullptr};
  }

  const forebay_request *get() const { return &request_; }

private:
  std::vector<forebay_label> labels_;
  std::string node_;
  forebay_request request_{};
};

// The pool keeps the adapter, and so the table, for as long as any of its resources.
class CallbackResource final : public pool::Resource {
public:
  CallbackResource(const forebay_adapter &table, void *made)
      : table_(table), made_(made), participant_(table, made) {}

  void *lend() {
    used_ = true;
    return made_;
  }

  void relabel(pool::Call &call, std::span<const pool::LabelChange> changes) override {
    const size_t before = labels.size();
    Resource::relabel(call, changes);
    shed_a_label_ = labels.size() < before || shed_a_label_;
  }

  pool::Participant *participant() override {
    return table_.commit != nullptr ? &participant_ : nullptr;
  }

  pool::Settled settle(pool::Call &call) override {
    if (!participant_.end_borrow(call)) {
      return pool::Settled::broken;
    }
    const bool to_reset = std::exchange(used_, false) && table_.reset != nullptr && labels.empty();
    return to_reset || shed_a_label_ ? pool::Settled::needs_reset : pool::Settled::clean;
  }

  void validate() override { run(table_.validate, "validate"); }

  bool reset() override {
    used_ = shed_a_label_ = false;
    run(table_.reset, "reset");
    return table_.reset != nullptr;
  }

  void close() override {
    if (table_.destroy != nullptr) {
      call_user(table_.destroy, table_.context, made_);
    }
  }

  bool match(const pool::Order &order) override {
    return call_user(table_.match, table_.context, made_, OrderForC(order).get()) != 0;
  }

  void reauthenticate(const pool::Order &order) override {
    run(table_.reauthenticate, "reauthenticate", OrderForC(order).get());
  }

private:
  template <typename Callback, typename... More>
  void run(Callback *callback, const char *name, More... more) {
    if (callback != nullptr) {
      call_back(name, [&](forebay_error **error) {
        return call_user(callback, table_.context, made_, more..., error);
      });
    }
  }

  const forebay_adapter &table_;
  void *made_;
  CallbackParticipant participant_;
  bool used_ = false;
  bool shed_a_label_ = false; // its state is still there, and now under no name
};

class CallbackAdapter final : public pool::Adapter {
public:
  explicit CallbackAdapter(const forebay_adapter &table)
      : table_(table), context_(own(table.context, table.destructor)) {
    required(table.create, "adapter->create");
    CallbackParticipant::check(table);
    if (table.store != nullptr) {
      store_ = bounded(table.store, kLongestStore, "store");
      table_.store = store_.c_str();
    }
  }

  bool has_transactions() const { return table_.commit != nullptr; }

  std::unique_ptr<pool::Resource> create(const pool::Order &order) override {
    void *made = nullptr;
    call_back("create", [&](forebay_error **error) {
      return call_user(table_.create, table_.context, OrderForC(order).get(), &made, error);
    });
    return std::make_unique<CallbackResource>(table_, made);
  }

  bool matches() const override { return table_.match != nullptr; }
  bool reauthenticates() const override { return table_.reauthenticate != nullptr; }

private:
  static constexpr size_t kLongestStore = 200;

  forebay_adapter table_;
  std::string store_;
  std::shared_ptr<void> context_;
};

} // namespace

int32_t forebay_pool_open_adapter(const forebay_adapter *adapter, const forebay_option *options,
                                  size_t option_count, forebay_pool *pool, forebay_error **error) {
  return guarded(error, [&] {
    clear_output(pool);
    const auto made = std::make_shared<CallbackAdapter>(read_struct(adapter, {}, "adapter"));
    forebay_pool &opened = output(pool, "pool");
    std::vector<manager::Assignment> assignments = assignments_of(options, option_count);
    if (!made->has_transactions()) {
      assignments.insert(assignments.begin(), {"transactions", "none"});
    }
    opened = manager::open_pool(assignments, made);
  });
}

int32_t forebay_conn_resource(forebay_conn conn, void **resource, forebay_error **error) {
  return guarded(error, [&] {
    void *&lent = output(resource, "resource");
    const pool::Call call(conn);
    pool::Resource &held = call.resource();
    if (typeid(held) != typeid(CallbackResource)) {
      throw Error(FOREBAY_NOT_SUPPORTED, "this pool holds ODBC connections; see forebay_conn_odbc");
    }
    lent = static_cast<CallbackResource &>(held).lend();
  });
}
