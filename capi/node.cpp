#include "entry.h"
#include "manager/nodes.h"
#include "manager/registry.h"
#include "pool/call.h"

using namespace forebay;
using namespace forebay::capi;

namespace {

struct NodeList : forebay_node_list {
  explicit NodeList(std::vector<cluster::NodeReport> reports) : owned(std::move(reports)) {
    for (const cluster::NodeReport &node : owned) {
      views.push_back(
          {node.address.c_str(), node.reason.c_str(), node.state, 0, node.size, node.in_use});
    }
    static_cast<forebay_node_list &>(*this) = {sizeof(forebay_node_list), views.size(),
                                               views.data()};
  }

  std::vector<cluster::NodeReport> owned;
  std::vector<forebay_node> views;
};

} // namespace

int32_t forebay_pool_node_up(forebay_pool pool, const char *address, forebay_error **error) {
  return guarded(
      error, [&] { manager::node_up(manager::find_pool(pool), &required(address, "address")); });
}

int32_t forebay_pool_node_down(forebay_pool pool, const char *address, int32_t drain,
                               forebay_error **error) {
  return guarded(error, [&] {
    manager::node_down(manager::find_pool(pool), &required(address, "address"), drain != 0);
  });
}

int32_t forebay_pool_nodes(forebay_pool pool, forebay_node_list **nodes, forebay_error **error) {
  return guarded(error, [&] {
    forebay_node_list *&list = output(nodes, "nodes");
    list = new NodeList(manager::nodes_of(manager::find_pool(pool)));
  });
}

void forebay_node_list_free(forebay_node_list *nodes) { delete static_cast<NodeList *>(nodes); }

int32_t forebay_pool_on_node(forebay_pool pool, forebay_node_callback callback, void *context,
                             forebay_destructor destructor, forebay_error **error) {
  return guarded(error, [&] {
    const auto owned = own(context, destructor);
    pool::NodeListener listener;
    if (callback != nullptr) {
      listener = [callback, owned](const std::string &node, int32_t state,
                                   const std::string &reason) {
        callback(owned.get(), node.c_str(), state, reason.c_str());
      };
    }
    manager::find_pool(pool).listen_to_nodes(std::move(listener));
  });
}

int32_t forebay_conn_node(forebay_conn conn, char *address, size_t capacity,
                          forebay_error **error) {
  return guarded(error, [&] {
    copy_out("", address, capacity, "address");
    copy_out(pool::node_of(conn), address, capacity, "address");
  });
}
