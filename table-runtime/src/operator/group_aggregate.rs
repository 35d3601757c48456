//! `GROUP BY` without a window: each row updates its group's result at once.

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::flow::{Operator, Place, Receiver, Signal};
use crate::kernel::aggregate::{Accumulator, Step};
use crate::operator::window::Group;
use crate::state::HAS_DISK;
use crate::state::{Expiring, Expiry, LossCount, operator_state};
use crate::{Error, Result};

/// Takes `(key, inputs)` and gives `(key, results)`. A result that has not changed is not repeated,
/// and a group that loses its last row is deleted. So is one whose result fails, until it has one again.
pub struct GroupAggregate<K: Value, A: Accumulator, E: Expiry> {
    groups: Expiring<K, Group<A>, E>,
    before: A::Out,
    after: A::Out,
    /// The groups whose result fails since a `-U`. That is no error yet, since its `+U` may mend it.
    half_updated: Vec<K>,
    checks_rows: bool,
    unmatched_retractions: LossCount,
}

impl<K: Value, A: Accumulator, E: Expiry> GroupAggregate<K, A, E> {
    pub fn new(place: Place, expiry: E) -> Self {
        Self {
            groups: Expiring::new(place, expiry),
            before: A::Out::default(),
            after: A::Out::default(),
            half_updated: Vec::new(),
            checks_rows: false,
            unmatched_retractions: LossCount::of_unmatched_retractions(place),
        }
    }

    /// For rows that are only added, in a job that sets failed rows aside. A row that would make a
    /// sum overflow fails before it changes anything, and so its group goes on without it.
    pub fn checking_rows(place: Place, expiry: E) -> Self {
        Self { checks_rows: true, ..Self::new(place, expiry) }
    }

    /// Gives each of its current rows again.
    #[cold]
    pub fn restate(&mut self, mut next: impl Receiver<(K, A::Out)>) -> Result<()> {
        self.groups.for_each(|key, group| match group.accumulator.write(&mut self.after) {
            Ok(()) => next.row(ChangeKind::Insert, (K::reborrow(key), self.after.lend())),
            Err(error) if error.is_of_state() => Err(error),
            // It was set aside when it failed.
            Err(_) => Ok(()),
        })
    }

    /// Leaves the group's first result in `after`, and returns how that was written.
    #[inline(never)]
    fn start_group(&mut self, key: K::Ref<'_>, input: Ref<'_, A::In>) -> Result<Result<()>> {
        let mut accumulator = A::default();
        accumulator.update(Step::Add, input)?;
        let written = accumulator.write(&mut self.after);
        self.groups.insert(key, Group { rows: 1, accumulator })?;
        Ok(written)
    }

    /// A change of this kind has left the group with a result that fails. Returns the error, unless it waits.
    ///
    /// The cold methods do not take the receiver, which would then be written to the stack for every row.
    #[cold]
    fn withhold(&mut self, error: Error, kind: ChangeKind, key: K::Ref<'_>) -> Option<Error> {
        self.half_updated.retain(|other| !K::same(other.lend(), key));
        if kind == ChangeKind::UpdateBefore && !error.is_of_state() {
            self.half_updated.push(K::own(key));
            return None;
        }
        Some(error)
    }

    /// Takes the next half-updated group whose result still fails, and leaves that result in `after`.
    #[cold]
    fn next_failure(&mut self) -> Result<Option<(K, Error)>> {
        while !self.half_updated.is_empty() {
            let key = self.half_updated.remove(0);
            let group = self.groups.peek(key.lend())?;
            if let Some(Err(error)) = group.map(|group| group.accumulator.write(&mut self.after)) {
                return Ok(Some((key, error)));
            }
        }
        Ok(None)
    }

    /// Rejects the results that still fail now that their update is whole.
    #[inline(always)]
    fn finish_updates(&mut self, next: &mut impl Receiver<(K, A::Out)>) -> Result<()> {
        while !self.half_updated.is_empty()
            && let Some((key, error)) = self.next_failure()?
        {
            next.reject(error, (key.lend(), self.after.lend()))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn change(
        &mut self,
        kind: ChangeKind,
        (key, input): Ref<'_, (K, A::In)>,
        next: &mut impl Receiver<(K, A::Out)>,
    ) -> Result<()> {
        let step = Step::from(kind);
        let (had_result, written) = match self.groups.get_mut(key)? {
            None if step == Step::Retract => {
                self.unmatched_retractions.rows += 1;
                return Ok(());
            }
            None => (false, Some(self.start_group(key, input)?)),
            Some(group) => {
                if self.checks_rows {
                    group.accumulator.check(input)?;
                }
                let had_result = match group.accumulator.write(&mut self.before) {
                    Err(error) if HAS_DISK && error.is_of_state() => return Err(error),
                    written => written.is_ok(),
                };
                group.rows += step.weight();
                if step == Step::Retract && group.rows == 0 {
                    self.groups.remove(key)?;
                    (had_result, None)
                } else {
                    group.accumulator.update(step, input)?;
                    (had_result, Some(group.accumulator.write(&mut self.after)))
                }
            }
        };
        let has_result = match written {
            Some(Err(error)) => {
                if let Some(error) = self.withhold(error, kind, key) {
                    next.reject(error, (K::reborrow(key), self.after.lend()))?;
                }
                false
            }
            written => written.is_some(),
        };
        let (key, before, after) = (K::reborrow(key), self.before.lend(), self.after.lend());
        match (had_result, has_result) {
            (true, true) if !E::IS_LIMITED && A::Out::same(before, after) => Ok(()),
            (true, true) => {
                next.row(ChangeKind::UpdateBefore, (key, before))?;
                next.row(ChangeKind::UpdateAfter, (key, after))
            }
            (false, true) => next.row(ChangeKind::Insert, (key, after)),
            (true, false) => next.row(ChangeKind::Delete, (key, before)),
            (false, false) => Ok(()),
        }
    }
}

impl<K: Value, A: Accumulator, E: Expiry> Operator for GroupAggregate<K, A, E> {
    type In = (K, A::In);
    type Out = (K, A::Out);

    // The compiler finds it too large, and then the row goes through the stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: Ref<'_, Self::In>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.change(kind, row, next)?;
        if kind != ChangeKind::UpdateBefore {
            self.finish_updates(next)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.finish_updates(next)?;
        self.groups.on_signal(signal)?;
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, A: Accumulator, E: Expiry] GroupAggregate<K, A, E> { groups, unmatched_retractions }
        but { before, after, half_updated, checks_rows }
}
