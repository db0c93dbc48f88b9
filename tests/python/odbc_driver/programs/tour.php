<?php
// Prints what PDO_ODBC gives for values, errors and transactions.

$db = new PDO("odbc:$argv[1]");
$db->exec("create table tour (id int primary key, name varchar(40), price numeric(10, 2))");
$insert = $db->prepare("insert into tour values (?, ?, ?)");
$db->beginTransaction();
$insert->execute([1, "naïve 😀", "12.50"]);
$insert->execute([2, null, null]);
$db->commit();
$db->beginTransaction();
$insert->execute([3, "undone", "1"]);
$db->rollBack();
try {
    $insert->execute([1, "again", "1"]);
} catch (PDOException $error) {
    print_r($error->errorInfo);
}
var_dump($db->exec("update tour set price = 2 where id = 2"));
$select = $db->prepare("select * from tour where id < ? order by id");
$select->execute([10]);
var_dump($select->columnCount(), $select->fetchAll(PDO::FETCH_ASSOC));
