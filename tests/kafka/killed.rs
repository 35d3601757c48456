//! A job that release 0.1 left half done goes on at its offsets.

#[path = "../api/checkpoints/killed/fixture.rs"]
mod fixture;
#[allow(dead_code, reason = "it is shared with the other tests")]
#[path = "../api/checkpoints/killed/jobs.rs"]
mod jobs;

use fixture::KilledJob;
use jobs::{Tick, sum_ticks};
use typed_table::prelude::*;

use crate::broker::Broker;

#[test]
fn partitions_go_on_at_the_offsets_of_format_1() {
    let (job, broker) = (KilledJob::new("kafka"), Broker::new(2));
    (1..=jobs::LAST).for_each(|n| broker.send(n as i32 % 2, &[&jobs::json(n)]));
    // It is past the end that the first run has fixed.
    broker.send(0, &[&jobs::json(14)]);
    assert_eq!(job.sums(), [&[][..], &[3]]);
    let run =
        |count: usize| sum_ticks!(broker.bounded(), job.base, job.checkpoints(), count).unwrap();
    assert_eq!([run(1).len(), run(usize::MAX).len()], [1, 3]);
    assert_eq!(job.sums(), [&[3, 7, 18, 17, 33][..], &[]]);
}
