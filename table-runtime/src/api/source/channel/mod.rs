//! An input whose senders wait until a checkpoint covers their rows.

mod queue;
mod source;

pub use source::ViaChannel;

use std::fmt;
use std::sync::Arc;

use queue::Queue;

use crate::Result;

/// An input for a job with [`Checkpoints`](crate::io::control::Checkpoints), whose senders learn when
/// their rows are safe. A service that answers a request after [`DurableSender::send`] has succeeded counts
/// that row exactly once, whenever it crashes.
///
/// - It has no buffer. Rows wait only for as long as their `send` does, and the job takes them in the
///   order in which the calls began to wait. So its memory is bounded by the calls under way.
/// - It never ends, since a job whose inputs have ended does not run again after a restart. Dropping
///   the senders leaves it quiet. [`Handle::stop`](crate::io::control::Handle::stop) ends the job.
/// - Without checkpoints, the job fails at its start with [`InvalidOption`](crate::ErrorKind::InvalidOption).
///   Such a job can read any other channel, as a `Stream`.
/// - In a cluster, only the first process reads it. A send in another waits until the job ends, and fails.
///
/// ```
/// use typed_table::Checkpoints;
/// use typed_table::prelude::*;
///
/// # let scratch = tempfile::tempdir().unwrap();
/// # let directory = scratch.path();
/// # futures::executor::block_on(async {
/// let (sender, sales) = typed_table::durable_channel();
/// let query = sql!(
///     "SELECT name, SUM(price) AS total FROM sales GROUP BY name",
///     sales(name, price): (String, i32) = sales,
/// )
/// .with_checkpoints(Checkpoints::new(directory));
/// let handle = query.handle();
/// let (view, job) = query.materialize();
/// let job = std::thread::spawn(|| job.run_blocking());
///
/// sender.send(("Ann".to_owned(), 12)).await?;
/// assert_eq!(view.get("Ann").unwrap().total, 12);
///
/// handle.stop();
/// job.join().unwrap()?;
/// assert!(sender.send(("Bo".to_owned(), 3)).await.is_err());
/// # Ok::<(), typed_table::Error>(()) }).unwrap();
/// ```
#[must_use]
pub fn durable_channel<T>() -> (DurableSender<T>, DurableReceiver<T>) {
    let queue = Arc::new(Queue::new());
    (DurableSender(queue.clone()), DurableReceiver(queue))
}

/// The sending end of a [`durable_channel`]. Clones are cheap, and send to the same table.
pub struct DurableSender<T>(Arc<Queue<T>>);

/// The end of a [`durable_channel`] that is bound as a table. `T` is what a stream would have for its items:
/// the table's struct or tuple, or a `Change` or an `Event` of it.
pub struct DurableReceiver<T>(Arc<Queue<T>>);

impl<T> DurableSender<T> {
    /// Gives the job a row, and waits until a complete checkpoint covers it. By then, a
    /// [`View`](crate::api::result::View) has had its changes.
    ///
    /// The job takes that checkpoint at once, whatever its interval, so a call lasts about as long as one sync of
    /// the disk. Calls that wait at the same time share a checkpoint. The job must be running meanwhile.
    ///
    /// Dropping the future takes the row back if the job has not yet read it, so the row may or may
    /// not count.
    ///
    /// # Errors
    ///
    /// [`Stopped`](crate::ErrorKind::Stopped), if the job ends or is dropped first. The job's own
    /// result says why. The row may or may not count after a restart.
    pub async fn send(&self, row: T) -> Result<()> {
        self.0.send(vec![row]).await
    }

    /// As [`send`](Self::send), for rows that belong together. The job reads them with no other
    /// sender's between them, and a checkpoint covers all of them or none.
    ///
    /// Send a `-U` and its `+U` this way, so that no crash leaves half of the update.
    ///
    /// # Errors
    ///
    /// Those of [`send`](Self::send).
    pub async fn send_all(&self, rows: impl IntoIterator<Item = T>) -> Result<()> {
        self.0.send(rows.into_iter().collect()).await
    }
}

impl<T> Clone for DurableSender<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Drop for DurableReceiver<T> {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl<T> fmt::Debug for DurableSender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DurableSender").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for DurableReceiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DurableReceiver").finish_non_exhaustive()
    }
}
