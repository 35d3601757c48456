//! How an operator lists its states, and what each state can do for a checkpoint.

use std::sync::Arc;

use table_core::persist::Shape;

use super::pager::Pager;
use super::saved::{ChainId, Changes, RecordId};
use super::{KeyGroup, KeyMask, Setup};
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

/// A small state that has no key. Each checkpoint has all of it.
pub trait UnkeyedState {
    fn schema(&self) -> StateSchema;

    /// Adds its records.
    fn save(&self, out: &mut Vec<Vec<u8>>);

    /// Replaces what it holds. It may get the records of several copies.
    fn restore(&mut self, records: &[Vec<u8>]) -> Result<()>;

    /// Its time, if it is a copy of the watermark.
    fn watermark(&self) -> Option<i64> {
        None
    }

    /// If it is a copy of the watermark, it goes back to this time.
    fn reset_watermark(&mut self, _millis: i64) {}

    /// If it counts rows that were lost, it adds those to the summary.
    fn report_losses(&self, _summary: &mut Summary) {}
}

/// A state that grows with its input. A checkpoint gets the records that have changed, which are the same
/// for both backends, and each of which starts with its key.
pub trait KeyedState {
    fn schema(&self) -> StateSchema;

    /// Puts a state that is still empty under the job's memory limit, and on its backend.
    fn open(&mut self, _setup: &Setup) {}

    /// Removes all records.
    fn clear(&mut self);

    /// Starts or ends the tracking of changes.
    fn track(&mut self, tracking: Tracking) -> Result<()>;

    /// Where its changes go. `None` while they are not tracked.
    fn chains(&self) -> Option<ChainIds>;

    /// How many changes it has not written.
    fn backlog(&self) -> u64;

    /// Writes as many of those as the slice has room for.
    fn write_changes(&mut self, out: &mut Changes) -> Result<()>;

    /// The records that are loaded next are all of this chain, and it may go on with that if they keep their ids.
    fn expect_records(&mut self, _chain: ChainId) {}

    /// Whether it wants those records. If not, it has them only in its chain.
    fn wants_records(&self) -> bool {
        true
    }

    /// About this many records are loaded next. Nothing else is asked of it until [`KeyedState::end_load`].
    fn begin_load(&mut self, _records: usize) {}

    fn end_load(&mut self) {}

    /// Adds a saved record. They come in the order of their ids. Returns whether the record keeps its id.
    fn load(&mut self, id: RecordId, record: &[u8]) -> Result<bool>;

    /// The group of the key at the start of these bytes.
    fn key_group(&self, record: &[u8], mask: KeyMask) -> Option<KeyGroup>;

    /// What takes the pages of a restore. `None` if it wants the records whole. With `wants_pages`, the memory
    /// backend keeps them paged too.
    fn pager(&mut self, _wants_pages: bool) -> Option<Arc<Pager>> {
        None
    }

    /// About how many bytes of memory it takes. It is quick however large the state is.
    fn size(&self) -> usize;

    /// How many entries it has, for statistics.
    fn entries(&self, precision: Precision) -> usize;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// It may walk all of a state.
    Exact,
    /// A large state may answer from a sample.
    Quick,
}

#[derive(Clone, Copy)]
pub enum Tracking {
    Off,
    /// Changes go to a new chain, and every record counts as changed.
    Anew,
    /// The same, for a single snapshot.
    Once,
    /// These chains have all records so far.
    After(ChainIds),
}

#[derive(Clone, Copy)]
pub struct ChainIds {
    pub records: ChainId,
    /// `None` unless it can have paged values.
    pub pages: Option<ChainId>,
}

impl Tracking {
    pub(crate) fn is_anew(self) -> bool {
        matches!(self, Self::Anew | Self::Once)
    }

    /// The chain of the records.
    pub(crate) fn chain(self) -> Option<ChainId> {
        match self {
            Self::Off => None,
            Self::Anew | Self::Once => Some(ChainId::random()),
            Self::After(chains) => Some(chains.records),
        }
    }
}

pub enum StateMut<'a> {
    Unkeyed(&'a mut dyn UnkeyedState),
    Keyed(&'a mut dyn KeyedState),
}

impl StateMut<'_> {
    pub fn schema(&self) -> StateSchema {
        match self {
            Self::Unkeyed(state) => state.schema(),
            Self::Keyed(state) => state.schema(),
        }
    }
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
    fn visit(&mut self, visit: &mut dyn FnMut(StateMut<'_>));

    fn resume(&mut self, _event: Resume) -> Result<()> {
        Ok(())
    }

    /// Adds the entries that it holds, and the rows that it has lost.
    fn report(&self, summary: &mut Summary, precision: Precision);
}

impl<T: UnkeyedState> OperatorState for T {
    fn visit(&mut self, visit: &mut dyn FnMut(StateMut<'_>)) {
        visit(StateMut::Unkeyed(self));
    }

    fn resume(&mut self, event: Resume) -> Result<()> {
        if let Resume::WatermarkReset(millis) = event {
            self.reset_watermark(millis);
        }
        Ok(())
    }

    fn report(&self, summary: &mut Summary, _: Precision) {
        self.report_losses(summary);
    }
}

impl dyn OperatorState + '_ {
    pub(super) fn try_each(
        &mut self,
        visit: &mut dyn FnMut(StateMut<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut outcome = Ok(());
        self.visit(&mut |state| {
            if outcome.is_ok() {
                outcome = visit(state);
            }
        });
        outcome
    }

    fn each_keyed(
        &mut self,
        visit: &mut dyn FnMut(&mut dyn KeyedState) -> Result<()>,
    ) -> Result<()> {
        self.try_each(&mut |state| {
            if let StateMut::Keyed(state) = state { visit(state) } else { Ok(()) }
        })
    }

    pub fn schemas(&mut self) -> Vec<StateSchema> {
        let mut schemas = Vec::new();
        self.visit(&mut |state| schemas.push(state.schema()));
        schemas
    }

    /// See [`KeyedState::open`].
    pub fn open(&mut self, setup: &Setup) {
        self.visit(&mut |state| {
            if let StateMut::Keyed(state) = state {
                state.open(setup);
            }
        });
    }

    /// Has each state that does not yet track its changes start with all its records.
    pub fn start_tracking(&mut self) -> Result<()> {
        self.each_keyed(&mut |state| {
            if state.chains().is_none() { state.track(Tracking::Anew) } else { Ok(()) }
        })
    }

    pub fn track(&mut self, tracking: Tracking) -> Result<()> {
        self.each_keyed(&mut |state| state.track(tracking))
    }

    /// About how many bytes of memory its states take.
    pub fn size(&mut self) -> u64 {
        let mut size = 0;
        self.visit(&mut |state| {
            if let StateMut::Keyed(state) = state {
                size += state.size() as u64;
            }
        });
        size
    }
}

/// Makes a [`KeyedState`] an operator's state.
macro_rules! keyed_state {
    ([$($generics:tt)*] $ty:ty) => {
        impl<$($generics)*> $crate::state::OperatorState for $ty {
            fn visit(&mut self, visit: &mut dyn FnMut($crate::state::StateMut<'_>)) {
                visit($crate::state::StateMut::Keyed(self));
            }

            fn report(&self, summary: &mut $crate::Summary, precision: $crate::state::Precision) {
                summary.add_state_entries($crate::state::KeyedState::entries(self, precision));
            }
        }
    };
}
pub(crate) use keyed_state;

/// Lists the fields of a struct that are state, in the order in which checkpoints have them. After
/// `but` come those that the plan gives or that are only scratch, so a new field does not compile until
/// it is put on one side.
///
/// Each field resumes and reports by itself, and then `on_resume` and `on_report` do what is left.
macro_rules! operator_state {
    ($(
        [$($generics:tt)*] $ty:ty { $($field:tt),* } $(but { $($other:tt),* })?
        $(on_resume |$resuming:ident, $event:pat_param| $resume:expr;)?
        $(on_report |$reporting:ident, $summary:ident| $report:expr;)?
    )*) => {$(
        impl<$($generics)*> $crate::state::OperatorState for $ty {
            fn visit(&mut self, visit: &mut dyn FnMut($crate::state::StateMut<'_>)) {
                let Self { $($field: _,)* $($($other: _,)*)? } = self;
                $($crate::state::OperatorState::visit(&mut self.$field, visit);)*
            }

            fn resume(&mut self, event: $crate::state::Resume) -> $crate::Result<()> {
                $($crate::state::OperatorState::resume(&mut self.$field, event)?;)*
                $(let ($resuming, $event) = (self, event); $resume;)?
                Ok(())
            }

            fn report(&self, summary: &mut $crate::Summary, precision: $crate::state::Precision) {
                $($crate::state::OperatorState::report(&self.$field, summary, precision);)*
                $(let ($reporting, $summary) = (self, summary); $report;)?
            }
        }
    )*};
}
pub(crate) use operator_state;
