//! What a sink sends.

use typed_table::connector::Raw;
use typed_table::prelude::*;

use crate::broker::Broker;
use crate::support::{Sale, printed, rows, sales};

#[test]
fn keys_and_metadata_read_back() {
    let broker = Broker::new(1);
    let query = sql!(
        "CREATE TABLE t (
           k_id INT, id STRING, sent TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', headers MAP<STRING, BYTES> METADATA,
           `partition` INT METADATA VIRTUAL, `offset` BIGINT METADATA VIRTUAL
         ) WITH ('connector' = 'kafka', 'topic' = 't', 'properties.bootstrap.servers' = :servers,
           'key.format' = 'json', 'key.fields' = 'k_id', 'key.fields-prefix' = 'k_',
           'value.format' = 'csv', 'value.fields-include' = 'EXCEPT_KEY',
           'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset');
         INSERT INTO t SELECT n, 'a,b', TO_TIMESTAMP_LTZ(n * 1000, 3), MAP['h', X'01'] FROM (VALUES (1), (2)) AS v(n);",
        servers: &str = &broker.servers,
        from t,
    );
    assert_eq!(
        printed(query),
        [
            "+I[1, a,b, 1970-01-01T00:00:01Z, {h=[1]}, 0, 0]",
            "+I[2, a,b, 1970-01-01T00:00:02Z, {h=[1]}, 0, 1]"
        ]
    );
    assert_eq!(broker.messages(0), [r#"{"id":1} => "a,b""#, r#"{"id":2} => "a,b""#]);
}

#[test]
fn a_binary_format_of_another_crate_holds_keys_and_values() {
    let broker = Broker::new(1);
    let query = sql!(
        "CREATE TABLE t (k_id INT, name STRING, amount INT)
         WITH ('connector' = 'kafka', 'topic' = 't', 'properties.bootstrap.servers' = :servers,
           'key.format' = 'packed', 'key.fields' = 'k_id', 'key.fields-prefix' = 'k_',
           'value.format' = 'packed', 'value.packed.block-rows' = '1', 'value.fields-include' = 'EXCEPT_KEY',
           'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset');
         CREATE VIEW v AS SELECT amount, k_id FROM t;
         INSERT INTO t VALUES (1, 'Ann', 12), (2, 'Bo', 3);",
        servers: &str = &broker.servers,
        use spool::Packed,
        from v,
    );
    assert_eq!(printed(query), ["+I[12, 1]", "+I[3, 2]"]);
}

#[test]
fn a_key_goes_to_the_partition_that_java_gives_it() {
    let broker = Broker::new(4);
    // Kafka's murmur2 of these is -790332482 and 479470107, of which it takes the low 31 bits.
    let written = sales(&[("foobar", 1), ("abc", 2)]);
    sql!("INSERT INTO o SELECT * FROM t", t: Sale = written, o: Sale = broker.topic().key(&["name"], Raw::new())).run_blocking().unwrap();
    assert_eq!(broker.messages(2), [r#"foobar => {"name":"foobar","amount":1}"#]);
    assert_eq!(broker.messages(3), [r#"abc => {"name":"abc","amount":2}"#]);
}

#[test]
fn a_full_queue_slows_the_job_and_loses_nothing() {
    let broker = Broker::new(1);
    let written: Vec<_> = (0..6000).map(|amount| Sale { name: "Ann".into(), amount }).collect();
    let sink = broker
        .topic()
        .property("queue.buffering.max.messages", "100")
        .property("max.poll.records", "5");
    sql!("INSERT INTO o SELECT * FROM t", t: Sale = written.clone(), o: Sale = sink)
        .run_blocking()
        .unwrap();
    assert_eq!(rows(sql!("SELECT * FROM t" => Sale, t: Sale = broker.bounded())), written);
}
