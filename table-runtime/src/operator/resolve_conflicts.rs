//! `ON CONFLICT DO DEDUPLICATE`: upserts for a sink whose key is not the query's.

use table_core::{ChangeKind, Ref, Value};

use crate::Result;
use crate::flow::{Operator, Place, Receiver, Signal};
use crate::state::{Expiring, Expiry, LossCount, operator_state};

/// Takes `(key, row)`, and gives the latest of the rows that have each key. It emits no `-U`, so
/// only a sink may follow it.
pub struct ResolveConflicts<K: Value, R: Value, E: Expiry> {
    rows: Expiring<K, Vec<R>, E>,
    unmatched_retractions: LossCount,
}

impl<K: Value, R: Value, E: Expiry> ResolveConflicts<K, R, E> {
    pub fn new(place: Place, expiry: E) -> Self {
        Self {
            rows: Expiring::new(place, expiry),
            unmatched_retractions: LossCount::of_unmatched_retractions(place),
        }
    }
}

impl<K: Value, R: Value, E: Expiry> Operator for ResolveConflicts<K, R, E> {
    type In = (K, R);
    type Out = R;

    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, row): Ref<'_, Self::In>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        let held = self.rows.get_mut(key)?;
        if !kind.is_retraction() {
            let Some(held) = held else {
                self.rows.insert(key, vec![R::own(row)])?;
                return next.row(ChangeKind::Insert, row);
            };
            held.push(R::own(row));
            return next.row(ChangeKind::UpdateAfter, row);
        }
        let Some((at, held)) = held
            .and_then(|held| Some((held.iter().position(|own| R::same(own.lend(), row))?, held)))
        else {
            self.unmatched_retractions.rows += 1;
            return Ok(());
        };
        held.remove(at);
        match held.last() {
            Some(latest) if at == held.len() => next.row(ChangeKind::UpdateAfter, latest.lend()),
            Some(_) => Ok(()),
            None => {
                self.rows.remove(key)?;
                next.row(ChangeKind::Delete, row)
            }
        }
    }

    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<R>) -> Result<()> {
        self.rows.on_signal(signal)?;
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, R: Value, E: Expiry] ResolveConflicts<K, R, E> { rows, unmatched_retractions }
}

// Only a table can follow this operator, so the public API cannot show its changes to a test.
#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::state::Forever;

    #[derive(Default)]
    struct Store(BTreeMap<i32, i32>);

    impl Receiver<(i32, i32)> for Store {
        fn row(&mut self, kind: ChangeKind, (key, value): (i32, i32)) -> Result<()> {
            match kind {
                ChangeKind::Insert => assert_eq!(self.0.insert(key, value), None),
                ChangeKind::UpdateAfter => assert!(self.0.insert(key, value).is_some()),
                _ => assert_eq!((kind, self.0.remove(&key)), (ChangeKind::Delete, Some(value))),
            }
            Ok(())
        }

        fn signal(&mut self, _: Signal) -> Result<()> {
            Ok(())
        }
    }

    #[test]
    fn the_store_has_the_latest_row_of_each_key() {
        for seed in 0..100 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut operator = ResolveConflicts::<i32, (i32, i32), _>::new("a table", Forever);
            let (mut table, mut store) = (Vec::new(), Store::default());
            for _ in 0..40 {
                let row = (random.i32(0..3), random.i32(0..3));
                let kind = match table.iter().position(|held| *held == row) {
                    Some(at) if random.bool() => {
                        table.remove(at);
                        ChangeKind::Delete
                    }
                    _ => {
                        table.push(row);
                        ChangeKind::Insert
                    }
                };
                operator.on_row(kind, (row.0, row), &mut store).unwrap();
                assert_eq!(store.0, table.iter().copied().collect(), "seed {seed}");
            }
        }
    }
}
