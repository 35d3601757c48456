//! The answers that a lookup table remembers.

use std::collections::VecDeque;

use table_core::Value;

use crate::state::Keyed;

/// The oldest key is the first to go, whether for its age or for room.
pub struct Cache<K, V> {
    answers: Keyed<K, V>,
    /// Each with the time at which it expires.
    ages: VecDeque<(i64, K)>,
    most_keys: usize,
    lifetime: i64,
}

impl<K: Value, V: Clone> Cache<K, V> {
    pub fn new(most_keys: usize, lifetime: i64) -> Self {
        Self { answers: Keyed::default(), ages: VecDeque::new(), most_keys, lifetime }
    }

    pub fn get(&mut self, key: &K, now: i64) -> Option<V> {
        while let Some((_, old)) = self.ages.pop_front_if(|(expiry, _)| *expiry <= now) {
            self.answers.remove(old.lend());
        }
        self.answers.get_mut(key.lend()).cloned()
    }

    /// The key must be new.
    pub fn insert(&mut self, key: &K, answer: &V, now: i64) {
        if self.most_keys == 0 {
            return;
        }
        if self.ages.len() == self.most_keys
            && let Some((_, oldest)) = self.ages.pop_front()
        {
            self.answers.remove(oldest.lend());
        }
        self.answers.insert(key.lend(), answer.clone());
        self.ages.push_back((now.saturating_add(self.lifetime), key.clone()));
    }
}
