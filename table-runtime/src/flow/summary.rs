//! The figures that a job ends with, above all the rows that it did not use.

use std::fmt;

use tracing::subscriber::NoSubscriber;

/// What a job has done so far, or in all once it has ended.
///
/// A job that ends with losses also warns of them: through `tracing` if a subscriber is
/// installed, and on standard error if none is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Summary {
    losses: Vec<Loss>,
    /// How many of the first losses another job has warned of.
    warned: usize,
    state_entries: u64,
    was_stopped: bool,
}

/// An operator's name and its place in the SQL, for the [`Summary`].
pub type Place = &'static str;

/// Rows that one part of a job did not use, for one reason.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Loss {
    kind: LossKind,
    place: String,
    rows: u64,
}

/// Why rows were not used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LossKind {
    /// The row's window had closed when it arrived.
    Late,
    /// The row counts in some results, and came too late for others: some of its hopping windows
    /// had closed, or a join had let go of rows that it might have matched.
    PartlyLate,
    /// The row has a NULL for the time of its window. Only batch mode allows that.
    NoTime,
    /// The input ended before the row's window had its number of rows.
    Unfinished,
    /// The row was retracted without having been inserted.
    UnmatchedRetraction,
    /// A later row with the same key has taken the row's place in a view.
    RepeatedKey,
    /// The state of the row or group has outlived its time to live.
    Expired,
    /// The row has a NULL for a `NOT NULL` column, and the sink is set to drop such rows.
    NullInSink,
    /// The record could not be read in full, and the table is set to ignore parse errors.
    Damaged,
    /// The line of a file holds no values.
    Empty,
    /// The line stands above a file's header, as a title does.
    AboveHeader,
    /// The line repeats its file's header, as in files that were joined end to end.
    RepeatedHeader,
    /// The row's event time is too far ahead of the system's clock. The row is used, but it has not
    /// moved the watermark.
    Future,
    /// An expression failed on the row, and the job is set to go on without such rows.
    Failed,
}

impl Summary {
    /// How many rows arrived after their window had closed, and so count in no result.
    pub fn late_rows(&self) -> u64 {
        self.losses.iter().filter(|loss| loss.kind == LossKind::Late).map(|loss| loss.rows).sum()
    }

    /// All rows that were not used, by place and reason.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    /// How many keyed entries the operators hold, such as an aggregate's groups.
    pub fn state_entries(&self) -> u64 {
        self.state_entries
    }

    /// Whether [`Handle::stop`](crate::io::control::Handle::stop) has ended the job, and not its inputs.
    pub fn was_stopped(&self) -> bool {
        self.was_stopped
    }

    pub(crate) fn stopped_if(self, was_stopped: bool) -> Self {
        Self { was_stopped: self.was_stopped || was_stopped, ..self }
    }

    #[doc(hidden)]
    pub fn add_loss(&mut self, kind: LossKind, place: impl fmt::Display, rows: u64) {
        if rows > 0 {
            self.losses.push(Loss { kind, place: place.to_string(), rows });
        }
    }

    pub(crate) fn add_state_entries(&mut self, entries: usize) {
        self.state_entries += entries as u64;
    }

    /// Adds the figures that another worker has of the same job.
    #[doc(hidden)]
    pub fn add(&mut self, other: &Self) {
        for loss in &other.losses {
            let is_same = |own: &&mut Loss| (own.kind, &own.place) == (loss.kind, &loss.place);
            match self.losses[self.warned..].iter_mut().find(is_same) {
                Some(own) => own.rows += loss.rows,
                None => self.losses.push(loss.clone()),
            }
        }
        self.state_entries += other.state_entries;
        self.was_stopped |= other.was_stopped;
    }

    /// Adds the figures of another job, which does its own warning.
    pub(crate) fn merge(&mut self, other: Self) {
        let count = other.losses.len();
        self.losses.splice(self.warned..self.warned, other.losses);
        self.warned += count;
        self.state_entries += other.state_entries;
        self.was_stopped |= other.was_stopped;
    }

    pub(crate) fn warn(&self) {
        self.losses[self.warned..].iter().for_each(warn);
    }
}

/// Through `tracing` if a subscriber is installed, and else on standard error.
///
/// With its `env-filter` feature and no `RUST_LOG`, `tracing_subscriber::fmt::init()` shows only
/// errors. So the message is an error for a subscriber that takes no warnings.
pub fn warn(message: impl fmt::Display) {
    if tracing::dispatcher::get_default(tracing::Dispatch::is::<NoSubscriber>) {
        use std::io::Write;
        // With standard error closed there is nobody left to tell.
        let _ = writeln!(std::io::stderr(), "warning: {message}");
    } else if tracing::event_enabled!(target: "typed_table", tracing::Level::WARN) {
        tracing::warn!(target: "typed_table", "{message}");
    } else {
        tracing::error!(target: "typed_table", "{message}");
    }
}

impl Loss {
    /// Why the rows were not used.
    pub fn kind(&self) -> LossKind {
        self.kind
    }

    /// The operator, with its place in the SQL, or the file.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// How many rows.
    pub fn rows(&self) -> u64 {
        self.rows
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use LossKind::*;
        let (verb, noun, rest) = match self.kind {
            Late => ("dropped", "late row", ""),
            PartlyLate => ("got", "row", " too late for some results"),
            Future => ("has", "row", " dated in the future, which did not move the watermark"),
            NoTime => ("skipped", "row", " whose time is NULL"),
            Unfinished => ("ended with", "row", " in windows that were not full"),
            UnmatchedRetraction => ("got", "retraction", " of rows that it had not seen"),
            RepeatedKey => ("replaced", "row", " whose key was inserted again"),
            Expired => ("forgot", "row", " of state at the end of its time to live"),
            NullInSink => ("dropped", "row", " with a NULL for a NOT NULL column"),
            AboveHeader => ("has", "line", " above the header"),
            RepeatedHeader => ("has", "line", " with its header again"),
            Failed => ("failed on", "row", ", which the job set aside"),
            Damaged => ("has", "damaged record", ""),
            Empty => ("has", "empty row", ", which gave no result"),
        };
        let s = if self.rows == 1 { "" } else { "s" };
        write!(f, "{} {verb} {} {noun}{s}{rest}", self.place, self.rows)?;
        if matches!(self.kind, Late | PartlyLate) {
            f.write_str("; a longer watermark delay waits for such rows")?;
        }
        Ok(())
    }
}

table_core::persist! {
    [] Summary { losses, warned, state_entries, was_stopped }
    [] Loss { kind, place, rows }
}
table_core::persist_variants! {
    LossKind { Late, PartlyLate, NoTime, Unfinished, UnmatchedRetraction, RepeatedKey, Expired, NullInSink, Damaged, Empty, AboveHeader, RepeatedHeader, Future, Failed }
}
