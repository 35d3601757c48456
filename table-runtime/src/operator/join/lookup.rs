//! A join that asks a table for the rows of each key. The coordinator brings the answers, in order.

use std::collections::VecDeque;

use table_core::{ChangeKind, Lend, Ref, Value};

use super::{Residual, emit};
use crate::Result;
use crate::flow::time::Now;
use crate::flow::{BinaryOperator, Receiver, Side, Signal, Watermark};
use crate::state::{Emitted, operator_state};

/// A deadline that has passed stays until the table is next polled. Asking for a tick at once would
/// queue one for each row of a busy job, so it is asked for this much later.
const OVERDUE_MILLIS: i64 = 100;

/// Takes `(key, row)` on the left, where no key asks for nothing. On the right it takes the rows of
/// one answer, and then [`Signal::Answered`].
pub struct LookupJoin<K: Value, L: Value, R: Value, C> {
    /// The table may have changed by the time that a row is retracted.
    partners: Emitted<(K, L), R>,
    pub requests: Requests<K>,
    /// If there is anything, the first is a row that waits for its answer.
    waiting: VecDeque<Waiting<K, L>>,
    /// If partners are kept, those of the first row so far.
    found: Vec<R>,
    has_match: bool,
    is_outer: bool,
    nulls: R,
    now: Now,
    residual: C,
}

enum Waiting<K, L> {
    /// It has its key only if partners are kept.
    Asking(ChangeKind, Option<K>, L),
    WithoutKey(ChangeKind, L),
    Signal(Signal),
}

/// What a join and the coordinator tell each other.
#[derive(Default)]
pub struct Requests<K> {
    /// Those that the table has still to be asked for.
    pub(crate) keys: VecDeque<K>,
    /// All joins with a table are sent each of its answers, and only one has asked.
    pub(crate) is_being_answered: bool,
    /// That of the last row to leave.
    pub(crate) last_kind: Option<ChangeKind>,
    /// When the oldest call runs out of time. Each tick clears the coordinator's request to be woken.
    pub(crate) deadline: Option<i64>,
    pub(crate) has_ended: bool,
}

impl<K: Value, L: Value, R: Value, C> LookupJoin<K, L, R, C> {
    pub fn new(now: Now, is_outer: bool, partners: Emitted<(K, L), R>, residual: C) -> Self {
        let (requests, waiting, found, nulls) = Default::default();
        Self {
            partners,
            requests,
            waiting,
            found,
            has_match: false,
            is_outer,
            nulls,
            now,
            residual,
        }
    }

    /// How many rows and signals wait.
    pub fn backlog(&self) -> usize {
        self.waiting.len()
    }

    fn finish(
        &mut self,
        kind: ChangeKind,
        row: L::Ref<'_>,
        next: &mut impl Receiver<(L, R)>,
    ) -> Result<()> {
        self.requests.last_kind = Some(kind);
        match !std::mem::take(&mut self.has_match) && self.is_outer {
            true => emit(next, kind, row, self.nulls.lend()),
            false => Ok(()),
        }
    }

    /// A retraction gets the partners that its row had, and not those that the table has now.
    fn give_partners(
        &mut self,
        kind: ChangeKind,
        asked: (K, L),
        next: &mut impl Receiver<(L, R)>,
    ) -> Result<()> {
        let known = if kind.is_retraction() { self.partners.take(asked.lend())? } else { None };
        let (partners, row) = (known.unwrap_or(std::mem::take(&mut self.found)), asked.1.lend());
        partners.iter().try_for_each(|partner| emit(next, kind, row, R::lend(partner)))?;
        self.has_match = !partners.is_empty();
        if !kind.is_retraction() {
            self.partners.add(asked.lend(), partners)?;
        }
        self.finish(kind, row, next)
    }

    fn pass(&mut self, signal: Signal, next: &mut impl Receiver<(L, R)>) -> Result<()> {
        self.partners.on_signal(signal)?;
        self.requests.has_ended |= signal == Signal::Watermark(Watermark::END);
        next.signal(signal)
    }

    /// Lets the first row go, and all after it that ask for nothing.
    fn release(&mut self, next: &mut impl Receiver<(L, R)>) -> Result<()> {
        let mut first = self.waiting.pop_front();
        while let Some(waiting) = first {
            match waiting {
                Waiting::Asking(kind, Some(key), row) => {
                    self.give_partners(kind, (key, row), next)?
                }
                Waiting::Asking(kind, None, row) | Waiting::WithoutKey(kind, row) => {
                    self.finish(kind, row.lend(), next)?
                }
                Waiting::Signal(signal) => self.pass(signal, next)?,
            }
            first = self.waiting.pop_front_if(|waiting| !matches!(waiting, Waiting::Asking(..)));
        }
        Ok(())
    }
}

impl<K: Value, L: Value, R: Value, C: Residual<L, R>> BinaryOperator for LookupJoin<K, L, R, C> {
    type Left = (Option<K>, L);
    type Right = R;
    type Out = (L, R);

    #[inline]
    fn on_left(
        &mut self,
        kind: ChangeKind,
        (key, row): Ref<'_, Self::Left>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        match key {
            Some(key) => {
                self.requests.keys.push_back(K::own(key));
                let key = self.partners.is_needed().then(|| K::own(key));
                self.waiting.push_back(Waiting::Asking(kind, key, L::own(row)));
            }
            None if self.waiting.is_empty() => self.finish(kind, row, next)?,
            None => self.waiting.push_back(Waiting::WithoutKey(kind, L::own(row))),
        }
        Ok(())
    }

    #[inline]
    fn on_right(
        &mut self,
        _: ChangeKind,
        found: R::Ref<'_>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        match self.waiting.front().filter(|_| self.requests.is_being_answered) {
            Some(Waiting::Asking(kind, None, row)) => {
                self.has_match |= self.residual.pair(*kind, row.lend(), found, next)?;
            }
            Some(Waiting::Asking(_, Some(_), row)) => {
                let holds = self.residual.holds(row.lend(), found)?;
                self.found.extend(holds.then(|| R::own(found)));
            }
            _ => {}
        }
        Ok(())
    }

    fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        match (side, signal) {
            (Side::Left, _) if self.waiting.is_empty() => self.pass(signal, next)?,
            (Side::Left, _) => self.waiting.push_back(Waiting::Signal(signal)),
            (_, Signal::Answered) if self.requests.is_being_answered => self.release(next)?,
            (_, Signal::Tick(now)) => {
                if let Some(time) = self.requests.deadline {
                    self.now.wake_at(if time > now {
                        time
                    } else {
                        now.saturating_add(OVERDUE_MILLIS)
                    })
                }
            }
            _ => {}
        }
        Ok(())
    }
}

// A checkpoint waits until every row has its answer.
operator_state! {
    [K] Requests<K> { has_ended } but { keys, is_being_answered, last_kind, deadline }
    [K: Value, L: Value, R: Value, C] LookupJoin<K, L, R, C> { partners, requests }
        but { waiting, found, has_match, is_outer, nulls, now, residual }
    on_report |own, summary| summary.add_state_entries(own.waiting.len());
}
