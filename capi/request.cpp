#include "request.h"

#include "entry.h"
#include "label.h"
#include "manager/registry.h"
#include "pool/sites.h"

using namespace forebay;
using namespace forebay::capi;

struct forebay_login {
  std::optional<pool::Login> login;
  std::optional<Error> failure;
};

namespace {

constexpr forebay_request kDefaultRequest{.timeout_ms = FOREBAY_POOL_DEFAULT, .shareable = 1};

pool::LoginView login_of(const char *user, const char *password) {
  const pool::LoginView login{
      bounded(user, manager::kLongestUser, "user"),
      password == nullptr ? "" : bounded(password, manager::kLongestPassword, "password")};
  if (login.user.empty()) {
    throw Error(FOREBAY_INVALID_ARGUMENT,
                "`user` must not be empty; leave it out for the pool's own login");
  }
  return login;
}

} // namespace

forebay_request capi::read_request(const forebay_request *request) {
  forebay_request given =
      request != nullptr ? read_struct(request, kDefaultRequest, "request") : kDefaultRequest;
  given.struct_size = sizeof given;
  return given;
}

Duration capi::timeout_or_pools(forebay_pool pool, int64_t milliseconds) {
  const auto timeout = timeout_of(milliseconds);
  return timeout ? *timeout : manager::find_pool(pool).timeout();
}

Borrowing::Borrowing(forebay_pool pool, const forebay_request *request) {
  if (request == nullptr) {
    return;
  }
  const forebay_request given = read_request(request);
  if (given.info != nullptr || given.info_destructor != nullptr) {
    request_.info = own(given.info, given.info_destructor);
  }
  request_.timeout = timeout_of(given.timeout_ms);
  request_.site = static_cast<uint32_t>(given.site);
  scoping_ = {given.transaction, given.shareable != 0};
  if (given.principal != nullptr || given.label_count > 0) {
    policy_ = manager::policy_of(pool);
  }
  read_labels(given);
  read_login(given);
}

void Borrowing::read_login(const forebay_request &given) {
  if (given.principal != nullptr) {
    if (given.user != nullptr || given.password != nullptr) {
      throw Error(FOREBAY_INVALID_ARGUMENT, "give `principal`, or `user` and `password`; not both");
    }
    mapped_ =
        policy_->login_of(bounded(given.principal, manager::kLongestUser, "principal").data());
    request_.login = {mapped_.user, mapped_.password};
  } else if (given.user != nullptr) {
    request_.login = login_of(given.user, given.password);
  } else if (given.password != nullptr) {
    throw Error(FOREBAY_INVALID_ARGUMENT, "`password` needs `user`");
  }
}

void Borrowing::read_labels(const forebay_request &given) {
  if (given.label_count == 0) {
    return;
  }
  check_label_count(given.labels, given.label_count);
  const bool few = given.label_count <= few_labels_.size();
  many_labels_.resize(few ? 0 : given.label_count);
  const std::span labels(few ? few_labels_.data() : many_labels_.data(), given.label_count);
  for (size_t index = 0; index < labels.size(); ++index) {
    labels[index] = {name_of(given.labels[index]), value_of(given.labels[index])};
  }
  std::sort(labels.begin(), labels.end());
  const auto twice = std::ranges::adjacent_find(labels, {}, &pool::LabelView::first);
  if (twice != labels.end()) {
    throw Error(FOREBAY_INVALID_ARGUMENT, text("the label `{}` is given twice", twice->first));
  }
  request_.labels = labels;
}

std::shared_ptr<const manager::BorrowPolicy> Borrowing::completion() const {
  return !request_.labels.empty() && policy_->set_up_labels ? policy_ : nullptr;
}

void forebay_request_init(forebay_request *request, size_t struct_size) {
  init_struct(request, kDefaultRequest, struct_size);
}

uint64_t forebay_site_register(const char *place) {
  uint64_t site = 0;
  guarded(nullptr, [&] { site = pool::register_site(&required(place, "place")); });
  return site;
}

void forebay_login_set(forebay_login *login, const char *user, const char *password) {
  if (login == nullptr) {
    return;
  }
  try {
    const pool::LoginView given = login_of(user, password);
    login->login = {std::string(given.user), std::string(given.password)};
  } catch (const std::exception &) {
    login->failure = current_error();
  }
}

int32_t forebay_pool_on_principal(forebay_pool pool, forebay_principal_callback callback,
                                  void *context, forebay_destructor destructor,
                                  forebay_error **error) {
  return guarded(error, [&] {
    decltype(manager::BorrowPolicy::map_principal) map =
        [callback, owned = own(context, destructor)](const char *principal) {
          forebay_login answer;
          call_back("the principal callback", [&](forebay_error **failure) {
            return callback(owned.get(), principal, &answer, failure);
          });
          // A bad answer must not fall back on `*`.
          return answer.failure ? throw Error(*answer.failure) : answer.login;
        };
    manager::change_policy(pool, [&](manager::BorrowPolicy &policy) {
      policy.map_principal = callback != nullptr ? map : nullptr;
    });
  });
}
