//! How an operator lists its states, and what each state can do for a checkpoint.

use table_core::persist::Shape;

use super::{KeyGroupSet, KeyMask, RecordWriter};
use crate::{Result, Summary};

/// Which part of the API a state belongs to. The numbers are stored in checkpoints.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StateKind {
    /// It has no key. On a restore, one copy of the operator gets the records of all former copies.
    Counter = 0,
    /// It has no key, and follows time or the input's end. Every copy gets the records of all former copies.
    Broadcast = 1,
    Values = 2,
    Windows = 3,
    Log = 4,
    SortBuffer = 5,
    Timers = 6,
    TimedValues = 7,
}

/// It is stored with a state's records, which are never read under another.
#[derive(Debug, Clone, Copy)]
pub struct StateSchema {
    pub kind: StateKind,
    pub record: Shape,
}

/// One state of an operator. It is saved as records, which are the same for all backends.
pub trait PersistentState {
    fn schema(&self) -> StateSchema;

    fn save(&self, out: &mut RecordWriter) -> Result<()>;

    /// Replaces what it holds. The records come in the order of their ordinals.
    fn restore(&mut self, records: &[&[u8]]) -> Result<()>;

    /// The key groups that have changed since the last call, or `None` if any may have. A state
    /// keeps no track of its changes before the first call.
    fn take_changes(&mut self, _mask: KeyMask) -> Option<KeyGroupSet> {
        None
    }

    /// About how many bytes it takes.
    fn size(&self) -> usize {
        0
    }

    /// If it is a copy of the watermark, it goes back to this time.
    fn reset_watermark(&mut self, _millis: i64) {}

    /// If it counts rows that were lost, it adds those to the summary.
    fn report_losses(&self, _summary: &mut Summary) {}
}

/// What happens to an operator when its job resumes from a checkpoint.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resume {
    /// Its states have just been restored.
    Restored,
    /// Rows have gone by of which the checkpoint has nothing for it.
    Empty,
    /// The user has set the watermarks back to this time.
    WatermarkReset(i64),
}

table_core::persist_variants! { Resume { Restored, Empty, WatermarkReset(millis) } }

/// An operator, or a part of one, as a list of states. `operator_state!` implements it.
pub trait OperatorState {
    fn visit(&mut self, visit: &mut dyn FnMut(&mut dyn PersistentState));

    fn resume(&mut self, _event: Resume) -> Result<()> {
        Ok(())
    }

    /// Adds the entries that it holds, and the rows that it has lost.
    fn report(&self, summary: &mut Summary);
}

impl<T: PersistentState> OperatorState for T {
    fn visit(&mut self, visit: &mut dyn FnMut(&mut dyn PersistentState)) {
        visit(self);
    }

    fn resume(&mut self, event: Resume) -> Result<()> {
        if let Resume::WatermarkReset(millis) = event {
            self.reset_watermark(millis);
        }
        Ok(())
    }

    fn report(&self, summary: &mut Summary) {
        self.report_losses(summary);
    }
}

/// Lists the fields of a struct that are state, in the order in which checkpoints have them. After
/// `but` come those that the plan gives or that are only scratch, so a new field does not compile until
/// it is put on one side.
///
/// Each field resumes and reports by itself, and then `on_resume` and `on_report` do what is left. A
/// backend's values, logs and timers report nothing, since only their owner knows what counts as an entry.
macro_rules! operator_state {
    ($(
        [$($generics:tt)*] $ty:ty { $($field:tt),* } $(but { $($other:tt),* })?
        $(on_resume |$resuming:ident, $event:pat_param| $resume:expr;)?
        $(on_report |$reporting:ident, $summary:ident| $report:expr;)?
    )*) => {$(
        impl<$($generics)*> $crate::state::OperatorState for $ty {
            fn visit(&mut self, visit: &mut dyn FnMut(&mut dyn $crate::state::PersistentState)) {
                let Self { $($field: _,)* $($($other: _,)*)? } = self;
                $($crate::state::OperatorState::visit(&mut self.$field, visit);)*
            }

            fn resume(&mut self, event: $crate::state::Resume) -> $crate::Result<()> {
                $($crate::state::OperatorState::resume(&mut self.$field, event)?;)*
                $(let ($resuming, $event) = (self, event); $resume;)?
                Ok(())
            }

            fn report(&self, summary: &mut $crate::Summary) {
                $($crate::state::OperatorState::report(&self.$field, summary);)*
                $(let ($reporting, $summary) = (self, summary); $report;)?
            }
        }
    )*};
}
pub(crate) use operator_state;
