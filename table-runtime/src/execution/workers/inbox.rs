//! What one worker has received for one level of the dataflow.

use std::collections::BTreeMap;

use timely::dataflow::operators::Capability;

use super::packet::Payload;
use super::position::Position;

#[derive(Default)]
pub struct Inbox {
    /// For each epoch, the payloads that have not been taken, and the capability to send what follows from them.
    epochs: BTreeMap<u64, (Capability<Position>, Vec<Payload>)>,
    /// All messages before it have arrived.
    pub frontier: Position,
}

impl Inbox {
    pub fn add(&mut self, at: Capability<Position>, payloads: impl Iterator<Item = Payload>) {
        let (earliest, held) = self.epochs.entry(at.epoch).or_insert((at.clone(), Vec::new()));
        if at.time() < earliest.time() {
            *earliest = at;
        }
        held.extend(payloads);
    }

    /// If the frontier is ahead of the first epoch's capability: that epoch's new payloads, and the
    /// position up to which its messages are complete.
    pub fn take(&mut self) -> Option<(Vec<Payload>, Position)> {
        let (&epoch, (at, payloads)) = self.epochs.iter_mut().next()?;
        let end = Position::end_of(epoch).min(self.frontier.clone());
        (*at.time() < end).then(|| (std::mem::take(payloads), end))
    }

    /// How far the epoch that has been taken from has been processed.
    pub fn position(&self) -> &Position {
        self.epochs.values().next().expect("an epoch is being processed").0.time()
    }

    /// Moves that position on, and returns the capability for the one before.
    pub fn advance_to(&mut self, end: &Position) -> Capability<Position> {
        let mut first = self.epochs.first_entry().expect("an epoch is being processed");
        if end.epoch > *first.key() {
            return first.remove().0;
        }
        let (at, _) = first.get_mut();
        std::mem::replace(at, at.delayed(end))
    }
}
