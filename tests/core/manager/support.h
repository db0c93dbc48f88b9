#pragma once

#include "pool/error.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

namespace forebay::manager {

// The message of what `work` throws.
template <typename Work> std::string refusal(Work work) {
  try {
    work();
  } catch (const Error &error) {
    return error.message;
  }
  return "nothing was thrown";
}

// Runs each test in an empty working folder.
class InFolder : public testing::Test {
protected:
  InFolder() {
    std::string pattern = testing::TempDir() + "manager-XXXXXX";
    folder = std::filesystem::canonical(mkdtemp(pattern.data()));
    std::filesystem::current_path(folder);
  }

  ~InFolder() override {
    std::filesystem::current_path(before_);
    // A connect that a closed pool gave up on may still be creating its file.
    std::error_code error;
    do {
      std::filesystem::remove_all(folder, error);
    } while (error == std::errc::directory_not_empty);
  }

  static void write(const std::string &path, const std::string &contents) {
    std::ofstream(path) << contents;
  }

  std::string folder;

private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

} // namespace forebay::manager
