#include "manager/file/sections.h"

#include "manager/file/document.h"
#include "manager/messages.h"
#include "pool/text.h"

#include <set>

namespace forebay::manager {
namespace {

constexpr size_t kMostPools = 1000;
// Above any principal's name. Each entry of a table repeats the keys that lead to it.
constexpr size_t kLongestKey = 2048;

using Kind = Node::Kind;

class Reader {
public:
  Reader(std::string_view file, const Environment &environment)
      : file_(file), variables_(environment) {}

  Sections read(const Node &root) {
    for (const Node &section : root.children) {
      if (canonical(section.key) == "transactions") {
        read_transactions(section);
        continue;
      }
      if (canonical(section.key) == "admin") {
        read_admin(section);
        continue;
      }
      if (canonical(section.key) != "pools") {
        throw fault(section, text("{}; a pool and its options go under [pools.NAME]",
                                  can_quote(section.key) ? text("unknown section `{}`", section.key)
                                                         : "unknown section"));
      }
      read_pools(section);
    }
    // A file that is being rewritten may be empty for a moment, and must not close every pool.
    if (root.children.empty()) {
      throw invalid(
          text("{} declares no pool; add [pools.NAME], or [pools] alone for none", file_));
    }
    return std::move(sections_);
  }

private:
  std::string place_of(const Node &node) const { return place_in(file_, node.line); }

  Error fault(const Node &node, std::string_view what) const {
    return invalid(text("{}: {}", place_of(node), what));
  }

  void read_transactions(const Node &section) {
    if (section.kind != Kind::table || sections_.transactions) {
      throw fault(section, "the decision log is named in one section, written [transactions]");
    }
    std::vector<Assignment> &options = sections_.transactions.emplace();
    for (const Node &node : section.children) {
      if (node.kind != Kind::text && node.kind != Kind::number_or_boolean) {
        throw fault(node, "each option of [transactions] has a single value");
      }
      const std::string place = place_of(node);
      options.push_back({node.key,
                         at_place(place,
                                  [&] {
                                    return canonical(node.key) == "log"
                                               ? variables_.in_connection_string(node.value)
                                               : variables_.in_text(node.value);
                                  }),
                         place});
    }
  }

  void read_admin(const Node &section) {
    if (section.kind != Kind::table || sections_.admin) {
      throw fault(section, "the listener is set up in one section, written [admin]");
    }
    sections_.admin.emplace();
    for (const Node &node : section.children) {
      const std::string name = canonical(node.key);
      const bool is_list = name == "hosts" && node.kind == Kind::list;
      for (const Node &item : is_list ? std::span(node.children) : std::span(&node, 1)) {
        if (item.kind != Kind::text && (name != "listen" || item.kind != Kind::number_or_boolean)) {
          throw fault(item,
                      "each option of [admin] is text in quotes, and `hosts` is a list of them");
        }
        const std::string place = place_of(item);
        sections_.admin->push_back(
            {name, at_place(place, [&] { return variables_.in_text(item.value); }), place});
      }
    }
  }

  void read_pools(const Node &section) {
    constexpr std::string_view kForm = "each pool needs a section of its own, written [pools.NAME]";
    if (section.kind != Kind::table) {
      throw fault(section, kForm);
    }
    for (const Node &pool : section.children) {
      if (pool.kind != Kind::table || pool.key.empty()) {
        throw fault(pool, kForm);
      }
      if (!names_.insert(pool.key).second) {
        throw fault(pool, "this pool is declared twice");
      }
      if (names_.size() > kMostPools) {
        throw Error(FOREBAY_LIMIT_EXCEEDED,
                    text("{}: a file can declare {} pools", place_of(pool), kMostPools));
      }
      sections_.pools.push_back({pool.key, place_of(pool)});
      std::set<std::string_view> given;
      for (const Node &node : pool.children) {
        const OptionInfo option =
            at_place(place_of(node), [&] { return describe_option(node.key); });
        if (!given.insert(option.name).second) {
          throw fault(node, text("`{}` is given twice", option.name));
        }
        read_option(option, node);
      }
    }
  }

  void read_option(const OptionInfo &option, const Node &node) {
    const std::string_view type = option.type;
    if (option.name == std::string_view("name")) {
      throw fault(node, "`name` is not set here; a pool has the name of its section");
    }
    if (type == "list" && node.kind == Kind::list) {
      for (const Node &item : node.children) {
        add(option, option.name, item);
      }
    } else if (type == "table" && node.kind == Kind::table) {
      read_entries(option, option.name, node);
    } else {
      add(option, option.name, node);
    }
  }

  void read_entries(const OptionInfo &option, const std::string &path, const Node &table) {
    for (const Node &entry : table.children) {
      const std::string name = path + '.' + entry.key;
      if (name.size() > kLongestKey) {
        throw fault(entry, text("`{}` has a name of more than {} bytes", option.name, kLongestKey));
      }
      if (entry.kind == Kind::table && !entry.children.empty()) {
        read_entries(option, name, entry);
      } else {
        add(option, name, entry);
      }
    }
  }

  void add(const OptionInfo &option, const std::string &name, const Node &node) {
    const std::string_view type = option.type;
    // As a number, 1_000 or 1.50 would not stay as it was written.
    const bool is_text = type == "text" || type == "list" || name.starts_with("principals.");
    if (node.kind != Kind::text && (is_text || node.kind != Kind::number_or_boolean)) {
      throw fault(node, text("`{}` must be {}{}", option.name, is_text ? "written in quotes: " : "",
                             option.range));
    }
    const std::string place = place_of(node);
    std::string value = at_place(text("{}, in `{}`", place, option.name), [&] {
      return name == "connection_string" ? variables_.in_connection_string(node.value)
             : name == "init_sql"        ? variables_.in_sql(node.value)
                                         : variables_.in_text(node.value);
    });
    sections_.pools.back().options.push_back({name, std::move(value), place});
  }

  std::string_view file_;
  Variables variables_;
  Sections sections_;
  std::set<std::string> names_;
};

} // namespace

Sections read_sections(std::string_view contents, std::string_view file,
                       const Environment &environment) {
  return Reader(file, environment).read(parse_document(contents, file));
}

} // namespace forebay::manager
