//! Deduplication that keeps the earliest row of each key by event time.

use table_core::{ChangeKind, Ref, Value};

use super::{Candidate, Ranked};
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::state::{Expiring, Expiry, TimedValues, operator_state};

/// Takes each row with its time. It waits until the watermark shows that no earlier row will come,
/// and so never retracts.
pub struct KeepFirst<K: Value, S: Value, R: Value, E: Expiry> {
    /// Each with its time.
    waiting: TimedValues<K, (i64, S, R)>,
    emitted: Expiring<K, (), E>,
    watermark: Watermark,
    late: LateCounter,
}

impl<K: Value, S: Value, R: Value, E: Expiry> KeepFirst<K, S, R, E> {
    pub fn new(late: LateCounter, expiry: E) -> Self {
        let (waiting, emitted) = (Default::default(), Expiring::new(late.place(), expiry));
        Self { waiting, emitted, watermark: Watermark::START, late }
    }
}

impl<K: Value, S: Value, R: Value, E: Expiry> Operator for KeepFirst<K, S, R, E> {
    type In = (Candidate<K, S, R>, i64);
    type Out = Ranked<K, S, R>;

    #[inline]
    fn on_row(
        &mut self,
        _: ChangeKind,
        ((key, sort_key, rest, _), time): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if time < self.watermark.millis() {
            self.late.count();
            return Ok(());
        }
        self.late.note_used();
        let slot = match self.waiting.find(key)? {
            Some(slot) if self.waiting.get(slot).0 <= time => return Ok(()),
            Some(slot) => slot,
            None if self.emitted.peek(key)?.is_some() => return Ok(()),
            None => self.waiting.insert(key, time)?,
        };
        self.waiting.get_mut(slot)?.assign((time, S::reborrow(sort_key), R::reborrow(rest)));
        self.waiting.wake_by(slot, time)
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.emitted.on_signal(signal)?;
        if let Signal::Watermark(watermark) = signal {
            self.watermark = watermark;
            self.waiting.fire_until(watermark.millis(), |_, key, (_, sort_key, rest)| {
                self.emitted.insert(key.lend(), ())?;
                let row = (key.lend(), S::lend(sort_key), R::lend(rest), 1);
                next.row(ChangeKind::Insert, row).map(|()| None)
            })?;
        }
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, S: Value, R: Value, E: Expiry] KeepFirst<K, S, R, E> { waiting, emitted, watermark, late }
}
