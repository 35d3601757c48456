//! A set of positions.

#[derive(Default)]
pub struct Bits {
    words: Vec<u64>,
    len: usize,
    /// The word at which [`Bits::pop`] goes on.
    cursor: usize,
}

impl Bits {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn contains(&self, position: usize) -> bool {
        self.words.get(position / 64).is_some_and(|word| word >> (position % 64) & 1 == 1)
    }

    #[inline]
    pub fn insert(&mut self, position: usize) {
        if position / 64 >= self.words.len() {
            self.grow(position);
        }
        let word = &mut self.words[position / 64];
        self.len += (!*word >> (position % 64) & 1) as usize;
        *word |= 1 << (position % 64);
    }

    #[cold]
    fn grow(&mut self, position: usize) {
        self.words.resize(position / 64 + 1, 0);
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, position: usize) -> bool {
        let was_there = self.contains(position);
        if was_there {
            self.words[position / 64] &= !(1 << (position % 64));
            self.len -= 1;
        }
        was_there
    }

    /// Removes the next position, going round. So one that is inserted again and again holds up no other.
    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        if self.len == 0 {
            return None;
        }
        while self.words[self.cursor] == 0 {
            self.cursor = if self.cursor + 1 == self.words.len() { 0 } else { self.cursor + 1 };
        }
        let word = &mut self.words[self.cursor];
        let position = self.cursor * 64 + word.trailing_zeros() as usize;
        *word &= *word - 1;
        self.len -= 1;
        if self.len == 0 {
            self.cursor = 0;
        }
        Some(position)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = usize> {
        let words = self.words.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(at, _)| at * 64..(at + 1) * 64).filter(|position| self.contains(*position))
    }
}
