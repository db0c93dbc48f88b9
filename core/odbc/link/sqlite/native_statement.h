#pragma once

#include "odbc/link/sqlite/native_link.h"
#include "odbc/sql/lexer.h"

#include <memory>
#include <string>

namespace forebay::odbc::sqlite {

// Reads its whole result as it executes, as the drivers do. A half-read statement would hold a lock
// that stops writers, and would see its own connection's later changes.
class NativeStatement final : public Statement {
public:
  NativeStatement(NativeLink &link, std::string_view sql);

  std::unique_ptr<Block> execute(Parameters parameters, Stakes stakes) override;
  bool has_more() const override { return !later_.empty(); }
  std::unique_ptr<Block> fetch() override;
  void close_cursor() noexcept override { later_.clear(); }

  // For Link::run.
  std::unique_ptr<Block> run_whole();

private:
  // One compiled statement of the text.
  struct Step {
    NativeLink::Compiled compiled;
    Need need = Need::nothing;
    bool counts_changes = false;
    size_t markers = 0;
    int described_at = -1; // how often it had been recompiled
    std::shared_ptr<const Shape> shape;
  };

  // `provides`: open a transaction if one is needed. These give a first block, and add to `later`.
  std::unique_ptr<Block> run_text(Parameters parameters, bool provides, Blocks &later);
  Step compile(const char *&sql, const sql::Token &verb);
  std::unique_ptr<Block> run_step(Step &step, Parameters parameters, bool provides, Blocks &later);
  const std::shared_ptr<const Shape> &shape_of(Step &step) const;

  NativeLink &link_;
  std::string sql_;
  Step kept_; // if the text is one statement that does its work when it runs
  Blocks later_;
};

} // namespace forebay::odbc::sqlite
