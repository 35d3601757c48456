//! A query changes between two runs of its job.

mod branches;
mod edits;
mod outputs;
mod replays;
mod versions;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use futures::{StreamExt, stream};
use typed_table::prelude::*;
use typed_table::{Checkpoints, Error, Handle, Resumable};

use crate::checkpoints::{Numbered, Scratch};

/// Gives its rows from the last checkpoint on, and then stops its job.
#[derive(Clone)]
struct Feed<T> {
    rows: Vec<T>,
    job: Arc<OnceLock<Handle>>,
}

impl<T: Clone + Send + 'static> Feed<T> {
    fn of(rows: &[T]) -> Self {
        Self { rows: rows.to_vec(), job: Arc::default() }
    }

    fn rows(&self) -> Resumable<u64, impl FnOnce(Option<u64>) -> Numbered<T> + use<T>> {
        self.mapped(|row| row)
    }

    fn mapped<U: Send + 'static>(
        &self,
        map: fn(T) -> U,
    ) -> Resumable<u64, impl FnOnce(Option<u64>) -> Numbered<U> + use<T, U>> {
        let Self { rows, job } = self.clone();
        Resumable::new(move |last: Option<u64>| -> Numbered<U> {
            let rest = (1..).zip(rows.into_iter().map(map)).skip(last.unwrap_or(0) as usize);
            let stop = stream::poll_fn(move |_| {
                job.get().inspect(|job| job.stop());
                Poll::Pending
            });
            Box::pin(stream::iter(rest).chain(stop))
        })
    }

    fn stops(&self, job: Handle) {
        assert!(self.job.set(job).is_ok(), "a feed is for one run");
    }

    /// Runs the query, and gives its changes.
    fn run<P: Plan>(&self, query: Query<P>, checkpoints: Checkpoints) -> Result<Vec<String>, Error>
    where
        Change<P::Row>: std::fmt::Display,
    {
        self.stops(query.handle());
        let changes = query.with_checkpoints(checkpoints).assume_stored().changelog();
        futures::executor::block_on_stream(changes).map(|change| Ok(change?.to_string())).collect()
    }
}

/// The contents of all files of the checkpoints.
fn files(scratch: &Scratch) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths =
        fs::read_dir(scratch.path("checkpoints/job-1")).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// The ids with which a refusal can be overruled.
fn ids(refusal: &Error) -> &str {
    refusal.reason().rsplit('\'').nth(1).unwrap()
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}
