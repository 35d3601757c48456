//! Follows tables through a snapshot and then their server's log.
//!
//! ```text
//! on a thread   Log ──events──▶ Follower ──batches──▶ Hub
//! in the job                                           ├──▶ Reader ─▶ TableCopy ─▶ exact changes
//!                                                      └──▶ one for each other table of that database
//! ```
//!
//! The follower first notes a position of the log, and then reads each table in the order of its key, in pieces that
//! a checkpoint can come between. It then nets the log from that position up to the end of the snapshot by key, and
//! gives the result as one transaction. Each row is then as it was at that one position, whenever its piece was read.
//! A table whose definition or partitions change is loaded again in the same way, and only the differences go on.

mod catch_up;
mod change;
mod followed;
mod follower;
mod hub;
mod options;
mod progress;
mod queue;
mod reader;

use std::fmt;

pub use change::{Cell, Change};
pub use followed::Followed;
pub(crate) use options::{common_setters, options_of_url};
pub use progress::StoredColumn;
pub use reader::{CaptureSource, source};
use table_runtime::io::source::Scan;

use super::{Attempt, Server, Session, TableName};

/// How a message about lost changes ends.
pub const START_ANEW: &str =
    "to start from a new snapshot, remove the job's checkpoints and empty its results";

/// All that is said of a table that is followed.
pub struct Capture {
    pub server: Server,
    pub name: TableName,
    pub scan: Scan,
    pub takes_snapshot: bool,
    pub settings: LogSettings,
}

#[derive(Clone, Default)]
pub struct LogSettings {
    /// Tables that share a connection use the first of their slots, or the one that their checkpoint has.
    pub slots: Vec<String>,
    pub publication: Option<String>,
    pub server_id: Option<u32>,
    pub ignores_cascades: bool,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The number of MySQL's file.
    pub file: u64,
    pub offset: u64,
}

/// Where a job stands, between two transactions.
#[derive(Clone)]
pub struct Bookmark {
    /// In words, the only log in which the position means something.
    pub log: String,
    pub position: Position,
}

table_core::persist! {
    [] Position { file, offset }
    [] Bookmark { log, position }
}

impl Position {
    pub fn in_only_file(offset: u64) -> Self {
        Self { file: 0, offset }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file {
            0 => write!(f, "{:X}/{:X}", self.offset >> 32, self.offset as u32),
            file => write!(f, "offset {} of file {file}", self.offset),
        }
    }
}

pub enum Event {
    /// With the number of its table.
    Change(usize, Change),
    /// No transaction is open here.
    Boundary(Position),
    /// The definition of some table may have changed.
    Survey,
    /// This table has changed in a way that the log has no rows for.
    Reload(usize),
    /// Nothing has come for a while.
    Quiet,
}

/// A server's log of changes.
pub trait Log: Send {
    /// Has the server keep the changes of these tables, or checks that it has kept them since `saved`. Without that,
    /// it returns a [visible](Log::visible_position) position.
    fn attach(
        &mut self,
        session: &mut dyn Session,
        tables: &[Followed],
        saved: Option<&Bookmark>,
    ) -> Attempt<Bookmark>;

    /// Once it is attached, a text that is another whenever the log may have left out some changes of the table.
    fn subscription(&self, _session: &mut dyn Session, _table: &Followed) -> Attempt<String> {
        Ok(String::new())
    }

    /// A recent position, such that a query now sees each transaction before it.
    fn visible_position(&mut self, session: &mut dyn Session) -> Attempt<Position>;

    /// A position that the log will reach, and after which it has nothing that a query has seen so far.
    fn end_position(&mut self, session: &mut dyn Session) -> Attempt<Position>;

    fn open(&mut self, position: Position) -> Attempt<()>;

    /// Once it is open, fails if it has been opened at a later position than this.
    fn check_start(&self, _session: &mut dyn Session, _position: Position) -> Attempt<()> {
        Ok(())
    }

    /// Adds the events of the next message, or after a short wait says that there is none.
    fn read(&mut self, tables: &[Followed], events: &mut Vec<Event>) -> Attempt<()>;

    /// Whether the next message is known to be on its way.
    fn has_more(&self) -> bool {
        false
    }

    /// Whether it has caught up with the server, as far as it can tell from its last read.
    fn has_caught_up(&self) -> bool {
        !self.has_more()
    }

    /// Nothing before this position is asked for again. It is called often, and also keeps the connection alive.
    fn confirm(&mut self, _position: Position) -> Attempt<()> {
        Ok(())
    }

    fn disconnect(&mut self);

    /// No job will go on from here, so the server need keep nothing.
    fn release(&mut self, _session: &mut dyn Session) -> Attempt<()> {
        Ok(())
    }
}
