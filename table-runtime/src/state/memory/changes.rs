//! Which key groups of a state have changed since it was last asked.

use table_core::{Lend, Value};

use crate::state::{KeyGroup, KeyGroupSet, KeyMask};

/// `None` while any group may have changed, as before the first question. A write then costs one test.
#[derive(Default)]
pub(super) struct Changes(Option<Box<Tracked>>);

struct Tracked {
    mask: KeyMask,
    groups: KeyGroupSet,
}

impl Tracked {
    #[cold]
    #[inline(never)]
    fn add<L: Lend>(&mut self, row: &L) {
        self.add_key::<L::Value>(row.lend());
    }

    #[cold]
    #[inline(never)]
    fn add_key<K: Value>(&mut self, key: K::Ref<'_>) {
        self.groups.insert(KeyGroup::of::<K>(key, self.mask));
    }
}

impl Changes {
    /// `row` starts with the key.
    #[inline(always)]
    pub fn note(&mut self, row: &impl Lend) {
        if let Some(tracked) = &mut self.0 {
            tracked.add(row);
        }
    }

    #[inline(always)]
    pub fn note_key<K: Value>(&mut self, key: K::Ref<'_>) {
        if let Some(tracked) = &mut self.0 {
            tracked.add_key::<K>(key);
        }
    }

    pub fn note_all(&mut self) {
        self.0 = None;
    }

    /// See [`PersistentState::take_changes`](crate::state::PersistentState::take_changes).
    pub fn take(&mut self, mask: KeyMask) -> Option<KeyGroupSet> {
        let earlier = self.0.replace(Box::new(Tracked { mask, groups: KeyGroupSet::EMPTY }))?;
        (earlier.mask == mask).then_some(earlier.groups)
    }
}
