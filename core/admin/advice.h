#pragma once

// What a pool's measures say of its settings.

#include "manager/options.h"
#include "pool/readings.h"

namespace forebay::admin {

struct Advice {
  std::string kind;
  std::string message;
  std::string setting;
  std::string current;
  std::string suggested;
  std::vector<std::pair<std::string, std::string>> changes; // with those that must go with it
  std::vector<std::pair<std::string, double>> numbers;
};

// At most one piece is about size.
std::vector<Advice> advise(const pool::Readings &readings, const manager::Options &options);

} // namespace forebay::admin
