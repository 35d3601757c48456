//! What a call has compiled from the texts that it met, such as patterns or names of zones.

/// When it is full it starts anew, so that texts from the data cannot make it grow for ever.
pub struct Cache<T, const CAPACITY: usize = 128>(
    hashbrown::HashMap<String, T, foldhash::fast::RandomState>,
);

impl<T, const CAPACITY: usize> Default for Cache<T, CAPACITY> {
    fn default() -> Self {
        Self(hashbrown::HashMap::default())
    }
}

impl<T, const CAPACITY: usize> Cache<T, CAPACITY> {
    #[inline]
    pub(super) fn get(&mut self, text: &str, compile: impl FnOnce(&str) -> T) -> &T {
        if self.0.len() >= CAPACITY && !self.0.contains_key(text) {
            self.0.clear();
        }
        self.0.entry_ref(text).or_insert_with(|| compile(text))
    }
}
