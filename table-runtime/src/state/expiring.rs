//! Keyed values that have a time to live, and are counted when they expire.

use table_core::Value;

use super::{Expiry, Fate, KeyedState, Slot, Stored, Values, operator_state};
use crate::flow::{Place, Signal};
use crate::{LossKind, Result};

pub struct Expiring<K: Value, V: Stored, E: Expiry> {
    values: Values<K, (V, E::Stamp)>,
    expiry: E,
    expired: u64,
    /// `None` if its owner reports the entries that expire.
    place: Option<Place>,
}

impl<K: Value, V: Stored, E: Expiry> Expiring<K, V, E> {
    pub fn new(place: Place, expiry: E) -> Self {
        Self { place: Some(place), ..Self::unreported(expiry) }
    }

    pub fn unreported(expiry: E) -> Self {
        Self { values: Default::default(), expiry, expired: 0, place: None }
    }

    /// In statistics, each value counts as `figure` entries and not as one.
    pub fn counting(self, figure: impl Fn(&V) -> usize + Send + 'static) -> Self {
        Self { values: Values::counting(move |(value, _)| figure(value)), ..self }
    }

    /// Looks an entry up to write it, which starts its time to live anew.
    #[inline(always)]
    pub fn get_mut(&mut self, key: K::Ref<'_>) -> Result<Option<&mut V>> {
        let Some(slot) = self.find(key)? else { return Ok(None) };
        Ok(Some(self.renewed(slot)?))
    }

    /// As [`Expiring::get_mut`], for a key that may be new.
    #[inline(always)]
    pub fn get_or_default(&mut self, key: K::Ref<'_>) -> Result<&mut V>
    where
        V: Default,
    {
        match self.find(key)? {
            Some(slot) => self.renewed(slot),
            None => self.insert(key, V::default()),
        }
    }

    /// Looks an entry up without keeping it alive.
    #[inline(always)]
    pub fn peek(&mut self, key: K::Ref<'_>) -> Result<Option<&V>> {
        let Some(slot) = self.find(key)? else { return Ok(None) };
        Ok(Some(&self.values.get(slot).0))
    }

    /// A lookup must just have found no such key.
    pub fn insert(&mut self, key: K::Ref<'_>, value: V) -> Result<&mut V> {
        let slot = self.values.insert(key, (value, self.expiry.stamp()))?;
        Ok(&mut self.values.get_mut(slot)?.0)
    }

    pub fn remove(&mut self, key: K::Ref<'_>) -> Result<Option<V>> {
        let Some(slot) = self.find(key)? else { return Ok(None) };
        Ok(Some(self.values.remove(slot)?.0))
    }

    /// An entry that has expired is forgotten.
    #[inline(always)]
    fn find(&mut self, key: K::Ref<'_>) -> Result<Option<Slot>> {
        let Some(slot) = self.values.find(key)? else { return Ok(None) };
        if E::IS_LIMITED && self.expiry.has_expired(self.values.get(slot).1) {
            self.values.remove(slot)?;
            self.expired += 1;
            return Ok(None);
        }
        Ok(Some(slot))
    }

    #[inline(always)]
    fn renewed(&mut self, slot: Slot) -> Result<&mut V> {
        let (value, stamp) = self.values.get_mut(slot)?;
        *stamp = self.expiry.stamp();
        Ok(value)
    }

    /// Gives back the memory of expired entries, now and then. It must be given every signal.
    #[inline(always)]
    pub fn on_signal(&mut self, signal: Signal) -> Result<()> {
        self.on_signal_with(signal, |_, _| Ok(Fate::Same))
    }

    /// The same, and `thin` may drop the expired parts of each entry that lives on.
    #[inline(always)]
    pub fn on_signal_with(
        &mut self,
        signal: Signal,
        mut thin: impl FnMut(&mut V, &E) -> Result<Fate>,
    ) -> Result<()> {
        if E::IS_LIMITED && self.expiry.is_time_to_sweep(signal) {
            let before = self.len();
            self.values.sweep(
                false,
                &mut |(value, stamp)| match self.expiry.has_expired(*stamp) {
                    true => Ok(Fate::Removed),
                    false => thin(value, &self.expiry),
                },
            )?;
            self.expired += (before - self.len()) as u64;
        }
        Ok(())
    }

    /// With the entries that have expired and are not yet swept.
    pub(crate) fn len(&self) -> usize {
        self.values.count()
    }

    /// `change` sees the entries in no order.
    pub fn change_all(&mut self, mut change: impl FnMut(&mut V) -> Result<()>) -> Result<()> {
        self.values.sweep(false, &mut |(value, _)| change(value).map(|()| Fate::Changed))
    }

    pub fn expiry(&self) -> &E {
        &self.expiry
    }

    /// How many entries have expired.
    pub fn expired(&self) -> u64 {
        self.expired
    }

    /// Visits the entries in the order of their insertion, if none has been removed.
    pub fn for_each(&mut self, mut visit: impl FnMut(K::Ref<'_>, &V) -> Result<()>) -> Result<()> {
        self.values.for_each(|key, (value, _)| visit(key, value))
    }

    pub fn clear(&mut self) {
        self.values.clear();
    }
}

operator_state! {
    [K: Value, V: Stored, E: Expiry]
    Expiring<K, V, E> { values, expired } but { expiry, place }
    on_report |own, summary| if let Some(place) = own.place {
        summary.add_loss(LossKind::Expired, place, own.expired);
    };
}
