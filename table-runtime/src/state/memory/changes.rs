//! Which key groups of a state have changed since it was last asked.

use table_core::Lend;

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
        self.groups.insert(KeyGroup::of::<L::Value>(row.lend(), self.mask));
    }
}

impl Changes {
    #[inline(always)]
    pub fn are_tracked(&self) -> bool {
        self.0.is_some()
    }

    /// `row` starts with the key.
    #[inline(always)]
    pub fn note(&mut self, row: &impl Lend) {
        if let Some(tracked) = &mut self.0 {
            tracked.add(row);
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
