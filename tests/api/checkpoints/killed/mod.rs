//! Jobs that release 0.1 left half done go on, and give each result exactly once.

mod fixture;
mod jobs;

use std::time::Duration;

use fixture::KilledJob;
use jobs::{Tick, sum_ticks};
use typed_table::connector::Json;
use typed_table::prelude::*;

const SUMS: [i64; 5] = [3, 7, 18, 17, 33];

/// The first run after the release stops after one tick, so that the second starts from format 2.
macro_rules! assert_resumes {
    ($job:expr, $ticks:expr, unread: $unread:expr, stop_after: $count:expr, sums: $sums:expr) => {{
        let (job, unread): (&KilledJob, Vec<i64>) = (&$job, $unread.collect());
        let run = |count: usize| sum_ticks!($ticks, job.base, job.checkpoints(), count).unwrap();
        assert_eq!(run(1), unread[..1]);
        assert!(job.sums()[1].is_empty());
        assert_eq!(run($count), unread[1..]);
        assert_eq!(job.sums(), [$sums, &[]]);
    }};
}

#[test]
fn parts_that_a_checkpoint_lists_get_their_names() {
    let job = KilledJob::new("before_renames");
    jobs::write_csv_files(&job.base.join("in"));
    assert_eq!(job.sums(), [&[], &SUMS[..3]]);
    assert_resumes!(job, FileSystem::new(job.base.join("in")), unread: 9..=12, stop_after: usize::MAX, sums: &SUMS[..]);
}

#[test]
fn renames_that_were_half_done_are_completed() {
    let job = KilledJob::new("amid_renames");
    jobs::write_json_files(&job.base.join("in"));
    assert_eq!(job.sums(), [&SUMS[..1], &SUMS[1..3]]);
    let watched =
        FileSystem::new(job.base.join("in")).format(Json::new()).watch(Duration::from_millis(10));
    assert_resumes!(job, watched.clone(), unread: 9..=12, stop_after: 3, sums: &SUMS[..4]);
}

#[test]
fn parts_that_no_checkpoint_has_are_removed_and_written_again() {
    let job = KilledJob::new("after_checkpoint");
    assert_eq!(job.sums(), [&SUMS[..2], &SUMS[2..4]]);
    assert_resumes!(job, jobs::resumable(), unread: 6..=12, stop_after: usize::MAX, sums: &SUMS[..]);
}

#[test]
fn an_inner_query_goes_on_at_the_positions_of_its_own_inputs() {
    let job = KilledJob::new("inner_query");
    assert_eq!(job.sums(), [&[], &SUMS[..3]]);
    assert_resumes!(job, jobs::inner_query(), unread: 9..=12, stop_after: usize::MAX, sums: &SUMS[..]);
}
