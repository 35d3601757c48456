//! Offsets in checkpoints.

use std::time::{Duration, Instant};

use futures::executor::block_on_stream;
use rdkafka::Offset;
use rdkafka::consumer::Consumer;
use typed_table::Checkpoints;
use typed_table::connector::{Csv, Offsets, Raw, UpsertKafka};
use typed_table::prelude::*;

use crate::broker::{Broker, PATIENCE, offset, sale};
use crate::support::Sale;

/// Stops the query once it has given `count` changes.
pub fn run<P: Plan>(query: Query<P>, directory: &tempfile::TempDir, count: usize) -> Vec<String>
where
    Change<P::Row>: std::fmt::Display,
{
    let handle = query.handle();
    let changes = block_on_stream(
        query
            .with_checkpoints(Checkpoints::new(directory.path()).interval(Duration::MAX))
            .assume_stored()
            .changelog(),
    );
    changes
        .zip(1..)
        .inspect(|(_, given)| {
            if *given == count {
                handle.stop()
            }
        })
        .map(|(change, _)| change.unwrap().to_string())
        .collect()
}

#[test]
fn a_source_goes_on_at_its_offsets_and_keeps_its_end() {
    let (broker, directory) = (Broker::new(2), tempfile::tempdir().unwrap());
    broker.send(0, &[&sale(1), &sale(2)]);
    broker.send(1, &[&sale(4), &sale(8)]);
    let query = || sql!("SELECT SUM(amount) FROM t", t: Sale = broker.bounded());
    assert_eq!(run(query(), &directory, 1).len(), 1);
    broker.send(1, &[&sale(100)]);
    let rest = run(query(), &directory, usize::MAX);
    assert_eq!((rest.len(), &rest[5][..]), (6, "+U[15]"));
}

#[test]
fn a_tombstone_right_after_a_restart_deletes() {
    #[derive(Table)]
    struct Total {
        #[table(primary_key)]
        name: String,
        total: i32,
    }
    let (broker, directory) = (Broker::new(1), tempfile::tempdir().unwrap());
    broker.send_to("t", 0, &[(Some("Ann"), Some("Ann,1")), (Some("Ann"), None)]);
    let topic = || {
        UpsertKafka::new(&broker.servers, "t")
            .key_format(Raw::new())
            .format(Csv::new())
            .stop_at(Offsets::Latest)
    };
    let changes = [1, usize::MAX]
        .map(|count| run(sql!("SELECT * FROM t", t: Change<Total> = topic()), &directory, count));
    assert_eq!(changes, [["+I[Ann, 1]"], ["-D[Ann, 1]"]]);
}

#[test]
fn the_latest_offsets_are_those_of_the_first_run() {
    let (broker, directory) = (Broker::new(1), tempfile::tempdir().unwrap());
    broker.send(0, &[&sale(1)]);
    let query = || sql!("SELECT amount FROM t", t: Sale = broker.topic().start_at(Offsets::Latest));
    let first = query()
        .with_checkpoints(Checkpoints::new(directory.path()).interval(Duration::MAX))
        .assume_stored();
    let (handle, mut changes) = (first.handle(), first.changelog());
    while handle.stats().checkpoint.is_none() {
        assert!(crate::support::ready(&mut changes).is_empty());
        std::thread::sleep(Duration::from_millis(10));
    }
    drop(changes);
    broker.send(0, &[&sale(2)]);
    assert_eq!(run(query(), &directory, 1), ["+I[2]"]);
}

#[test]
fn a_finished_job_is_refused_if_it_is_to_read_further() {
    let (broker, directory) = (Broker::new(1), tempfile::tempdir().unwrap());
    broker.send(0, &[&sale(1), &sale(2)]);
    let checkpoints = || Checkpoints::new(directory.path());
    let up_to = |offset| {
        let source = broker.topic().stop_at(Offsets::Specific(vec![(0, offset)]));
        sql!("SELECT amount FROM t", t: Sale = source)
            .with_checkpoints(checkpoints())
            .assume_stored()
            .collect_blocking()
    };
    assert_eq!([up_to(1).unwrap().len(), up_to(1).unwrap().len()], [1, 0]);
    let error = up_to(2).err().unwrap().to_string();
    assert!(error.contains("partition 0 of the topic `t` up to the offset 2"), "{error}");
    let endless = sql!("SELECT amount FROM t", t: Sale = broker.topic())
        .with_checkpoints(checkpoints())
        .assume_stored();
    let error = crate::support::run(endless).1.unwrap_err().to_string();
    assert!(error.contains("it now reads the topic `t` without an end"), "{error}");
}

#[test]
fn the_group_gets_the_offsets_of_the_last_checkpoint() {
    let (broker, directory) = (Broker::new(1), tempfile::tempdir().unwrap());
    broker.send(0, &[&sale(1), &sale(2), &sale(3)]);
    let group = broker.bounded().start_at(Offsets::Group("readers".into()));
    let query =
        sql!("SELECT amount FROM t", t: Sale = group.property("auto.offset.reset", "earliest"));
    assert_eq!(run(query, &directory, 2), ["+I[1]", "+I[2]"]);
    // The source's thread commits after the job has ended.
    let (consumer, start) = (broker.consumer(), Instant::now());
    let committed = || consumer.committed_offsets(offset(0, Offset::Invalid), PATIENCE).unwrap();
    while committed().elements()[0].offset() != Offset::Offset(2) {
        assert!(start.elapsed() < PATIENCE, "{:?}", committed());
        std::thread::sleep(Duration::from_millis(10));
    }
}
