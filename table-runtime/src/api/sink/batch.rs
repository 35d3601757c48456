//! The items that wait for an async sink.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use table_core::ChangeKind;

use crate::Result;

pub const USUAL_LENGTH: usize = 1024;

/// A batch ends between two input rows, so that it shows no row which the result has only in the
/// middle of an update. At this length it ends anywhere, so that its memory is bounded.
pub const GREATEST_LENGTH: usize = 8 * USUAL_LENGTH;

const GREATEST_AGE: Duration = Duration::from_millis(100);

/// A row's key, as bytes.
pub type Key = Vec<u8>;

pub(super) struct Batch<Item> {
    items: Vec<Item>,
    begun: Instant,
    /// Where each key's upsert is among the items.
    places: HashMap<Key, usize>,
    /// The deletion for a `-U`. It stays out of the batch while its `+U` may follow.
    retracted: Option<(Key, Item)>,
}

impl<Item> Batch<Item> {
    pub fn new() -> Self {
        let (items, places, retracted) = Default::default();
        Self { items, begun: Instant::now(), places, retracted }
    }

    /// With a key, the change becomes that key's one upsert. `item` makes an item of any kind of its row.
    pub fn push(
        &mut self,
        kind: ChangeKind,
        key: Option<Key>,
        item: impl FnOnce(ChangeKind) -> Result<Item>,
    ) -> Result<()> {
        let Some(key) = key else { return item(kind).map(|item| self.append(item)) };
        self.end_update();
        // A deletion stays even after the key's insertion, since a run that crashed may have stored that.
        match kind {
            ChangeKind::UpdateBefore => self.retracted = Some((key, item(ChangeKind::Delete)?)),
            ChangeKind::Insert if self.places.contains_key(&key) => {
                self.upsert(key, item(ChangeKind::UpdateAfter)?);
            }
            _ => self.upsert(key, item(kind)?),
        }
        Ok(())
    }

    /// No `+U` is waited for any longer.
    pub fn end_update(&mut self) {
        if let Some((key, deletion)) = self.retracted.take() {
            self.upsert(key, deletion);
        }
    }

    fn upsert(&mut self, key: Key, item: Item) {
        let place = *self.places.entry(key).or_insert(self.items.len());
        match self.items.get_mut(place) {
            Some(earlier) => *earlier = item,
            None => self.append(item),
        }
    }

    fn append(&mut self, item: Item) {
        if self.items.is_empty() {
            self.begun = Instant::now();
        }
        self.items.push(item);
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_old(&self) -> bool {
        !self.items.is_empty() && self.begun.elapsed() >= GREATEST_AGE
    }

    pub fn take(&mut self) -> Vec<Item> {
        self.places.clear();
        std::mem::take(&mut self.items)
    }
}
