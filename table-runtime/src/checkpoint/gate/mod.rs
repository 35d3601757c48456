//! What stands before each output, so that a job which has changed can put that output right.
//!
//! An output that updates has its rows recorded in the checkpoints. A later version of the job works out its own
//! table behind the gate, and then releases the difference. An output that only inserts is muted during a replay.

mod difference;
mod pending;
mod record;

use std::marker::PhantomData;
use std::sync::Arc;

use table_core::persist::{Persist, Shape};
use table_core::{ChangeKind, Form, Lend, Ref, Value};

pub(crate) use difference::Difference;
use record::Record;

use crate::Result;
use crate::flow::{Receiver, Signal};
use crate::io::control::CheckpointTrigger;
use crate::state::saved::{Projection, Snapshot};
use crate::state::{OperatorState, StateStore, decode, unreadable};

/// So many changes are released between two turns of the sinks.
pub(crate) const RELEASED_AT_ONCE: usize = 1024;

/// What identifies a row of an output that updates.
pub trait RowKey {
    type Row: Value;
    /// All of the row, if it has no key.
    type Key: Value;
    /// Whether no two rows have the same key.
    const IS_UNIQUE: bool;

    fn key(row: Ref<'_, Self::Row>) -> Ref<'_, Self::Key>;
}

/// A [`RowKey`], for the code that is not generic.
#[derive(Clone, Copy)]
struct RowType {
    row: Shape,
    /// A view's records have the same form, with its key in the first place.
    record: Shape,
    is_unique: bool,
    /// Takes a row from the start of the bytes, and gives its key.
    take_key: fn(&mut &[u8]) -> Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Gate {
    /// `None` if the output only inserts.
    row_type: Option<RowType>,
    /// `None` while rows just pass.
    watch: Option<Box<Watch>>,
}

#[derive(Default)]
struct Watch {
    mode: Mode,
    record: Option<Record>,
    /// The bytes of the row that is passing.
    key: Vec<u8>,
    row: Vec<u8>,
}

#[derive(Default)]
enum Mode {
    #[default]
    Open,
    Muted,
    /// It takes the changes of the new table, and then releases them.
    Rebuilding(Difference),
}

impl Gate {
    pub fn of_table<K: RowKey>() -> Self {
        let take_key = |bytes: &mut &[u8]| {
            let mut key = Vec::new();
            K::Key::store_ref(K::key(K::Row::load(bytes)?.lend()), Form::Canonical, &mut key);
            Some(key)
        };
        let record =
            const { Shape::Struct(&[<()>::SHAPE, Shape::Tuple(&[K::Row::SHAPE, u64::SHAPE])]) };
        let row_type = RowType { row: K::Row::SHAPE, record, is_unique: K::IS_UNIQUE, take_key };
        Self { row_type: Some(row_type), watch: None }
    }

    #[inline(always)]
    pub fn before<N>(&mut self, next: N) -> BeforeLog<'_, N> {
        BeforeLog(self, next)
    }

    #[inline(always)]
    pub fn before_table<K, N>(&mut self, next: N) -> BeforeTable<'_, K, N> {
        BeforeTable(self, next, PhantomData)
    }

    /// Gives the next changes of the difference.
    #[cold]
    pub fn release<K: RowKey>(&mut self, mut next: impl Receiver<K::Row>) -> Result<()> {
        let changes = self.next_changes();
        changes.iter().try_for_each(|(kind, row)| next.row(*kind, decode::<K::Row>(row)?.lend()))
    }

    fn next_changes(&mut self) -> Vec<(ChangeKind, Vec<u8>)> {
        let Some(difference) = self.difference() else { return Vec::new() };
        let changes = difference.take(RELEASED_AT_ONCE);
        if difference.is_released() {
            self.set_mode(Mode::Open);
        }
        changes
    }

    fn set_mode(&mut self, mode: Mode) {
        self.watch.get_or_insert_default().mode = mode;
        self.watch.take_if(|watch| matches!(watch.mode, Mode::Open) && watch.record.is_none());
    }

    pub(crate) fn difference(&mut self) -> Option<&mut Difference> {
        match &mut self.watch.as_mut()?.mode {
            Mode::Rebuilding(difference) => Some(difference),
            Mode::Open | Mode::Muted => None,
        }
    }

    /// For a job that takes checkpoints, before any row.
    pub(crate) fn start_record(&mut self, store: &Arc<StateStore>, trigger: &CheckpointTrigger) {
        self.watch.get_or_insert_default().record =
            self.row_type.map(|row_type| Record::new(row_type, store.clone(), trigger.clone()));
    }

    /// For an output that has had rows of which there is no record.
    pub(crate) fn give_up_record(&mut self) {
        self.watch.iter_mut().for_each(|watch| watch.record = None);
        self.watch.take_if(|watch| matches!(watch.mode, Mode::Open));
    }

    pub(crate) fn record(&mut self) -> Option<&mut dyn OperatorState> {
        Some(self.watch.as_mut()?.record.as_mut()?)
    }

    /// Whether the rows in `saved` can be made into rows of today's type.
    pub(crate) fn can_convert(&self, saved: &Snapshot, columns: &Projection) -> bool {
        self.row_type.is_some_and(|own| saved.can_give(own.row, columns))
    }

    pub(crate) fn mute(&mut self) {
        self.set_mode(Mode::Muted);
    }

    /// The rows that come next make up the output's new table. `old` has its rows so far, and says how their columns
    /// become today's.
    pub(crate) fn rebuild(
        &mut self,
        mut difference: Difference,
        old: Option<(&Snapshot, &Projection)>,
    ) -> Result<()> {
        if let Some(((saved, columns), own)) = old.zip(self.row_type) {
            saved.for_each_given((own.row, columns), &mut |row, copies| {
                (own.take_key)(&mut &*row)
                    .ok_or_else(unreadable)
                    .map(|key| difference.add_old(&key, row, copies))
            })?;
        }
        self.set_mode(Mode::Rebuilding(difference));
        Ok(())
    }

    /// The new table is whole, or the replay is over.
    pub(crate) fn end_rebuild(&mut self) -> Result<()> {
        let is_unique = self.row_type.is_some_and(|own| own.is_unique);
        match self.watch.as_deref_mut() {
            Some(Watch { mode: Mode::Rebuilding(difference), record, .. }) => {
                difference.finish(is_unique, &mut |key, row, copies| {
                    record.as_mut().map_or(Ok(()), |record| record.note(key, row, copies))
                })
            }
            _ => {
                self.set_mode(Mode::Open);
                Ok(())
            }
        }
    }
}

impl Watch {
    /// Returns whether the row passes.
    #[inline(never)]
    fn see<K: RowKey>(&mut self, kind: ChangeKind, row: Ref<'_, K::Row>) -> Result<bool> {
        self.key.clear();
        self.row.clear();
        K::Key::store_ref(K::key(row), Form::Canonical, &mut self.key);
        if !(K::IS_UNIQUE && kind.is_retraction() && matches!(self.mode, Mode::Open)) {
            K::Row::store_ref(row, Form::Given, &mut self.row);
        }
        self.take(if kind.is_retraction() { -1 } else { 1 })
    }

    fn take(&mut self, copies: i64) -> Result<bool> {
        match (&mut self.mode, &mut self.record) {
            (Mode::Open, Some(record)) => record.note(&self.key, &self.row, copies)?,
            (Mode::Rebuilding(difference), _) => difference.add_new(&self.key, &self.row, copies),
            (Mode::Open | Mode::Muted, _) => {}
        }
        Ok(matches!(self.mode, Mode::Open))
    }
}

/// The gate of an output that only inserts, and that output.
pub struct BeforeLog<'a, N>(&'a mut Gate, N);

impl<R: Value, N: Receiver<R>> Receiver<R> for BeforeLog<'_, N> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        if self.0.watch.is_none() { self.1.row(kind, row) } else { Ok(()) }
    }

    #[inline(always)]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        self.1.signal(signal)
    }
}

/// The same for an output that updates.
pub struct BeforeTable<'a, K, N>(&'a mut Gate, N, PhantomData<K>);

impl<K: RowKey, N: Receiver<K::Row>> Receiver<K::Row> for BeforeTable<'_, K, N> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, K::Row>) -> Result<()> {
        if let Some(watch) = &mut self.0.watch
            && !watch.see::<K>(kind, row)?
        {
            return Ok(());
        }
        self.1.row(kind, row)
    }

    #[inline(always)]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        self.1.signal(signal)
    }
}
