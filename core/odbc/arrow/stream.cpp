// Arrow's C interfaces over a Table.

#include "odbc/arrow/table.h"

#include <cerrno>
#include <new>
#include <utility>

namespace forebay::odbc::arrow {
namespace {

using SharedTable = std::shared_ptr<const Table>;

// What an ArrowSchema or ArrowArray owns. A reader may move a child out and release it later, so
// each child has its own.
template <typename Node> struct Holding {
  explicit Holding(SharedTable table) : table(std::move(table)) {}
  Holding(const Holding &) = delete;
  Holding &operator=(const Holding &) = delete;
  ~Holding() {
    for (Node &child : children) {
      if (child.release != nullptr) {
        child.release(&child);
      }
    }
  }

  SharedTable table;
  std::vector<Node> children;
  std::vector<Node *> child_pointers;
  std::vector<const void *> buffers;
};

template <typename Owned, typename Node> void release(Node *node) {
  delete static_cast<Owned *>(node->private_data);
  node->release = nullptr;
}

template <typename Node> Node with_holding(Node node, std::unique_ptr<Holding<Node>> holding) {
  node.n_children = static_cast<int64_t>(holding->child_pointers.size());
  node.children = holding->child_pointers.data();
  if constexpr (std::is_same_v<Node, ArrowArray>) {
    node.n_buffers = static_cast<int64_t>(holding->buffers.size());
    holding->buffers.push_back(nullptr); // so that the list is never a null pointer
    node.buffers = holding->buffers.data();
  }
  node.release = release<Holding<Node>>;
  node.private_data = holding.release();
  return node;
}

// A struct, with a child for each column.
template <typename Node, typename Describe>
int export_table(const SharedTable &table, Node *out, Node root, Describe describe) noexcept {
  try {
    auto holding = std::make_unique<Holding<Node>>(table);
    holding->buffers = {nullptr};
    holding->children.reserve(table->columns.size());
    for (const Column &column : table->columns) {
      auto own = std::make_unique<Holding<Node>>(table);
      own->buffers = column.buffers();
      holding->children.push_back(with_holding(describe(column), std::move(own)));
      holding->child_pointers.push_back(&holding->children.back());
    }
    *out = with_holding(root, std::move(holding));
    return 0;
  } catch (const std::bad_alloc &) {
    return ENOMEM;
  }
}

struct Progress {
  SharedTable table;
  bool ended = false;
};

int get_schema(ArrowArrayStream *stream, ArrowSchema *out) {
  return export_table(static_cast<Progress *>(stream->private_data)->table, out,
                      {.format = "+s", .name = ""}, [](const Column &column) {
                        return ArrowSchema{.format = column.format().c_str(),
                                           .name = column.name().c_str(),
                                           .flags = ARROW_FLAG_NULLABLE};
                      });
}

int get_next(ArrowArrayStream *stream, ArrowArray *out) {
  Progress &progress = *static_cast<Progress *>(stream->private_data);
  *out = {};
  if (progress.ended) {
    return 0;
  }
  const auto rows = static_cast<int64_t>(progress.table->rows);
  const int failure =
      export_table(progress.table, out, {.length = rows}, [&](const Column &column) {
        return ArrowArray{.length = rows, .null_count = column.null_count()};
      });
  progress.ended = failure == 0;
  return failure;
}

const char *get_last_error(ArrowArrayStream * /*stream*/) { return "out of memory"; }

} // namespace

ArrowArrayStream stream_of(SharedTable table) {
  return {get_schema, get_next, get_last_error, release<Progress>, new Progress{std::move(table)}};
}

} // namespace forebay::odbc::arrow
