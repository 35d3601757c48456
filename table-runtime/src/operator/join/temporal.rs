//! A join with the version of a table that held at each row's event time.

use table_core::{ChangeKind, Ref, Value};

use super::{Residual, emit};
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{BinaryOperator, Receiver, Side, Signal, SlowestWatermark, Watermark};
use crate::state::{Emitted, Expiring, Expiry, Ranking, Resume, Timers, operator_state};

/// So many deletions are remembered, or one for each key that lives, if that is more.
const DELETIONS_KEPT: usize = 32;

/// Takes `((key, can_match, row), time)` on each side. A left row waits until the watermark shows
/// that all versions up to its time are there.
pub struct TemporalJoin<K: Value, L: Value, R: Value, E: Expiry, C> {
    /// By each left row with its time. A version may be gone by the time that its row is retracted.
    partners: Emitted<((K, bool, L), i64), R>,
    /// Each row with the number of its kind of change.
    waiting: Timers<((K, bool, L), i8)>,
    keys: Expiring<K, History<R>, E>,
    /// The keys that get a new version, which makes the older ones useless.
    changes: Timers<K>,
    /// Those that the watermark has passed, oldest first. They keep a late version from reviving a key.
    deletions: Timers<K>,
    /// The latest time of a deletion that has been forgotten.
    forgotten_until: Option<i64>,
    /// [`History::joined_until`] for all the keys that are not held.
    others_joined_until: Option<i64>,
    is_outer: bool,
    inputs: SlowestWatermark,
    watermark: Watermark,
    late: LateCounter,
    residual: C,
}

/// What is known of one key.
#[derive(Default)]
struct History<R> {
    /// Each with the time from which it holds, in order. `None` matches nothing.
    versions: Ranking<(i64, Option<R>)>,
    /// The latest time of a left row that has been joined.
    joined_until: Option<i64>,
}

impl<R: Value> History<R> {
    /// How many versions have begun by this time.
    fn begun(&self, time: i64) -> Result<usize> {
        self.versions.partition_point(|(since, _)| *since <= time)
    }

    /// Whether the last version is a deletion at this time.
    fn ends_at(&self, time: i64) -> Result<bool> {
        let last = self.versions.get(self.versions.len() - 1)?;
        Ok(last.is_some_and(|(since, row)| *since == time && row.is_none()))
    }
}

impl<K: Value, L: Value, R: Value, E: Expiry, C: Residual<L, R>> TemporalJoin<K, L, R, E, C> {
    pub fn new(
        late: LateCounter,
        is_outer: bool,
        expiry: E,
        partners: Emitted<((K, bool, L), i64), R>,
        residual: C,
    ) -> Self {
        Self {
            partners,
            waiting: Default::default(),
            keys: Expiring::new(late.place(), expiry)
                .counting(|history: &History<R>| history.versions.len()),
            changes: Timers::auxiliary(),
            deletions: Timers::auxiliary(),
            forgotten_until: None,
            others_joined_until: None,
            is_outer,
            inputs: SlowestWatermark::new(2),
            watermark: Watermark::START,
            late,
            residual,
        }
    }

    /// Returns whether the row has got its answer: if not, its version may have been dropped.
    fn join(
        &mut self,
        kind: ChangeKind,
        input @ ((key, can_match, row), time): Ref<'_, ((K, bool, L), i64)>,
        next: &mut impl Receiver<(L, R)>,
    ) -> Result<bool> {
        if kind.is_retraction()
            && let Some(partners) = self.partners.take(input)?
        {
            match partners.first() {
                Some(partner) => emit(next, kind, row, R::lend(partner))?,
                None if self.is_outer => emit(next, kind, row, R::default().lend())?,
                None => {}
            }
            return Ok(true);
        }
        let version = match if can_match { Some(self.keys.get_mut(key)?) } else { None } {
            Some(Some(history)) => {
                history.joined_until = history.joined_until.max(Some(time));
                history
                    .begun(time)?
                    .checked_sub(1)
                    .map_or(Ok(None), |last| history.versions.get(last))?
            }
            Some(None) => {
                self.others_joined_until = self.others_joined_until.max(Some(time));
                None
            }
            None => None,
        };
        let has_match = match version {
            Some((_, Some(version))) => self.residual.pair(kind, row, version.lend(), next)?,
            _ => false,
        };
        if self.partners.is_needed() && !kind.is_retraction() {
            let partner = version.and_then(|(_, version)| version.clone()).filter(|_| has_match);
            self.partners.add(input, partner.into_iter().collect())?;
        }
        if self.is_outer && !has_match {
            emit(next, kind, row, R::default().lend())?;
        }
        Ok(version.is_some() || !can_match)
    }

    /// A row at the very time of the watermark goes on waiting while a version may still tie with it.
    fn join_waiting(&mut self, next: &mut impl Receiver<(L, R)>) -> Result<()> {
        let of_versions = self.inputs.of_input(Side::Right as usize).max(self.watermark);
        let last = self.watermark.millis().min(of_versions.complete_until());
        while let Some((time, (row, kind))) = self.waiting.pop_until(last)? {
            self.join(
                ChangeKind::ALL[kind as usize % 4],
                (table_core::Lend::lend(&row), time),
                next,
            )?;
        }
        Ok(())
    }

    fn advance(&mut self, next: &mut impl Receiver<(L, R)>) -> Result<()> {
        self.join_waiting(next)?;
        let time = self.watermark.millis();
        while let Some((since, key)) = self.changes.pop_until(time)? {
            let Some(history) = self.keys.get_mut(key.lend())? else { continue };
            for _ in 1..history.begun(time)? {
                history.versions.remove(0)?;
            }
            if history.ends_at(since)? {
                self.deletions.push(since, key)?;
            }
        }
        self.forget_old_deletions()
    }

    fn forget_old_deletions(&mut self) -> Result<()> {
        while self.deletions.count() > DELETIONS_KEPT.max(self.keys.len() / 2)
            && let Some((time, key)) = self.deletions.pop_until(i64::MAX)?
        {
            if self.keys.peek(key.lend())?.map_or(Ok(false), |history| history.ends_at(time))?
                && let Some(history) = self.keys.remove(key.lend())?
            {
                self.others_joined_until = self.others_joined_until.max(history.joined_until);
                self.forgotten_until = self.forgotten_until.max(Some(time));
            }
        }
        Ok(())
    }
}

impl<K: Value, L: Value, R: Value, E: Expiry, C: Residual<L, R>> BinaryOperator
    for TemporalJoin<K, L, R, E, C>
{
    type Left = ((K, bool, L), i64);
    type Right = ((K, bool, R), i64);
    type Out = (L, R);

    #[inline]
    fn on_left(
        &mut self,
        kind: ChangeKind,
        input @ (row, time): Ref<'_, Self::Left>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if time >= self.watermark.millis() {
            self.waiting.push(time, (Value::own(row), kind as i8))?;
        } else if !self.join(kind, input, next)? {
            if self.is_outer {
                self.late.count_partly_late()
            } else {
                self.late.count()
            }
            return Ok(());
        }
        self.late.note_used();
        Ok(())
    }

    /// A `-U` says nothing that its `+U` does not. A deletion holds from its own row's time.
    fn on_right(
        &mut self,
        kind: ChangeKind,
        ((key, can_match, row), time): Ref<'_, Self::Right>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if kind == ChangeKind::UpdateBefore {
            return Ok(());
        }
        let history = self.keys.get_or_default(key)?;
        if history.versions.len() == 0 {
            history.joined_until = self.others_joined_until;
        }
        let version = (can_match && kind != ChangeKind::Delete).then(|| R::own(row));
        let may_revive = version.is_some()
            && Some(time) < self.forgotten_until
            && history.begun(self.watermark.millis())? == 0;
        if may_revive || Some(time) <= history.joined_until {
            self.late.count_partly_late();
        }
        self.late.note_used();
        history.versions.insert(history.begun(time)?, (time, version))?;
        self.changes.push(time, K::own(key))?;
        Ok(())
    }

    fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        for signal in self.inputs.pass(side as usize, signal) {
            self.keys.on_signal(signal)?;
            self.partners.on_signal(signal)?;
            if let Signal::Watermark(watermark) = signal {
                self.watermark = watermark;
                self.advance(next)?;
            }
            next.signal(signal)?;
        }
        if side == Side::Right && self.watermark.admits_ties() {
            self.join_waiting(next)?;
        }
        Ok(())
    }
}

table_core::persist! {
    [R: Value] History<R> { versions, joined_until }
}

operator_state! {
    [K: Value, L: Value, R: Value, E: Expiry, C] TemporalJoin<K, L, R, E, C>
        { partners, waiting, keys, changes, deletions, forgotten_until, others_joined_until, inputs, watermark, late }
        but { is_outer, residual }
    on_resume |own, event| if let Resume::WatermarkReset(millis) = event {
        let limit = Some(millis);
        own.forgotten_until = own.forgotten_until.min(limit);
        own.others_joined_until = own.others_joined_until.min(limit);
        own.keys.change_all(|history| {
            history.joined_until = history.joined_until.min(limit);
            Ok(())
        })?;
    };
}
