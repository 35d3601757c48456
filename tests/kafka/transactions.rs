//! Topics that are written in transactions.

use rdkafka::ClientConfig;
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use typed_table::connector::{Kafka, Offsets};
use typed_table::prelude::*;

use crate::broker::{Broker, PATIENCE, sale};
use crate::support::{Sale, printed};

/// The mock cluster writes the markers, but sends aborted messages to every client. That those are not
/// asked for is tested beside the client's configuration.
#[test]
fn a_bounded_read_ends_though_its_last_offsets_are_markers() {
    let broker = Broker::new(1);
    broker.cluster.create_topic("u", 1, 1).unwrap();
    let producer: BaseProducer = ClientConfig::new()
        .set("bootstrap.servers", &broker.servers)
        .set("transactional.id", "writer")
        .create()
        .unwrap();
    producer.init_transactions(PATIENCE).unwrap();
    for (topic, amount) in [("t", 1), ("u", 2), ("t", 4)] {
        producer.begin_transaction().unwrap();
        producer.send(BaseRecord::<(), _>::to(topic).partition(0).payload(&sale(amount))).unwrap();
        producer.commit_transaction(PATIENCE).unwrap();
    }
    for (topics, expected) in [("t", "+I[5]"), ("t;u", "+I[7]")] {
        let source = Kafka::new(&broker.servers, topics).stop_at(Offsets::Latest);
        assert_eq!(printed(sql!("SELECT SUM(amount) FROM t", t: Sale = source, batch)), [expected]);
    }
}
