//! What the property tests of operators share: random changes in, and their output folded.

use std::fmt::Debug;

use fastrand::Rng;
use typed_table::{Change, ChangeKind, Result};

/// The table that changes add up to.
pub struct Folded<T>(Vec<T>);

impl<T> Default for Folded<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq + Debug> Folded<T> {
    /// Panics if a row is retracted that is not there.
    #[track_caller]
    pub fn apply(&mut self, changes: Result<Vec<Change<T>>>) {
        for Change { kind, row } in changes.unwrap() {
            if !kind.is_retraction() {
                self.0.push(row);
                continue;
            }
            let Some(at) = self.0.iter().position(|held| *held == row) else {
                panic!("{kind} of {row:?}, which is not among {:?}", self.0)
            };
            self.0.remove(at);
        }
    }

    /// In the order of their insertion.
    pub fn rows(&self) -> &[T] {
        &self.0
    }

    /// Panics unless the table has these rows, in any order.
    #[track_caller]
    pub fn assert_is(&self, expected: impl IntoIterator<Item = T>) {
        let sorted = |rows: &[T]| {
            let mut shown: Vec<String> = rows.iter().map(|row| format!("{row:?}")).collect();
            shown.sort();
            shown
        };
        assert_eq!(sorted(&self.0), sorted(&expected.into_iter().collect::<Vec<_>>()));
    }
}

impl<T: PartialEq + Debug + Clone> Folded<T> {
    /// Inserts, updates or deletes a row at random, and returns the one or two changes.
    pub fn change(
        &mut self,
        random: &mut Rng,
        new_row: impl FnOnce(&mut Rng) -> T,
    ) -> Vec<Change<T>> {
        use ChangeKind::*;
        let changes = match (random.choice(&self.0).cloned(), random.u8(..5)) {
            (Some(old), 0) => vec![Change::new(Delete, old)],
            (Some(old), 1 | 2) => {
                vec![Change::new(UpdateBefore, old), Change::new(UpdateAfter, new_row(random))]
            }
            _ => vec![Change::new(Insert, new_row(random))],
        };
        self.apply(Ok(changes.clone()));
        changes
    }
}

/// A number below `limit`, or now and then NULL.
pub fn maybe(random: &mut Rng, limit: i32) -> Option<i32> {
    (random.u8(..5) > 0).then(|| random.i32(0..limit))
}
