//! The saved state of one operator. It can be split by key groups and put together without decoding a record.

use std::borrow::Cow;
use std::ops::Range;

use table_core::persist::{Persist, load_bytes, store_bytes};

use super::records::{self, Sections, UNKEYED};
use super::{
    KeyGroupSet, KeyMask, OperatorState, PersistentState, RecordWriter, Resume, StateKind,
    StateSchema, unreadable,
};
use crate::{Error, ErrorKind, Result};

/// How much of an operator's state is to be saved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// The key groups that have changed since the last snapshot of this extent. The first has all.
    Changes,
}

#[derive(Default)]
pub struct Snapshot<'a> {
    /// The columns by which the records were put into key groups.
    pub key_mask: KeyMask,
    pub(super) states: Vec<SavedState<'a>>,
}

pub(super) struct SavedState<'a> {
    /// The number of its [`StateKind`].
    pub kind: usize,
    /// The text of its records' shape.
    pub shape: String,
    /// Whether its sections only replace those of an earlier snapshot.
    pub is_partial: bool,
    pub sections: Sections<'a>,
}

impl<'a> SavedState<'a> {
    fn new(
        StateSchema { kind, record }: StateSchema,
        is_partial: bool,
        sections: Sections<'a>,
    ) -> Self {
        debug_assert!(record.is_known(), "a type in {record} has no `Persist::SHAPE`");
        Self { kind: kind as usize, shape: record.to_string(), is_partial, sections }
    }
}

impl<'a> Snapshot<'a> {
    /// A snapshot without records. Its mask is empty, so all keys are in one group.
    pub fn empty(schemas: &[StateSchema]) -> Self {
        let states = schemas.iter().map(|schema| SavedState::new(*schema, false, Sections::new()));
        Self { key_mask: 0, states: states.collect() }
    }

    /// Adds a record to a state of a snapshot that was [empty](Self::empty).
    pub fn push(&mut self, state: usize, ordinal: u64, record: &[u8]) {
        let SavedState { kind, sections, .. } = &mut self.states[state];
        let unkeyed = [StateKind::Counter as usize, StateKind::Broadcast as usize];
        let group = if unkeyed.contains(kind) { UNKEYED } else { 0 };
        records::append(ordinal, record, sections.entry(group).or_default().to_mut());
    }

    /// Borrows the sections from `bytes`.
    pub fn read(mut bytes: &'a [u8]) -> Result<Self> {
        let saved = &mut bytes;
        let (key_mask, count) = <(_, usize)>::load(saved).ok_or_else(unreadable)?;
        let state = |_| {
            let (kind, shape, is_partial, count) = <(_, _, _, usize)>::load(saved)?;
            let mut sections = Sections::new();
            for _ in 0..count {
                sections.insert(usize::load(saved)?, load_bytes(saved)?.into());
            }
            Some(SavedState { kind, shape, is_partial, sections })
        };
        let states = (0..count).map(state).collect::<Option<_>>().filter(|_| bytes.is_empty());
        Ok(Self { key_mask, states: states.ok_or_else(unreadable)? })
    }

    /// Frees each section once it is copied.
    pub fn write(self, out: &mut Vec<u8>) {
        (self.key_mask, self.states.len()).store(out);
        for SavedState { kind, shape, is_partial, sections } in self.states {
            (kind, shape, is_partial, sections.len()).store(out);
            for (group, section) in sections {
                group.store(out);
                store_bytes(&section, out);
            }
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }

    /// What belongs to a copy of the operator that owns these key groups, and perhaps the counters.
    pub fn select(&self, groups: Range<usize>, has_counters: bool) -> Snapshot<'_> {
        let states = self.states.iter().map(|state| {
            let has_unkeyed = has_counters || state.kind != StateKind::Counter as usize;
            let unkeyed = state.sections.get_key_value(&UNKEYED).filter(|_| has_unkeyed);
            let mut sections = Sections::new();
            for (group, bytes) in state.sections.range(groups.clone()).chain(unkeyed) {
                sections.insert(*group, Cow::Borrowed(&**bytes));
            }
            SavedState { shape: state.shape.clone(), sections, ..*state }
        });
        Snapshot { key_mask: self.key_mask, states: states.collect() }
    }

    /// Adds the records of another copy of the same operator.
    pub fn append(&mut self, other: Self) {
        if self.states.is_empty() {
            *self = other;
            return;
        }
        for (own, other) in self.states.iter_mut().zip(other.states) {
            for (group, section) in other.sections {
                if let Some(held) = own.sections.get_mut(&group) {
                    held.to_mut().extend_from_slice(&section);
                } else {
                    own.sections.insert(group, section);
                }
            }
        }
    }

    /// Takes over a later snapshot of the same copy, which may have only what has changed.
    pub fn update(&mut self, later: Snapshot<'_>) {
        let mut earlier = std::mem::take(&mut self.states).into_iter();
        self.key_mask = later.key_mask;
        for SavedState { kind, shape, is_partial, sections: changed } in later.states {
            let kept = earlier.next().filter(|_| is_partial);
            let mut sections = kept.map(|state| state.sections).unwrap_or_default();
            sections.extend(
                changed.into_iter().map(|(group, bytes)| (group, bytes.into_owned().into())),
            );
            sections.retain(|_, bytes| !bytes.is_empty());
            self.states.push(SavedState { kind, shape, is_partial: false, sections });
        }
    }
}

impl dyn OperatorState + '_ {
    fn try_each(
        &mut self,
        mut visit: impl FnMut(&mut dyn PersistentState) -> Result<()>,
    ) -> Result<()> {
        let mut outcome = Ok(());
        self.visit(&mut |state| {
            if outcome.is_ok() {
                outcome = visit(state);
            }
        });
        outcome
    }

    pub fn schemas(&mut self) -> Vec<StateSchema> {
        let mut schemas = Vec::new();
        self.visit(&mut |state| schemas.push(state.schema()));
        schemas
    }

    /// About how many bytes its states take.
    pub fn size(&mut self) -> u64 {
        let mut size = 0;
        self.visit(&mut |state| size += state.size() as u64);
        size
    }

    pub fn snapshot(&mut self, key_mask: KeyMask, extent: Extent) -> Result<Snapshot<'static>> {
        let mut states = Vec::new();
        self.try_each(|state| {
            let changed =
                (extent == Extent::Changes).then(|| state.take_changes(key_mask)).flatten();
            let (is_partial, is_unchanged) =
                (changed.is_some(), changed == Some(KeyGroupSet::EMPTY));
            let mut writer = RecordWriter::new(key_mask, changed);
            if !is_unchanged {
                state.save(&mut writer)?;
            }
            states.push(SavedState::new(state.schema(), is_partial, writer.finish()));
            Ok(())
        })?;
        Ok(Snapshot { key_mask, states })
    }

    /// Fails if a state has records of another schema than its own.
    pub fn check(&mut self, saved: &Snapshot<'_>) -> Result<()> {
        let schemas = self.schemas();
        if schemas.len() != saved.states.len() {
            return Err(unreadable());
        }
        for (StateSchema { kind, record }, saved) in schemas.into_iter().zip(&saved.states) {
            if kind as usize != saved.kind || saved.is_partial {
                return Err(unreadable());
            } else if !saved.sections.is_empty() && record.to_string() != saved.shape {
                let cause = format!("it is stored as `{}`, and is now `{record}`", saved.shape);
                return Err(Error::new(ErrorKind::Checkpoint, cause));
            }
        }
        Ok(())
    }

    /// If it fails, the operator stays as it was.
    pub fn restore(&mut self, saved: &Snapshot<'_>) -> Result<()> {
        self.check(saved)?;
        let before = self.snapshot(0, Extent::Whole)?;
        self.load(saved).or_else(|error| self.load(&before).and(Err(error)))
    }

    /// As `restore`, for a snapshot that is known to fit.
    pub fn load(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        let mut saved = snapshot.states.iter();
        self.try_each(|state| {
            state.restore(&records::in_order(&saved.next().ok_or_else(unreadable)?.sections)?)
        })?;
        self.resume(Resume::Restored)
    }
}
