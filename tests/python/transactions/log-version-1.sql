-- A decision log of format version 1. Every release must read it, so this file never changes.
CREATE TABLE forebay_decisions (
  txn VARCHAR(24) NOT NULL PRIMARY KEY,
  outcome VARCHAR(6) NOT NULL CHECK (outcome IN ('commit', 'abort')),
  stores TEXT NOT NULL,
  decided_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE forebay_log (
  one INTEGER NOT NULL PRIMARY KEY CHECK (one = 1),
  version INTEGER NOT NULL,
  id VARCHAR(16) NOT NULL
);
INSERT INTO forebay_log VALUES (1, 1, '5eed5eed5eed5eed');
INSERT INTO forebay_decisions VALUES
  ('cccccccccccccccccccccccc', 'commit', 'mariadb/db2/3306//var/lib/mysql/
postgresql/7000000000000000001/192.0.2.1/5432/orders
', '2027-01-02 03:04:05'),
  ('aaaaaaaaaaaaaaaaaaaaaaaa', 'abort', '', '2027-01-02 03:04:06');
