//! How the rows so far stand to the transactions of the databases that they come from.

/// Only a job that follows a database's log speaks of it.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consistency {
    /// They are the tables as some commit has left them.
    #[default]
    Whole,
    /// They are a part of a first snapshot. A checkpoint can have them, but they are no table that ever was.
    Loading,
    /// They may have a part of a transaction, and nobody is to see them yet.
    MidTransaction,
}
