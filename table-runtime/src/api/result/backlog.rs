//! What a subscriber has yet to be told.

use table_core::{Change, ChangeKind, Value};

use super::key_map::KeyMap;
use super::view::Held;
use crate::state::Ordered;

/// For each key that has been edited, what the subscriber last saw of it. A row that has come and gone
/// leaves nothing, so there are at most the keys of the table that it saw and of the current one.
pub(super) struct Backlog<R> {
    seen: KeyMap<Option<Held<R>>>,
    /// A view's writer does not know that the rows are `Clone`.
    copy: fn(&Held<R>) -> Held<R>,
}

impl<R> Backlog<R> {
    /// It is called before each edit, with what the table has for the key.
    pub fn note<K: Value>(
        &mut self,
        key: &Ordered<K>,
        held: Option<&Held<R>>,
        is_retraction: bool,
    ) {
        let will_be_absent = is_retraction && held.is_none_or(|held| held.copies == 1);
        match self.seen.get(key) {
            None if held.is_some() || !will_be_absent => {
                self.seen.update(Ordered(key.0.clone()), |seen| *seen = Some(held.map(self.copy)));
            }
            Some(None) if will_be_absent => {
                self.seen.update(Ordered(key.0.clone()), |seen| *seen = None);
            }
            _ => {}
        }
    }
}

impl<R: Clone + PartialEq> Backlog<R> {
    pub fn new() -> Self {
        Self { seen: KeyMap::default(), copy: Held::clone }
    }

    /// The changes that lead from what the subscriber has seen to `table`.
    pub fn into_changes(self, table: &KeyMap<Held<R>>) -> Vec<Change<R>> {
        let (mut deletions, mut others) = (Vec::new(), Vec::new());
        let changes = |kind, row, count| std::iter::repeat_n(Change::new(kind, row), count);
        for (old, new) in self.seen.into_values_beside(table) {
            let unchanged = match (&old, new) {
                (Some(old), Some(new)) if old.row == new.row => old.copies.min(new.copies),
                _ => 0,
            };
            let old = old.map(|old| (old.row, old.copies - unchanged));
            let new = new.map(|new| (new.row.clone(), new.copies - unchanged));
            match (old, new) {
                (Some((old, 1)), Some((new, 1))) => others.extend([
                    Change::new(ChangeKind::UpdateBefore, old),
                    Change::new(ChangeKind::UpdateAfter, new),
                ]),
                (old, new) => {
                    if let Some((row, count)) = old {
                        deletions.extend(changes(ChangeKind::Delete, row, count));
                    }
                    if let Some((row, count)) = new {
                        others.extend(changes(ChangeKind::Insert, row, count));
                    }
                }
            }
        }
        deletions.append(&mut others);
        deletions
    }
}
