#include "odbc/catalogue/catalogue.h"

#include "link_rig.h"

namespace forebay::odbc::rig {
namespace {

using CatalogueOfNodes = On<Database::postgresql>;

TEST_F(CatalogueOfNodes, AFingerprintVouchesForNoOtherNodesReading) {
  Catalogues catalogues(vendor_for("psqlodbcw.so"), Settings());
  const auto catalogue = catalogues.seen_from("");
  const auto knows_table_after = [&](Link &link, const std::string &node) {
    catalogue->check(link, node);
    return catalogue->objects()->lacking(Texts{"t"}).empty();
  };
  // To the second connection, as to a replica that lags, the table is not there yet.
  const auto lagging = connect();
  db->link->run("BEGIN; CREATE TABLE t (n int)");
  EXPECT_TRUE(knows_table_after(*db->link, "primary"));
  EXPECT_FALSE(knows_table_after(*lagging->link, "replica"));
  EXPECT_TRUE(knows_table_after(*db->link, "primary"));
  db->link->run("ROLLBACK");
}

} // namespace
} // namespace forebay::odbc::rig
