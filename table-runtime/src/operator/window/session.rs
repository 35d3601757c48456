//! `SESSION`, with an aggregate and without.

use table_core::{ChangeKind, Ref, Value};

use super::sessions::Sessions;
use super::{Aggregated, Bounds, Group, TimedRow};
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver, Signal};
use crate::kernel::aggregate::Accumulator;
use crate::operator::Progress;
use crate::state::operator_state;

/// As in Flink, a retraction does not shorten its session.
pub struct SessionAggregate<K: Value, A: Accumulator> {
    sessions: Sessions<K, Group<A>>,
    result: A::Out,
}

impl<K: Value, A: Accumulator> SessionAggregate<K, A> {
    pub fn new(late: LateCounter, progress: Progress, gap: i64) -> Self {
        Self { sessions: Sessions::new(late, progress, gap, |_| 1), result: A::Out::default() }
    }
}

impl<K: Value, A: Accumulator> Operator for SessionAggregate<K, A> {
    type In = TimedRow<K, A>;
    type Out = Aggregated<K, A>;

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, input, time): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let session = self.sessions.join(key, time, |earlier, later| earlier.merge(&later))?;
        session.map_or(Ok(()), |group| group.update(kind, input))
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        let signal = self.sessions.on_signal(signal, |key, bounds, group| {
            group.emit(key, bounds, &mut self.result, next)
        })?;
        next.signal(signal)
    }
}

/// Takes `(key, row, time)`, and gives `(key, row, bounds)` once the row's session has closed. The
/// rows of a session keep the order of their arrival.
pub struct AssignSessions<K: Value, R: Value> {
    sessions: Sessions<K, Vec<(usize, ChangeKind, R)>>,
    arrivals: usize,
}

impl<K: Value, R: Value> AssignSessions<K, R> {
    pub fn new(late: LateCounter, progress: Progress, gap: i64) -> Self {
        Self { sessions: Sessions::new(late, progress, gap, Vec::len), arrivals: 0 }
    }
}

impl<K: Value, R: Value> Operator for AssignSessions<K, R> {
    type In = (K, R, i64);
    type Out = (K, R, Bounds);

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, row, time): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        // The shorter list joins the longer, so that no order of arrival makes this quadratic.
        let session = self.sessions.join(key, time, |earlier, mut later| {
            if earlier.len() < later.len() {
                std::mem::swap(earlier, &mut later);
            }
            earlier.append(&mut later);
            Ok(())
        })?;
        self.arrivals += 1;
        session.into_iter().for_each(|rows| rows.push((self.arrivals, kind, R::own(row))));
        Ok(())
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        let signal = self.sessions.on_signal(signal, |key, bounds, mut rows| {
            rows.sort_by_key(|(arrival, ..)| *arrival);
            rows.iter()
                .try_for_each(|(_, kind, row)| next.row(*kind, (key.lend(), row.lend(), bounds)))
        })?;
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, A: Accumulator] SessionAggregate<K, A> { sessions } but { result }

    [K: Value, R: Value] AssignSessions<K, R> { sessions, arrivals }
}
