#include "pool/errand.h"

namespace forebay::pool {
namespace {

void create(Adapter &adapter, Errand &errand) {
  errand.secret_version = adapter.secret_version();
  errand.made = adapter.create(errand.order);
  try {
    if (errand.survey) {
      errand.findings = errand.made->survey(*errand.survey);
    }
  } catch (const std::exception &) {
    const Error cause = current_error();
    errand.made->close();
    throw Error(FOREBAY_CONNECTION_LOST, cause.message);
  }
}

void check(Resource &resource, Errand &errand) {
  if (errand.survey) {
    errand.findings = resource.survey(*errand.survey);
  } else {
    resource.validate();
  }
}

} // namespace

void perform(Member &member, Errand &errand) {
  Resource *resource = member.resource.get();
  try {
    if (resource == nullptr) {
      create(*member.adapter, errand);
    } else if (errand.task == Task::connect) {
      errand.accepted = resource->labels.empty() || resource->reset();
      if (errand.accepted) {
        resource->labels.clear();
        resource->reauthenticate(errand.order);
      }
    } else if (errand.task == Task::check) {
      errand.upkeep ? resource->upkeep() : check(*resource, errand);
      errand.soiled = resource->is_soiled();
    } else if (errand.task == Task::match) {
      if (errand.stale) {
        check(*resource, errand);
      }
      errand.accepted = resource->match(errand.order);
    } else if (errand.task == Task::reset) {
      errand.accepted = resource->reset();
    } else {
      if (errand.severs) {
        resource->sever();
      }
      resource->close();
    }
  } catch (const std::exception &) {
    errand.failure = current_error();
  }
}

} // namespace forebay::pool
