//! Matches the keys of objects to a table's columns.

use table_runtime::io::source::Scan;

use crate::codec::names;

/// What a key is to the table. That does not depend on which columns the query reads.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum KeyUse {
    /// The name of this column of the query.
    Column(usize),
    /// That name in another letter case or spacing. It counts unless the object has the name itself.
    Alike(usize),
    /// It stands for a column that the query does not read.
    Unread,
    #[default]
    Foreign,
}

pub struct Keys {
    names: Vec<Name>,
    /// The keys of the last object, in order. The next is likely to have the same.
    recent: Vec<(Vec<u8>, KeyUse)>,
    scratch: String,
}

/// That of a column of the table.
struct Name {
    exact: &'static str,
    plain: String,
    /// Its place among the columns that the query reads.
    column: Option<usize>,
}

impl Keys {
    pub fn new(scan: &Scan) -> Self {
        let name = |(position, exact): (usize, &&'static str)| Name {
            exact,
            plain: names::plain(exact).collect(),
            column: scan.columns.iter().position(|(own, _)| *own == position),
        };
        let names = scan.names.iter().enumerate().map(name).collect();
        Self { names, recent: Vec::new(), scratch: String::new() }
    }

    /// `member` counts the keys of the object from 0.
    #[inline(always)]
    pub fn role(&mut self, member: usize, key: &[u8]) -> KeyUse {
        match self.recent.get(member) {
            Some((known, role)) if are_equal(known, key) => *role,
            _ => self.learn(member, key),
        }
    }

    #[inline(never)]
    fn learn(&mut self, member: usize, key: &[u8]) -> KeyUse {
        let role = match self.names.iter().find(|name| name.exact.as_bytes() == key) {
            Some(name) => name.column.map_or(KeyUse::Unread, KeyUse::Column),
            None => self.by_likeness(&String::from_utf8_lossy(key)),
        };
        self.recent.resize(self.recent.len().max(member + 1), Default::default());
        key.clone_into(&mut self.recent[member].0);
        self.recent[member].1 = role;
        role
    }

    fn by_likeness(&mut self, key: &str) -> KeyUse {
        self.scratch.clear();
        self.scratch.extend(names::plain(key));
        let alike = self.names.iter().filter(|name| name.plain == self.scratch);
        // Of `a_b` and `ab`, the key `AB` means the second.
        let closest = alike.min_by_key(|name| !name.exact.eq_ignore_ascii_case(key));
        closest.map_or(KeyUse::Foreign, |name| name.column.map_or(KeyUse::Unread, KeyUse::Alike))
    }
}

/// Gives the `alike` values to the columns that have none. The error is a column that has two of them.
pub fn fill_in<T>(values: &mut [Option<T>], mut alike: Vec<(usize, T)>) -> Result<(), usize> {
    alike.retain(|(column, _)| values[*column].is_none());
    alike.into_iter().try_for_each(|(column, value)| match values[column].replace(value) {
        Some(_) => Err(column),
        None => Ok(()),
    })
}

/// For short keys, this is much faster than a call of `memcmp`.
#[inline(always)]
fn are_equal(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn have_equal_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>().copied() == right.first_chunk().copied()
            && left.last_chunk::<N>().copied() == right.last_chunk().copied()
    }
    match left.len() {
        length if length != right.len() => false,
        2..4 => have_equal_ends::<2>(left, right),
        4..8 => have_equal_ends::<4>(left, right),
        8..=16 => have_equal_ends::<8>(left, right),
        _ => left == right,
    }
}
