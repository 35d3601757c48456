//! Keyed state whose entries expire, and are counted when they do.

use table_core::Value;
use table_core::persist::{Persist, State, store_mark, take_mark};

use super::{Dense, Expiry, Packed};
use crate::flow::Signal;
use crate::{LossKind, Summary};

pub struct Expiring<K: Value, V, E: Expiry> {
    map: Dense<Packed<K>, (V, E::Stamp)>,
    expiry: E,
    expired: u64,
}

impl<K: Value, V, E: Expiry> Expiring<K, V, E> {
    pub fn new(expiry: E) -> Self {
        Self { map: Dense::of(Vec::new()), expiry, expired: 0 }
    }

    /// Looks an entry up to write it, which starts its time to live anew.
    #[inline(always)]
    pub fn get_mut(&mut self, key: K::Ref<'_>) -> Option<&mut V> {
        let position = self.position(key)?;
        Some(self.renewed(position))
    }

    /// As [`Expiring::get_mut`], for a key that may be new.
    #[inline(always)]
    pub fn get_or_default(&mut self, key: K::Ref<'_>) -> &mut V
    where
        V: Default,
    {
        match self.position(key) {
            Some(position) => self.renewed(position),
            None => self.insert(key, V::default()),
        }
    }

    /// Looks an entry up without keeping it alive.
    #[inline(always)]
    pub fn peek(&mut self, key: K::Ref<'_>) -> Option<&V> {
        self.position(key).map(|position| &self.map.entries[position].1.0)
    }

    /// A lookup must just have found no such key.
    pub fn insert(&mut self, key: K::Ref<'_>, value: V) -> &mut V {
        let position = self.map.push((Packed::new(key), (value, Default::default())));
        self.renewed(position)
    }

    pub fn remove(&mut self, key: K::Ref<'_>) -> Option<V> {
        self.position(key).map(|position| self.map.remove(position).0)
    }

    /// An entry that has expired is forgotten.
    #[inline(always)]
    fn position(&mut self, key: K::Ref<'_>) -> Option<usize> {
        let position = self.map.position(key)?;
        if E::IS_LIMITED && self.expiry.has_expired(self.map.entries[position].1.1) {
            self.map.remove(position);
            self.expired += 1;
            return None;
        }
        Some(position)
    }

    #[inline(always)]
    fn renewed(&mut self, position: usize) -> &mut V {
        let (_, (value, stamp)) = &mut self.map.entries[position];
        *stamp = self.expiry.stamp();
        value
    }

    /// Gives back the memory of expired entries, now and then. It must be given every signal.
    #[inline(always)]
    pub fn on_signal(&mut self, signal: Signal) {
        self.on_signal_with(signal, |_, _| {});
    }

    /// The same, and `thin` may drop the expired parts of each entry that lives on.
    #[inline(always)]
    pub fn on_signal_with(&mut self, signal: Signal, mut thin: impl FnMut(&mut V, &E)) {
        if self.expiry.is_time_to_sweep(signal) {
            let before = self.len();
            self.map.retain(|(value, stamp)| {
                let lives = !self.expiry.has_expired(*stamp);
                if lives {
                    thin(value, &self.expiry);
                }
                lives
            });
            self.expired += (before - self.len()) as u64;
        }
    }

    /// With the entries that have expired and are not yet swept.
    pub(crate) fn len(&self) -> usize {
        self.map.entries.len()
    }

    /// `change` sees the entries in no order.
    pub fn change_all(&mut self, mut change: impl FnMut(&mut V)) {
        self.map.retain(|(value, _)| {
            change(value);
            true
        });
    }

    pub fn expiry(&self) -> &E {
        &self.expiry
    }

    /// How many entries have expired.
    pub fn expired(&self) -> u64 {
        self.expired
    }

    /// The sum of a figure of each entry.
    pub fn total(&self, figure: impl Fn(&V) -> usize) -> usize {
        self.map.entries.iter().map(|(_, (value, _))| figure(value)).sum()
    }

    pub fn report(&self, place: &str, summary: &mut Summary) {
        summary.add_state_entries(self.len());
        summary.add_loss(LossKind::Expired, place, self.expired);
    }
}

impl<K: Value, V: Persist, E: Expiry> Expiring<K, V, E> {
    /// As [`State::restore`]. If the entries were saved without stamps, `load` reads each value, and
    /// their time to live starts now.
    pub fn restore_stamping(
        &mut self,
        saved: &mut &[u8],
        load: fn(&mut &[u8], E::Stamp) -> Option<V>,
    ) -> Option<()> {
        self.map = if self.expiry.adopts_unstamped() && !take_mark(saved) {
            let (count, stamp) = (usize::load(saved)?, self.expiry.stamp());
            let entry = |_| Some((Packed::load(saved)?, (load(saved, stamp)?, stamp)));
            Dense::of((0..count).map(entry).collect::<Option<_>>()?)
        } else {
            Dense::load(saved)?
        };
        self.expired.restore(saved)
    }
}

impl<K: Value, V: Persist, E: Expiry> State for Expiring<K, V, E> {
    fn save(&self, out: &mut Vec<u8>) {
        if self.expiry.adopts_unstamped() {
            store_mark(out);
        }
        self.map.store(out);
        self.expired.store(out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        self.restore_stamping(saved, |saved, _| V::load(saved))
    }
}

crate::divisible! { [K: Value, V, E: Expiry] Expiring<K, V, E> { map, expired } }
