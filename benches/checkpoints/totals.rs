//! The grouped aggregate that each section measures, and a way to steer it from another thread.

use std::sync::mpsc;
use std::thread;

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::{StreamExt, stream};
use typed_table::prelude::*;
use typed_table::{Checkpoints, Handle, Resumable};

#[derive(Table)]
pub struct Purchase<'a> {
    pub name: &'a str,
    pub price: i64,
}

macro_rules! totals {
    ($purchases:expr) => {
        sql!("SELECT name, COUNT(*) AS n, SUM(price) AS total FROM t GROUP BY name", t: Purchase<'_> = $purchases)
    };
}
pub(crate) use totals;

pub fn names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("customer {number}")).collect()
}

pub fn directory() -> tempfile::TempDir {
    // The system's temporary files may be in memory, where a sync costs nothing.
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// The input of a running job. A row is given as the index of its name.
pub struct Driver {
    pub handle: Handle,
    rows: UnboundedSender<Box<dyn Iterator<Item = usize> + Send>>,
    /// For each checkpoint, how many rows of this run it covers.
    commits: mpsc::Receiver<u64>,
    saved: u64,
}

impl Driver {
    /// The job reads these as fast as it can.
    pub fn send(&self, rows: impl Iterator<Item = usize> + Send + 'static) {
        self.rows.unbounded_send(Box::new(rows)).unwrap();
    }

    /// Sends the rows, and waits until a checkpoint covers them. No plain `send` may come before.
    pub fn save(&mut self, rows: impl ExactSizeIterator<Item = usize> + Send + 'static) {
        self.saved += rows.len() as u64;
        self.send(rows);
        self.commits.iter().find(|&covered| covered == self.saved).expect("the job has ended");
    }
}

/// Runs the job until `drive` returns, and stops it. `on_count` gets each new count of a group.
pub fn run<T: Send>(
    names: &[String],
    checkpoints: Checkpoints,
    mut on_count: impl FnMut(i64),
    drive: impl FnOnce(&mut Driver) -> T + Send,
) -> T {
    let ((rows, batches), (commit, commits)) = (unbounded(), mpsc::channel());
    let purchases = Resumable::new(|last: Option<(u64, u64)>| {
        // A position is the number of the run, and that of the row in it.
        let run = last.map_or(0, |(run, _)| run + 1);
        batches.flat_map(stream::iter).enumerate().map(move |(row, name): (_, usize)| {
            ((run, row as u64 + 1), Purchase { name: &names[name], price: 12 })
        })
    });
    let purchases = purchases.on_commit(move |(_, row)| commit.send(row).unwrap_or_default());
    let query = totals!(purchases).with_checkpoints(checkpoints);
    let mut driver = Driver { handle: query.handle(), rows, commits, saved: 0 };
    thread::scope(|threads| {
        let driving = threads.spawn(move || {
            let result = drive(&mut driver);
            driver.handle.stop();
            // The input stays open, or the job might finish before it stops.
            (result, driver)
        });
        let job = query.for_each(|change| {
            if !change.kind.is_retraction() {
                on_count(change.row.n);
            }
        });
        job.run_blocking().unwrap();
        driving.join().unwrap().0
    })
}
