//! A map from rows to state that can be walked, in an order that no hash decides.

use table_core::Value;
use table_core::persist::{Persist, Shape, store_list};

use super::Groups;

/// Up to this many entries are searched one by one.
const FEW: usize = 8;

/// Entries stand in the order of their insertion, but the last takes the place of one that is
/// removed. One entry needs no allocation, so there can be such a map for each key of another.
pub enum Indexed<K, V> {
    One((K, V)),
    Listed(Vec<(K, V)>),
    Hashed(Box<Groups<K, V>>),
}

impl<K, V> Default for Indexed<K, V> {
    fn default() -> Self {
        Self::Listed(Vec::new())
    }
}

impl<K: Value, V> Indexed<K, V> {
    #[inline]
    pub fn entries(&self) -> &[(K, V)] {
        match self {
            Self::One(entry) => std::slice::from_ref(entry),
            Self::Listed(entries) => entries,
            Self::Hashed(hashed) => &hashed.entries,
        }
    }

    /// The keys must be left as they are.
    #[inline]
    pub fn entries_mut(&mut self) -> &mut [(K, V)] {
        match self {
            Self::One(entry) => std::slice::from_mut(entry),
            Self::Listed(entries) => entries,
            Self::Hashed(hashed) => &mut hashed.entries,
        }
    }

    #[inline]
    pub fn position(&self, key: K::Ref<'_>) -> Option<usize> {
        match self {
            Self::Hashed(hashed) => hashed.position(key),
            _ => self.entries().iter().position(|(held, _)| K::same(held.lend(), key)),
        }
    }

    /// The key must be new. Returns its position.
    pub fn insert(&mut self, key: K::Ref<'_>, value: V) -> usize {
        let position = self.entries().len();
        self.push(key, value);
        if let Self::Listed(entries) = self
            && position >= FEW
        {
            *self = Self::of(std::mem::take(entries));
        }
        position
    }

    /// For a map that is only ever walked: it builds no index, and keys may repeat.
    #[inline]
    pub fn push(&mut self, key: K::Ref<'_>, value: V) {
        let entry = (K::own(key), value);
        match self {
            Self::Hashed(hashed) => drop(hashed.push(entry)),
            Self::Listed(entries) if !entries.is_empty() => entries.push(entry),
            _ => {
                *self = match std::mem::take(self) {
                    Self::One(first) => Self::Listed(vec![first, entry]),
                    _ => Self::One(entry),
                }
            }
        }
    }

    pub fn remove(&mut self, position: usize) {
        match self {
            Self::One(_) => *self = Self::default(),
            Self::Listed(entries) => drop(entries.swap_remove(position)),
            Self::Hashed(hashed) => drop(hashed.remove(position)),
        }
        if let Some(entries) = self.vector().filter(|held| held.len() * 4 < held.capacity()) {
            *self = Self::of(std::mem::take(entries));
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut V) -> bool) {
        let Some(entries) = self.vector() else {
            if !keep(&mut self.entries_mut()[0].1) {
                *self = Self::default();
            }
            return;
        };
        let before = entries.len();
        entries.retain_mut(|(_, value)| keep(value));
        if entries.len() < before {
            *self = Self::of(std::mem::take(entries));
        }
    }

    fn vector(&mut self) -> Option<&mut Vec<(K, V)>> {
        match self {
            Self::One(_) => None,
            Self::Listed(entries) => Some(entries),
            Self::Hashed(hashed) => Some(&mut hashed.entries),
        }
    }

    /// The smallest form that holds these entries.
    fn of(mut entries: Vec<(K, V)>) -> Self {
        entries.shrink_to(entries.len() * 2);
        match entries.len() {
            1 => Self::One(entries.remove(0)),
            0..=FEW => Self::Listed(entries),
            _ => Self::Hashed(Groups::of(entries).into()),
        }
    }
}

impl<K: Value, V: Persist> Persist for Indexed<K, V> {
    const SHAPE: Shape =
        Shape::Struct(&[bool::SHAPE, Shape::List(&Shape::Struct(&[K::SHAPE, V::SHAPE]))]);

    fn heap_size(&self) -> usize {
        match self {
            Self::One(entry) => entry.heap_size(),
            Self::Listed(entries) => entries.heap_size(),
            Self::Hashed(hashed) => hashed.heap_size(),
        }
    }

    fn store(&self, out: &mut Vec<u8>) {
        matches!(self, Self::Hashed(_)).store(out);
        store_list(self.entries().len(), self.entries(), out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (is_hashed, entries) = <(bool, Vec<_>)>::load(saved)?;
        // A long list without an index is only ever walked.
        Some(if is_hashed || entries.len() <= FEW {
            Self::of(entries)
        } else {
            Self::Listed(entries)
        })
    }
}
