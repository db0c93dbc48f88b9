#include "objects/cursor_state.h"

namespace forebay::python::cursors {
namespace {

void drop_block(Cursor *self) {
  if (forebay_result *block = std::exchange(self->block, nullptr)) {
    const forebay_cursor more = block->more;
    forebay_result_free(block);
    if (more != 0) {
      self->connection->drop(more);
    }
  }
}

} // namespace

void drop_result(Cursor *self) {
  Py_CLEAR(self->layout);
  self->extras.clear();
  drop_block(self);
}

bool start_result(Cursor *self, bool lowercase) {
  forebay_result &first = *self->block;
  self->next_row = 0;
  self->rowcount = first.affected >= 0 ? first.affected : first.total_rows;
  if (!self->extras.take_from(first)) {
    return false;
  }
  if (first.column_count == 0) {
    drop_block(self);
    return true;
  }
  self->layout = self->extras.tailor(first, *self->connection, lowercase);
  return self->layout != nullptr;
}

bool advance(Cursor *self) {
  forebay_result *next = std::exchange(self->extras.next, nullptr);
  drop_result(self);
  self->block = next;
  return next == nullptr || start_result(self);
}

} // namespace forebay::python::cursors
