//! `OVER` on a stream, in the order of a value that is no time. A row can come anywhere in that
//! order, and updates the results of all rows after it.

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::Result;
use crate::flow::{Operator, Place, Receiver, Signal};
use crate::kernel::aggregate::{Accumulator, Step};
use crate::kernel::order::Order;
use crate::state::{Expiring, Expiry, LossCount, operator_state};

/// Takes `(partition, sort key, rest, inputs)`, and gives the same with results for the inputs.
pub struct OverValues<K: Value, O: Order, R: Value, A: Accumulator, E: Expiry> {
    partitions: Expiring<K, Partition<O::Key, R, A>, E>,
    /// Whether a frame ends with the last row that ties with its own.
    is_range: bool,
    result: A::Out,
    unmatched_retractions: LossCount,
}

/// In order, and rows that tie by their arrival.
type Partition<S, R, A> = Vec<Held<S, R, A>>;

struct Held<S, R, A: Accumulator> {
    sort_key: S,
    rest: R,
    input: A::In,
    /// Of the rows up to this one.
    accumulator: A,
    /// `None` unless it has been emitted.
    result: Option<A::Out>,
}

impl<S: Value, R: Value, A: Accumulator> Held<S, R, A> {
    fn emit<K: Value>(
        &self,
        kind: ChangeKind,
        key: K::Ref<'_>,
        next: &mut impl Receiver<(K, S, R, A::Out)>,
    ) -> Result<()> {
        let Some(result) = &self.result else { return Ok(()) };
        next.row(kind, (K::reborrow(key), self.sort_key.lend(), self.rest.lend(), result.lend()))
    }
}

impl<K: Value, O: Order, R: Value, A: Accumulator, E: Expiry> OverValues<K, O, R, A, E> {
    pub fn new(place: Place, expiry: E, is_range: bool) -> Self {
        let (partitions, result) =
            (Expiring::new(place, expiry).counting(Vec::len), A::Out::default());
        Self {
            partitions,
            is_range,
            result,
            unmatched_retractions: LossCount::of_unmatched_retractions(place),
        }
    }
}

impl<K: Value, O: Order, R: Value, A: Accumulator, E: Expiry> Operator
    for OverValues<K, O, R, A, E>
{
    type In = (K, O::Key, R, A::In);
    type Out = (K, O::Key, R, A::Out);

    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, sort_key, rest, input): Ref<'_, Self::In>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let rows = self.partitions.get_or_default(key)?;
        let first_peer =
            rows.partition_point(|held| O::compare(held.sort_key.lend(), sort_key).is_lt());
        let past_peers =
            rows.partition_point(|held| O::compare(held.sort_key.lend(), sort_key).is_le());
        let is_it = |held: &Held<_, R, A>| {
            R::same(held.rest.lend(), rest) && A::In::same(held.input.lend(), input)
        };
        if !kind.is_retraction() {
            let (sort_key, rest, input) = (O::Key::own(sort_key), R::own(rest), A::In::own(input));
            rows.insert(
                past_peers,
                Held { sort_key, rest, input, accumulator: A::default(), result: None },
            );
        } else if let Some(position) = rows[first_peer..past_peers].iter().position(is_it) {
            rows.remove(first_peer + position).emit::<K>(ChangeKind::Delete, key, next)?;
        } else {
            self.unmatched_retractions.rows += 1;
        }

        let (before, after) = rows.split_at_mut(first_peer);
        let mut accumulator =
            before.last().map(|held| held.accumulator.clone()).unwrap_or_default();
        for frame in after.chunk_by_mut(|a, b| {
            self.is_range && O::Key::same(a.sort_key.lend(), b.sort_key.lend())
        }) {
            for held in &mut *frame {
                accumulator.update(Step::Add, held.input.lend())?;
                held.accumulator.clone_from(&accumulator);
            }
            if let Err(error) = accumulator.write(&mut self.result) {
                for held in frame {
                    let (sort_key, rest) = (held.sort_key.lend(), held.rest.lend());
                    next.reject(
                        error.clone(),
                        (K::reborrow(key), sort_key, rest, self.result.lend()),
                    )?;
                    held.emit::<K>(ChangeKind::Delete, key, next)?;
                    held.result = None;
                }
                continue;
            }
            for held in frame {
                if A::IS_POSITIONAL {
                    let mut own = A::Out::default();
                    // Only a sum can fail, and that of the whole frame has not.
                    let _ = held.accumulator.write(&mut own);
                    A::assign_positional(&mut self.result, &own);
                }
                if Option::<A::Out>::same(held.result.lend(), Some(self.result.lend())) {
                    continue;
                }
                let kind = match held.result {
                    Some(_) => ChangeKind::UpdateAfter,
                    // A retraction has brought a result that was set aside back into range.
                    None if kind.is_retraction() => ChangeKind::Insert,
                    None => kind,
                };
                held.emit::<K>(ChangeKind::UpdateBefore, key, next)?;
                held.result.assign(Some(self.result.lend()));
                held.emit::<K>(kind, key, next)?;
            }
        }
        if rows.is_empty() {
            self.partitions.remove(key)?;
        }
        Ok(())
    }

    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.partitions.on_signal(signal)?;
        next.signal(signal)
    }
}

table_core::persist! {
    [S: Value, R: Value, A: Accumulator] Held<S, R, A> { sort_key, rest, input, accumulator, result }
}

operator_state! {
    [K: Value, O: Order, R: Value, A: Accumulator, E: Expiry] OverValues<K, O, R, A, E>
        { partitions, unmatched_retractions } but { is_range, result }
}
