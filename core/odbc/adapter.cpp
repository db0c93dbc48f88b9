#include "odbc/adapter.h"

#include "odbc/credentials.h"
#include "odbc/session/session.h"
#include "odbc/source.h"
#include "odbc/target.h"
#include "pool/text.h"
#include "pool/workers.h"

#include <sqlext.h>

#include <atomic>
#include <functional>

namespace forebay::odbc {
namespace {

// Drivers count in whole seconds, and take 0 for no limit.
int64_t whole_seconds(Duration timeout) {
  using std::chrono::seconds;
  constexpr std::chrono::hours kLongest(24);
  return timeout > kLongest ? 0 : std::max(std::chrono::ceil<seconds>(timeout), seconds(1)).count();
}

std::unique_ptr<Link> connect(const Source &source, const Vendor &of_driver,
                              const pool::Order &order) {
  const Vendor &vendor = source.vendor;
  if (order.login && !vendor.traits.remote) {
    throw Error(
        FOREBAY_NOT_SUPPORTED,
        text("{} has no logins, so a request cannot name a user or principal", vendor.traits.name));
  }
  const Credentials credentials = credentials_for(source.settings, order);
  Keywords keywords = source.keywords;
  if (order.node) {
    of_driver.write_node(keywords, *order.node);
  }
  vendor.write_keywords(keywords, credentials, whole_seconds(order.timeout));
  std::unique_ptr<Link> link;
  try {
    link = Link::open(keywords.joined(), vendor.traits.dialect,
                      vendor.traits.timeout_keyword ? kForever : order.timeout);
    vendor.vet(*link, keywords);
    return link;
  } catch (Error &error) {
    if (link != nullptr) {
      link->close();
    }
    if (error.status == FOREBAY_DATABASE_ERROR) {
      vendor.classify_connect_error(error, keywords);
    }
    error.message = without_secret(without_secret(error.message, credentials.password),
                                   source.keywords.find({"PWD", "Password"}));
    throw;
  }
}

class OdbcAdapter final : public pool::Adapter {
public:
  explicit OdbcAdapter(const Settings &settings) : written_(settings.connection_string) {
    const Vendor &vendor = vendor_for(library_of(written_));
    first_ = std::make_shared<const Source>(vendor, settings, written_);
    // Refuses now a login that the driver cannot carry.
    Keywords trial = first_->keywords;
    vendor.write_keywords(trial, {settings.user, settings.password}, 0);
    if (settings.has_nodes) {
      vendor.write_node(trial, {}); // and a string that no node fits into
    }
  }

  ~OdbcAdapter() override { delete reported_.load(); }

  std::unique_ptr<pool::Resource> create(const pool::Order &order) override {
    const Shared &source = current();
    if (primed_.exchange(source.get()) != source.get()) {
      pool::Workers::note(pool::Workers::Doing::loading);
      source->vendor.prime_driver(source->keywords);
    }
    const int first_descriptor = Socket::next_descriptor();
    // One driver may serve several databases, and it is the driver that reads the keywords.
    const Vendor &of_driver =
        &first_->vendor != &generic_vendor() ? first_->vendor : source->vendor;
    auto session = std::make_unique<Session>(source, connect(*source, of_driver, order));
    try {
      if (!switch_profile(*source, *session)) {
        session->start(first_descriptor, order);
        return session;
      }
    } catch (const std::exception &) {
      session->close();
      throw;
    }
    session->close();
    return create(order);
  }

  bool logs_in() const override { return current()->vendor.traits.remote; }

  uint64_t secret_version() const override {
    const std::optional<std::string> &path = first_->settings.password_file;
    try {
      return path ? std::hash<std::string>()(read_password_file(*path)) : 0;
    } catch (const Error &) {
      return 0; // the next connect reports it
    }
  }

  bool wants_upkeep() const override { return current()->vendor.traits.needs_catalogue; }

private:
  using Shared = std::shared_ptr<const Source>;

  const Shared &current() const {
    const Shared *reported = reported_.load(std::memory_order_acquire);
    return reported != nullptr ? *reported : first_;
  }

  // True if what the driver reports calls for another profile, and so for another connection.
  bool switch_profile(const Source &source, Session &session) {
    if (&source != first_.get()) {
      return false;
    }
    const Vendor &vendor = vendor_reported(session.link(), source.vendor);
    if (&vendor == &source.vendor) {
      return false;
    }
    const Shared *found =
        new Shared(std::make_shared<const Source>(vendor, source.settings, written_));
    if (const Shared *none = nullptr; !reported_.compare_exchange_strong(none, found)) {
      delete found;
    }
    return true;
  }

  Keywords written_;
  Shared first_;
  std::atomic<const Source *> primed_{nullptr};
  std::atomic<const Shared *> reported_{nullptr}; // set once; a lock could be held across a fork
};

} // namespace

std::shared_ptr<pool::Adapter> make_adapter(const Settings &settings) {
  return std::make_shared<OdbcAdapter>(settings);
}

} // namespace forebay::odbc
