#pragma once

// One call of forebay.h from another language: copies of its inputs, its outputs, and its reply.

#include "reply.h"

#include <memory>
#include <string>

namespace forebay::binding {

using Values = std::span<forebay_value>;

class Call {
public:
  const char *refusal = nullptr; // why an argument cannot be passed
  Reply reply;                   // the outputs; or the status, SQLSTATE, message and driver's code

  Call() = default;
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;
  ~Call() { forebay_error_free(error_); }

  // A `T` that lasts as long as the call.
  template <typename T, typename... Arguments> T &keep(Arguments... arguments) {
    return add<Kept<T>>(T(arguments...));
  }

  forebay_value copy(int32_t type, const char *data, size_t size) {
    return {.type = type, .data = keep<std::string>(data, size).c_str(), .size = size};
  }

  // The value's data must have a NUL after it.
  const char *text(const forebay_value &value) {
    if (value.type == FOREBAY_NULL) {
      return nullptr;
    }
    if (!has_data(value.type)) {
      refusal = "a name, option, login or label must be text";
    } else if (std::strlen(value.data) != value.size) {
      refusal = "a name, option, login or label must not hold a NUL";
    }
    return value.data;
  }

  // From a name, its value, the next name, and so on.
  template <typename Pair> Pair *pairs(Values list) {
    auto &made = keep<std::vector<Pair>>();
    for (size_t index = 0; index + 1 < list.size(); index += 2) {
      made.push_back({text(list[index]), text(list[index + 1])});
    }
    return made.data();
  }

  // From the timeout, transaction, shareable, user, password and principal, and then the labels.
  forebay_request *request(Values list) {
    auto &made = keep<forebay_request>();
    forebay_request_init(&made, sizeof made);
    if (!list.empty()) {
      made.timeout_ms = list[0].integer;
      made.transaction = list[1].integer;
      made.shareable = list[2].integer;
      made.user = text(list[3]);
      made.password = text(list[4]);
      made.principal = text(list[5]);
      const Values labels = list.subspan(6);
      made.labels = pairs<forebay_label>(labels);
      made.label_count = labels.size() / 2;
    }
    return &made;
  }

  template <typename T> T *output() {
    T &value = add<Output<T>>(T{});
    if constexpr (requires { value.struct_size; }) {
      value.struct_size = sizeof value;
    }
    return &value;
  }

  // Says that the function gives a status.
  forebay_error **checked() {
    gives_status_ = true;
    return &error_;
  }

  bool failed() const { return error_ != nullptr; }

  void finish(const char *returned) { put(reply, returned); }

  [[gnu::noinline]] void finish(int64_t returned) {
    if (!gives_status_) {
      put(reply, returned);
    } else if (returned != FOREBAY_OK && returned != FOREBAY_WOULD_BLOCK) {
      if (error_ == nullptr) {
        forebay_fail(&error_, static_cast<int32_t>(returned), "out of memory");
      }
      put(reply, error_);
      return;
    }
    for (const auto &part : parts_) {
      part->put_in(reply);
    }
  }

private:
  struct Part {
    virtual ~Part() = default;
    virtual void put_in(Reply & /*reply*/) {}
  };

  template <typename T> struct Kept : Part {
    explicit Kept(T initial) : value(std::move(initial)) {}
    T value;
  };

  template <typename T> struct Output : Kept<T> {
    using Kept<T>::Kept;
    ~Output() override { dispose(this->value); }
    void put_in(Reply &reply) override { put(reply, this->value); }
  };

  template <typename Kind, typename T> [[gnu::noinline]] T &add(T initial) {
    parts_.emplace_back(new Kind(std::move(initial)));
    return static_cast<Kind &>(*parts_.back()).value;
  }

  std::vector<std::unique_ptr<Part>> parts_;
  forebay_error *error_ = nullptr;
  bool gives_status_ = false;
};

// A text's further results follow its first, each laid out in the same way.
template <> struct Call::Output<forebay_result *> : Kept<forebay_result *> {
  using Kept::Kept;
  std::vector<forebay_result *> further;

  ~Output() override {
    forebay_result_free(value);
    for (forebay_result *result : further) {
      forebay_result_free(result);
    }
  }

  void put_in(Reply &reply) override {
    for (forebay_result *result = value; result != nullptr; further.push_back(result)) {
      put(reply, result);
      result = forebay_result_next(result);
    }
  }
};

} // namespace forebay::binding
