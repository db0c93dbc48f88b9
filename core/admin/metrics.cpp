#include "admin/metrics.h"

#include "admin/catalogue.h"
#include "admin/json.h"
#include "manager/nodes.h"
#include "pool/ascii.h"
#include "pool/text.h"

#include <unistd.h>

#include <charconv>

namespace forebay::admin {
namespace {

// Quoted. One byte that is not UTF-8 would fail the whole scrape.
std::string label_value(std::string value) {
  if (std::ranges::any_of(value, ascii::is_wide)) {
    value = Json::parse(to_text(value)).get<std::string>();
  }
  std::string escaped = "\"";
  for (const char c : value) {
    escaped.append(c == '"' || c == '\\' ? 1 : 0, '\\') += c;
  }
  return escaped + '"';
}

struct Subject {
  std::string labels;
  pool::Readings readings;
  std::vector<cluster::NodeReport> nodes;
};

// Writes the samples of one family for one pool.
struct Lines {
  std::string &out;
  std::string_view name;
  const Subject &pool;

  // `labels` begin with a comma.
  template <typename Number>
  void add(Number value, std::string_view labels = {}, std::string_view suffix = {}) const {
    std::array<char, 32> digits{};
    char *end = std::to_chars(digits.begin(), digits.end(), value).ptr;
    out.append(name).append(suffix).append(pool.labels).append(labels).append("} ");
    out.append(digits.begin(), end) += '\n';
  }
};

template <auto Field> void write_stat(const Lines &lines) {
  lines.add(lines.pool.readings.stats.*Field);
}

void write_states(const Lines &lines, int64_t size, int64_t in_use, const std::string &labels) {
  lines.add(size - in_use, labels + ",db_client_connection_state=\"idle\"");
  lines.add(in_use, labels + ",db_client_connection_state=\"used\"");
}

// Made at load, so that no fork finds them half made.
const auto &bucket_labels = *[] {
  auto *labels = new std::vector<std::string>;
  for (const double bound : pool::kBounds) {
    labels->push_back(text(",le=\"{}\"", bound));
  }
  labels->emplace_back(",le=\"+Inf\"");
  return labels;
}();

template <auto Field> void write_histogram(const Lines &lines) {
  const pool::Histogram &histogram = lines.pool.readings.measures.*Field;
  int64_t so_far = 0;
  for (size_t index = 0; index < histogram.buckets.size(); ++index) {
    lines.add(so_far += histogram.buckets[index], bucket_labels[index], "_bucket");
  }
  lines.add(histogram.sum, {}, "_sum");
  lines.add(histogram.count, {}, "_count");
}

void write_closes(const Lines &lines) {
  for (size_t index = 0; index < pool::kEndingNames.size(); ++index) {
    lines.add(lines.pool.readings.measures.closes[index],
              std::string(",reason=\"") + pool::kEndingNames[index] + '"');
  }
}

std::string node_label(const cluster::NodeReport &node) {
  return ",node=" + label_value(node.address);
}

template <auto Field> void write_node_total(const Lines &lines) {
  for (const cluster::NodeReport &node : lines.pool.nodes) {
    lines.add(node.totals.*Field, node_label(node));
  }
}

struct Family {
  const char *name;
  const char *type;
  const char *help;
  void (*write)(const Lines &);
};

using S = forebay_stats;

constexpr std::array kFamilies{
    // OpenTelemetry's name ends in _count, which Prometheus' lint allows in no gauge.
    Family{"db_client_connection_count", "untyped", "Open connections, by state.",
           [](const Lines &lines) {
             write_states(lines, lines.pool.readings.stats.size, lines.pool.readings.stats.in_use,
                          "");
           }},
    Family{"db_client_connection_max", "gauge", "The most connections allowed.",
           write_stat<&S::max_size>},
    Family{"db_client_connection_idle_min", "gauge", "Connections kept open even when idle.",
           write_stat<&S::min_size>},
    Family{"db_client_connection_idle_max", "gauge", "The most idle connections allowed.",
           write_stat<&S::max_size>},
    Family{"db_client_connection_pending_requests", "gauge", "Borrowers waiting.",
           write_stat<&S::waiting>},
    Family{"db_client_connection_timeouts_total", "counter", "Borrows that timed out.",
           write_stat<&S::timeouts>},
    Family{"db_client_connection_wait_time_seconds", "histogram", "Time taken to get a connection.",
           write_histogram<&pool::Measures::wait>},
    Family{"db_client_connection_use_time_seconds", "histogram",
           "Time from borrow to return, sampled in a busy pool.",
           write_histogram<&pool::Measures::use>},
    Family{"db_client_connection_create_time_seconds", "histogram",
           "Time taken to open a connection.", write_histogram<&pool::Measures::connect>},
    Family{"forebay_pool_ready", "gauge", "1 if the pool is warm and can reach its server.",
           [](const Lines &lines) { lines.add(lines.pool.readings.is_ready() ? 1 : 0); }},
    Family{"forebay_pool_suspended", "gauge", "1 if the pool is suspended or drained.",
           write_stat<&S::suspended>},
    Family{"forebay_stuck_calls", "gauge", "Background calls past their deadline.",
           write_stat<&S::stuck>},
    Family{"forebay_borrows_total", "counter", "Borrows.", write_stat<&S::borrows>},
    Family{"forebay_closes_total", "counter", "Connections closed, by reason.", write_closes},
    Family{"forebay_connect_failures_total", "counter", "Connects that failed.",
           write_stat<&S::connect_failures>},
    Family{"forebay_validations_total", "counter", "Checks by a round trip.",
           write_stat<&S::validations>},
    Family{"forebay_resets_total", "counter", "Sessions reset in full.", write_stat<&S::resets>},
    Family{"forebay_leaks_total", "counter", "Borrows reported by leak_warning.",
           write_stat<&S::leaks>},
    Family{"forebay_reclaimed_total", "counter", "Borrows taken back by abandon_timeout.",
           write_stat<&S::reclaimed>},
    Family{"forebay_statement_cache_hits_total", "counter", "Statements found prepared.",
           write_stat<&S::cache_hits>},
    Family{"forebay_statement_cache_misses_total", "counter", "Statements not found prepared.",
           write_stat<&S::cache_misses>},
    Family{"forebay_statement_cache_evictions_total", "counter",
           "Statements pushed out of the cache.", write_stat<&S::cache_evictions>},
    Family{"forebay_node_up", "gauge", "1 if the node serves.",
           [](const Lines &lines) {
             for (const cluster::NodeReport &node : lines.pool.nodes) {
               lines.add(node.state == FOREBAY_NODE_UP ? 1 : 0, node_label(node));
             }
           }},
    Family{"forebay_node_connections", "gauge", "Open connections to the node, by state.",
           [](const Lines &lines) {
             for (const cluster::NodeReport &node : lines.pool.nodes) {
               write_states(lines, node.size, node.in_use, node_label(node));
             }
           }},
    Family{"forebay_node_borrows_total", "counter", "Borrows of the node's connections.",
           write_node_total<&pool::NodeTotals::borrows>},
    Family{"forebay_node_connects_total", "counter", "Connections opened to the node.",
           write_node_total<&pool::NodeTotals::opened>},
    Family{"forebay_node_connect_failures_total", "counter", "Connects to the node that failed.",
           write_node_total<&pool::NodeTotals::connect_failures>},
};

} // namespace

Samples own_samples() {
  Samples samples(kFamilies.size());
  const std::vector<Listed> pools = list_pools();
  for (const Listed &listed : pools) {
    const Subject subject{text("{{db_client_connection_pool_name={},process_pid=\"{}\"",
                               label_value(listed.name), ::getpid()),
                          listed.pool.readings(), manager::nodes_of(listed.pool)};
    for (size_t index = 0; index < kFamilies.size(); ++index) {
      kFamilies[index].write({samples[index], kFamilies[index].name, subject});
    }
  }
  return samples;
}

std::string exposition(std::span<const Samples> processes, size_t silent) {
  std::string out = text("# HELP forebay_processes Processes that share the listener, by whether "
                         "they answered.\n# TYPE forebay_processes gauge\n"
                         "forebay_processes{{answered=\"true\"}} {}\n"
                         "forebay_processes{{answered=\"false\"}} {}\n",
                         processes.size(), silent);
  size_t size = 0;
  for (const Samples &samples : processes) {
    for (const std::string &family : samples) {
      size += family.size() + 256; // and its heading
    }
  }
  out.reserve(out.size() + size);
  for (size_t index = 0; index < kFamilies.size(); ++index) {
    const Family &family = kFamilies[index];
    out += text("# HELP {0} {1}\n# TYPE {0} {2}\n", family.name, family.help, family.type);
    for (const Samples &samples : processes) {
      out += samples.at(index);
    }
  }
  return out;
}

} // namespace forebay::admin
