//! The changes that make an output's old table into its new one. Both are in memory meanwhile.

use std::collections::{BTreeMap, VecDeque};

use table_core::ChangeKind::{self, Delete, Insert, UpdateAfter, UpdateBefore};

use crate::Result;

type Change = (ChangeKind, Vec<u8>);

/// Takes a key, its row, and how many copies of that there are.
type RowVisitor<'a> = dyn FnMut(&[u8], &[u8], i64) -> Result<()> + 'a;

#[derive(Default)]
pub(crate) struct Difference {
    /// Whether the table has a new column, so that the consumer has none of the new rows.
    has_new_column: bool,
    /// Whether the output is a view that starts empty, and whose query's readers need the difference.
    repeats_old_rows: bool,
    /// For each key and row, its copies in the old table and in the new.
    rows: BTreeMap<(Vec<u8>, Vec<u8>), [i64; 2]>,
    old_rows: VecDeque<Change>,
    changes: VecDeque<Change>,
}

impl Difference {
    pub fn new(has_new_column: bool, repeats_old_rows: bool) -> Self {
        Self { has_new_column, repeats_old_rows, ..Self::default() }
    }

    pub(super) fn add_old(&mut self, key: &[u8], row: &[u8], copies: u64) {
        self.rows.entry((key.into(), row.into())).or_default()[0] += copies.cast_signed();
    }

    pub(super) fn add_new(&mut self, key: &[u8], row: &[u8], copies: i64) {
        let entry = (key.to_vec(), row.to_vec());
        match self.rows.get_mut(&entry) {
            Some(&mut [0, new]) if new + copies == 0 => _ = self.rows.remove(&entry),
            Some([_, new]) => *new += copies,
            None => _ = self.rows.insert(entry, [0, copies]),
        }
    }

    /// Works out the changes, and shows `new_row` the new table.
    pub(super) fn finish(&mut self, is_unique: bool, new_row: &mut RowVisitor<'_>) -> Result<()> {
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        let mut rows = std::mem::take(&mut self.rows).into_iter().peekable();
        while let Some(((key, row), [old, new])) = rows.next() {
            if new > 0 {
                new_row(&key, &row, new)?;
            }
            if self.repeats_old_rows {
                self.old_rows.extend((0..old).map(|_| (Insert, row.clone())));
            }
            let kept = if self.has_new_column { 0 } else { old.min(new).max(0) };
            gone.extend((kept..old).map(|_| row.clone()));
            come.extend((kept..new).map(|_| row.clone()));
            if rows.peek().is_none_or(|((next, _), _)| *next != key) {
                let is_update = is_unique && gone.len() == 1 && come.len() == 1;
                let kinds = if is_update { [UpdateBefore, UpdateAfter] } else { [Delete, Insert] };
                self.changes.extend(gone.drain(..).map(|row| (kinds[0], row)));
                self.changes.extend(come.drain(..).map(|row| (kinds[1], row)));
            }
        }
        Ok(())
    }

    /// Whether the next changes are the old rows, which are only for the view.
    pub fn is_repeating(&self) -> bool {
        !self.old_rows.is_empty()
    }

    /// About so many changes, and no half of an update.
    pub(super) fn take(&mut self, count: usize) -> Vec<Change> {
        let queue = if self.is_repeating() { &mut self.old_rows } else { &mut self.changes };
        let has_half = queue.get(count).is_some_and(|(kind, _)| *kind == UpdateAfter);
        queue.drain(..queue.len().min(count + usize::from(has_half))).collect()
    }

    pub(super) fn is_released(&self) -> bool {
        self.old_rows.is_empty() && self.changes.is_empty()
    }
}
