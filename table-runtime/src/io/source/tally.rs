//! What a source has given since its job first started, by which a replay knows how far to read and whether it has
//! got the same rows.

use std::cell::Cell;
use std::hash::{BuildHasher, Hasher};

use table_core::{ChangeKind, Ref, Value};

use crate::flow::Watermark;

/// A row's later columns are not hashed.
const MOST_COLUMNS: usize = u64::BITS as usize;

/// Each column has a hash of its own, since another version of the job may read other columns.
#[derive(Default)]
pub struct Tally {
    /// Its rows and watermarks.
    pub events: u64,
    /// Of the kinds of the rows, and of the watermarks.
    order: u64,
    /// None for a source that checks its rows itself.
    columns: Vec<Cell<u64>>,
    /// The columns that have not been read from the start.
    partial: u64,
    next_column: Cell<usize>,
}

/// A [`Tally`] as a checkpoint has it, with each column under its name.
#[derive(Default, Clone)]
pub struct SavedTally {
    pub events: u64,
    order: u64,
    columns: Vec<(String, u64)>,
}

table_core::persist! {
    [] SavedTally { events, order, columns }
}

impl Tally {
    pub(crate) fn new(columns: usize) -> Self {
        Self { columns: vec![Cell::new(0); columns.min(MOST_COLUMNS)], ..Self::default() }
    }

    #[inline(always)]
    pub(crate) fn add_row<R: Value>(&mut self, kind: ChangeKind, row: Ref<'_, R>) {
        self.events += 1;
        if !self.columns.is_empty() {
            self.hash::<R>(kind, row);
        }
    }

    #[inline(never)]
    fn hash<R: Value>(&mut self, kind: ChangeKind, row: Ref<'_, R>) {
        self.order = mix(self.order, kind as u64);
        self.next_column.set(0);
        R::scatter(row, &mut { u64::MAX }, &&*self);
    }

    pub(crate) fn add_watermark(&mut self, watermark: Watermark) {
        self.events += 1;
        self.order = mix(self.order, watermark.millis().cast_unsigned());
    }

    /// `names` are those of the columns.
    pub(crate) fn save(&self, names: &[&str]) -> SavedTally {
        let all = names.iter().zip(&self.columns).enumerate();
        let whole = all.filter(|(at, _)| self.partial >> at & 1 == 0);
        let columns = whole.map(|(_, (name, hash))| ((*name).to_owned(), hash.get())).collect();
        SavedTally { events: self.events, order: self.order, columns }
    }

    pub(crate) fn restore(&mut self, saved: &SavedTally, names: &[&str]) {
        (self.events, self.order) = (saved.events, saved.order);
        for (at, (name, hash)) in names.iter().zip(&self.columns).enumerate() {
            match saved.hash_of(name) {
                Some(saved) => hash.set(saved),
                None => self.partial |= u64::from(saved.events > 0) << at,
            }
        }
    }
}

impl SavedTally {
    fn hash_of(&self, column: &str) -> Option<u64> {
        self.columns.iter().find(|(name, _)| name == column).map(|(_, hash)| *hash)
    }

    /// How the rows of a replay differ from these, as far as both have the same columns.
    pub(crate) fn difference(&self, replayed: &Self) -> Option<String> {
        let differs =
            |(name, hash): &&(String, u64)| self.hash_of(name).is_some_and(|own| own != *hash);
        let are_both_hashed = !self.columns.is_empty() && !replayed.columns.is_empty();
        match replayed.columns.iter().find(differs) {
            _ if replayed.events < self.events => Some("it has fewer rows now".to_owned()),
            _ if replayed.events > self.events => Some("it has more rows now".to_owned()),
            Some((name, _)) => Some(format!("its column `{name}` has other values now")),
            None => (are_both_hashed && self.order != replayed.order)
                .then(|| "it has other changes or watermarks now".to_owned()),
        }
    }
}

/// Checkpoints store what it gives, so it never changes.
#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1)
}

/// Each hasher that it builds is that of the next column.
impl<'a> BuildHasher for &'a Tally {
    type Hasher = ColumnHasher<'a>;

    #[inline(always)]
    fn build_hasher(&self) -> ColumnHasher<'a> {
        ColumnHasher(self.columns.get(self.next_column.replace(self.next_column.get() + 1)))
    }
}

/// An integer has the same hash in a wider type.
pub struct ColumnHasher<'a>(Option<&'a Cell<u64>>);

macro_rules! signed {
    ($($write:ident $ty:ty),*) => {$(
        #[inline(always)]
        fn $write(&mut self, number: $ty) {
            self.write_u64(i64::from(number).cast_unsigned());
        }
    )*};
}

impl Hasher for ColumnHasher<'_> {
    signed!(write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64);

    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        self.0.inspect(|hash| hash.set(mix(hash.get(), word)));
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|word| self.write_u64(u64::from_le_bytes(*word)));
        self.write_u64(rest.iter().fold(1, |word, byte| word << 8 | u64::from(*byte)));
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        0
    }
}
