//! What can tie a file to one that has been read. Equal text alone is a second delivery.

use super::bookmark::Entry;
use super::content::Head;
use super::listing::Listed;
use super::stamp::Identity;
use super::unpack;

/// Many files can be alike in all but their names, and each is compared with no more than this many.
pub const MOST_PER_CLUE: usize = 64;

/// What a file can share with what it was. The surest comes first.
#[derive(PartialEq, Eq, Hash)]
pub enum Clue<'a> {
    Name(&'a [u8]),
    /// It was renamed or linked.
    Identity(Identity),
    /// It has this old name, with the suffix of a compression.
    Packed(&'a [u8]),
    /// It has this name, which is the old one without the suffix of its compression.
    Unpacked(&'a [u8]),
    /// It was copied by a program that keeps the time of the last write, as `mv` and `gzip` do.
    Modified(u128, Head),
    /// It has this old name with another suffix, as the copy has that is made before a log is emptied.
    Rotated(&'a [u8]),
}

impl<'a> Clue<'a> {
    /// Those that lead from a file to what it may have been.
    pub fn of_file(file: &'a Listed, head: &Head) -> impl Iterator<Item = Self> + use<'a> {
        [Self::Name(&file.name), Self::Identity(file.stamp.identity)]
            .into_iter()
            .chain(unpacked_name(&file.name).map(Self::Packed))
            .chain([Self::Unpacked(&file.name), Self::Modified(file.stamp.modified, head.clone())])
            .chain(stems(&file.name).map(Self::Rotated))
    }

    /// Those by which a copy of this file finds it.
    pub fn of_original(name: &'a [u8], entry: &Entry) -> [Self; 3] {
        [
            unpacked_name(name).map_or(Self::Packed(name), Self::Unpacked),
            Self::Modified(entry.stamp.modified, entry.head.clone()),
            Self::Rotated(name),
        ]
    }
}

/// `a.csv-1`, `a.csv` and `a`, for `a.csv-1.gz`.
pub fn stems(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_separator = |byte: &u8| std::path::is_separator(char::from(*byte));
    let start = name.iter().rposition(is_separator).map_or(0, |at| at + 1);
    (start..name.len()).rev().filter(|&at| b".-_".contains(&name[at])).map(|at| &name[..at])
}

/// `a.csv`, for `a.csv.gz`.
pub fn unpacked_name(name: &[u8]) -> Option<&[u8]> {
    let (stem, suffix) = name.split_at(name.iter().rposition(|byte| *byte == b'.')?);
    let is_own = |extension: &&str| suffix[1..].eq_ignore_ascii_case(extension.as_bytes());
    unpack::EXTENSIONS.iter().any(is_own).then_some(stem)
}
