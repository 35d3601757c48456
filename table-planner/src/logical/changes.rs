//! What must be done to the changes of a table, so that each retraction carries a row that it had.

use crate::diagnostic::Span;

#[derive(Debug, Clone, Copy)]
pub struct Changes {
    pub rule: ChangeRule,
    /// From a `STATE_TTL` hint on the operator that they go to, in milliseconds.
    pub state_ttl: Option<i64>,
    /// The use of the table.
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeRule {
    /// Nothing, as when it only inserts, its changes come from a query, or they all go on as they are.
    Exact,
    /// It has no key, so the row of each retraction must be known.
    Check,
    /// They are Debezium's, and are applied by key.
    Normalize,
    /// They are upserts and deletions, which a [`Key`](super::Node::Key) applies.
    Upserts,
    /// They become those, once each `-U` is paired with the change after it.
    Pair,
    /// The same, and the columns that they leave out are filled in at once.
    Complete,
}

impl ChangeRule {
    pub fn reads_key(self) -> bool {
        matches!(self, Self::Normalize | Self::Pair | Self::Complete)
    }

    /// Whether only the key of a retraction counts afterwards.
    pub fn leaves_upserts(self) -> bool {
        matches!(self, Self::Upserts | Self::Pair | Self::Complete)
    }
}
