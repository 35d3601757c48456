use spool::{Packed, Spool};
use typed_table::prelude::*;

fn main() {
    sql!("CREATE TABLE t (n INT) WITH ('connector' = 'spool', 'path' = 'a', 'format' = 'csv', 'max-mesage-size' = '1'); SELECT * FROM t", use Spool);
    sql!("CREATE TABLE t (n INT) WITH ('connector' = 'spool', 'format' = 'csv'); SELECT * FROM t", use Spool);
    sql!("CREATE TABLE t (n INT) WITH ('connector' = 'filesystem', 'path' = 'a', 'format' = 'packed', 'packed.block-rows' = '0'); SELECT * FROM t", use Packed);
    sql!("CREATE TABLE t (n INT, s STRING METADATA FROM 'segmnt') WITH ('connector' = 'spool', 'path' = 'a', 'format' = 'csv'); SELECT * FROM t", use Spool);
    sql!("CREATE TABLE t (n INT) WITH ('connector' = 'spool', 'path' = 'a', 'format' = 'packed'); SELECT * FROM t", use Spool);
    sql!("SELECT 1", use Spool, use spool::Spool);
}
