#pragma once

#include "odbc/catalogue/catalogue.h"
#include "odbc/keywords.h"
#include "odbc/settings.h"
#include "odbc/vendors/vendor.h"

#include <utility>

namespace forebay::odbc {

// What the sessions of one pool share.
struct Source {
  Source(const Vendor &vendor, Settings given, Keywords written)
      : vendor(vendor), settings(std::move(given)), keywords(std::move(written)),
        catalogues(vendor, settings) {
    vendor.adopt(keywords, settings);
  }

  const Vendor &vendor;
  const Settings settings;
  Keywords keywords;
  mutable Catalogues catalogues;
};

} // namespace forebay::odbc
