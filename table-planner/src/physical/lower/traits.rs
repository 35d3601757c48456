//! What is known of the rows on an edge.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::expr::{ColumnId, ColumnSet};
use crate::logical::Window;
use crate::physical::Axis;
use crate::text::Text;

/// Each twin of a column could double the keys. The latest keys are the likeliest to be wanted.
const MAX_TWINS: usize = 4;

#[derive(Debug, Clone, Default)]
pub(super) struct Traits {
    /// `None` if rows are only ever inserted.
    pub updates: Option<Updates>,
    /// Sets of columns in which no two rows are ever alike, not even between the changes that one
    /// input row causes. An empty set means at most one row. The first is the one to offer users.
    pub keys: Vec<ColumnSet>,
    /// Whether a retraction need not carry a row that was emitted, as one by key does not.
    pub has_loose_retractions: bool,
    /// Whether the number of rows stays below a limit, however long the job runs.
    pub is_bounded: bool,
    /// The columns that are `PROCTIME()`.
    pub processing_times: ColumnSet,
    /// The columns that the watermark follows.
    pub event_times: ColumnSet,
    /// The windows whose columns the rows carry. Batch mode has no use for them.
    pub windows: Vec<(Window, Axis)>,
}

/// The first clause that makes rows change after they are emitted.
#[derive(Debug, Clone)]
pub(super) struct Updates {
    pub span: Span,
    /// What it does, to be shown beside it.
    pub cause: &'static str,
}

impl Traits {
    pub fn is_updating(&self) -> bool {
        self.updates.is_some()
    }

    /// Whether these columns are enough to identify a row.
    pub fn has_key_within(&self, columns: &ColumnSet) -> bool {
        self.keys.iter().any(|key| key.is_subset(columns))
    }

    /// `twin` differs wherever `column` does, so it can stand for it in a key.
    pub fn add_twin(&mut self, column: &ColumnId, twin: &ColumnId) {
        let with_twin = |key: &ColumnSet| {
            key.iter().map(|id| if id == column { twin } else { id }).cloned().collect()
        };
        let twins: Vec<ColumnSet> = self
            .keys
            .iter()
            .rev()
            .filter(|key| key.contains(column))
            .take(MAX_TWINS)
            .map(with_twin)
            .collect();
        self.keys.extend(twins.into_iter().rev());
    }

    /// As in Flink, most operators that hold rows leave the bounds of windows as plain timestamps.
    pub fn without_windows(&self) -> Self {
        Self { windows: Vec::new(), ..self.clone() }
    }

    /// An error that points at the cause of the updates, if there are any.
    pub fn refuse_updates<T: Into<Text>>(&self, message: impl FnOnce() -> T) -> Result<()> {
        match &self.updates {
            Some(Updates { span, cause }) => Err(Diagnostic::new(*span, message()).label(*cause)),
            None => Ok(()),
        }
    }

    /// `None` unless the column is a time attribute.
    pub fn axis_of(&self, time: &ColumnId) -> Option<Axis> {
        [Axis::Event, Axis::Processing].into_iter().find(|axis| self.times(*axis).contains(time))
    }

    pub fn times(&self, axis: Axis) -> &ColumnSet {
        if axis == Axis::Event { &self.event_times } else { &self.processing_times }
    }

    pub fn add_time(&mut self, axis: Axis, time: &ColumnId) {
        let times =
            if axis == Axis::Event { &mut self.event_times } else { &mut self.processing_times };
        times.insert(time.clone());
    }
}
