//! Arrays as sets. Elements are equal as in `GROUP BY`, and keep the order of first appearance.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::Value;

use crate::kernel::refill;
use crate::state::hash;

pub fn distinct<'a, V: Value>(buffer: &'a mut Vec<V>, array: &[V]) -> &'a [V] {
    union(buffer, array, &[])
}

pub fn union<'a, V: Value>(buffer: &'a mut Vec<V>, left: &[V], right: &[V]) -> &'a [V] {
    let mut seen = Set::of(&[]);
    refill(buffer, left.iter().chain(right).filter(|element| seen.insert(*element)).map(V::lend))
}

pub fn intersect<'a, V: Value>(buffer: &'a mut Vec<V>, left: &[V], right: &[V]) -> &'a [V] {
    let (wanted, mut seen) = (Set::of(right), Set::of(&[]));
    let shared = left.iter().filter(|element| wanted.contains(element) && seen.insert(*element));
    refill(buffer, shared.map(V::lend))
}

pub fn except<'a, V: Value>(buffer: &'a mut Vec<V>, left: &[V], right: &[V]) -> &'a [V] {
    let mut seen = Set::of(right);
    refill(buffer, left.iter().filter(|element| seen.insert(*element)).map(V::lend))
}

/// Most arrays are short, so this many elements are held without hashing or allocation.
const FEW: usize = 16;

struct Set<'a, V> {
    first: [Option<&'a V>; FEW],
    others: HashTable<&'a V>,
    hasher: RandomState,
}

impl<'a, V: Value> Set<'a, V> {
    fn of(elements: &'a [V]) -> Self {
        let mut set =
            Self { first: [None; FEW], others: HashTable::new(), hasher: RandomState::default() };
        for element in elements {
            set.insert(element);
        }
        set
    }

    fn contains(&self, element: &V) -> bool {
        let is_same = |held: &&V| V::same(V::lend(held), element.lend());
        self.first.iter().map_while(Option::as_ref).any(is_same)
            || (!self.others.is_empty()
                && self.others.find(hash::<V>(&self.hasher, element.lend()), is_same).is_some())
    }

    /// Whether the element is new.
    fn insert(&mut self, element: &'a V) -> bool {
        if self.contains(element) {
            return false;
        }
        if let Some(free) = self.first.iter_mut().find(|slot| slot.is_none()) {
            *free = Some(element);
        } else {
            let hash = |held: &&V| hash::<V>(&self.hasher, V::lend(held));
            self.others.insert_unique(hash(&element), element, hash);
        }
        true
    }
}
