//! Ranks by arrival over insertions: `LIMIT` alone, and deduplication that keeps the first row.

use std::marker::PhantomData;
use std::ops::Range;

use table_core::{ChangeKind, Ref, Value};

use super::{Candidate, Ranked, positions, rank};
use crate::Result;
use crate::flow::{Operator, Place, Receiver, Signal};
use crate::state::{Expiring, Expiry, operator_state};

/// It only counts, and holds no row.
pub struct FirstN<K: Value, R, E: Expiry> {
    partitions: Expiring<K, Tally, E>,
    row: PhantomData<R>,
}

struct Tally {
    seen: usize,
    shown: Range<usize>,
}

impl<K: Value, R, E: Expiry> FirstN<K, R, E> {
    pub fn new(place: Place, expiry: E) -> Self {
        Self { partitions: Expiring::new(place, expiry), row: PhantomData }
    }
}

impl<K: Value, R: Value, E: Expiry> Operator for FirstN<K, R, E> {
    type In = Candidate<K, (), R>;
    type Out = Ranked<K, (), R>;

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, (), rest, ranks): Ref<'_, Self::In>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        // As in Flink, the rows that are dropped do not keep their partition alive.
        if self.partitions.peek(key)?.is_some_and(|tally| tally.seen >= tally.shown.end) {
            return Ok(());
        }
        let tally = match self.partitions.get_mut(key)? {
            Some(tally) => tally,
            None => self.partitions.insert(key, Tally { seen: 0, shown: positions(ranks) })?,
        };
        let position = tally.seen;
        tally.seen += 1;
        if !tally.shown.contains(&position) {
            return Ok(());
        }
        next.row(kind, (key, (), rest, rank(position)))
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.partitions.on_signal(signal)?;
        next.signal(signal)
    }
}

table_core::persist! {
    [] Tally { seen, shown }
}

operator_state! {
    [K: Value, R, E: Expiry] FirstN<K, R, E> { partitions } but { row }
}
