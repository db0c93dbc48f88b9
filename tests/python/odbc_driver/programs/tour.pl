# Prints what DBD::ODBC gives for values, errors, transactions and the catalog.
use strict;
use utf8;
use DBI;
use Data::Dumper;

$Data::Dumper::Sortkeys = 1;
my $db = DBI->connect("dbi:ODBC:$ARGV[0]", "", "", {RaiseError => 1, PrintError => 0});
$db->do("create table tour (id int primary key, name varchar(40), price numeric(10, 2))");
my $insert = $db->prepare("insert into tour values (?, ?, ?)");
$db->begin_work;
$insert->execute(1, "naïve ☃", "12.50");
$insert->execute(2, undef, undef);
$db->commit;
$db->begin_work;
$insert->execute(3, "undone", "1");
$db->rollback;
eval { $insert->execute(1, "again", "1") };
print Dumper($insert->state, $insert->errstr);
print Dumper($db->do("update tour set price = 2 where id = 2"), $db->ping);
my $select = $db->prepare("select * from tour where id < ? order by id");
$select->execute(10);
print Dumper($select->{NAME}, $select->fetchall_arrayref);
print Dumper($db->table_info(undef, undef, "tour")->fetchall_arrayref([2, 3]));
print Dumper($db->column_info(undef, undef, "tour", undef)->fetchall_arrayref([3, 5]));
undef $_ for $insert, $select;
$db->disconnect;
