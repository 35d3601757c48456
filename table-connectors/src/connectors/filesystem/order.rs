//! The order in which files are read, where a row that comes after later ones would be late or
//! would undo a change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Instant;

use table_core::sort::sort_by_key;
use table_runtime::warn;

use super::bookmark::Bookmark;
use super::clue::{stems, unpacked_name};
use super::listing::{Listed, Name};
use super::stillness::LONGEST_WAIT;

/// A larger number after a log's name is a date, and no count of rotations.
const MOST_ROTATIONS: u32 = 9999;

/// Puts each log among `turns` after its rotated files, such as `log.2` and `log.1`, the oldest first.
/// Files that are read once keep the order of their names, unless the log has been rotated since.
pub fn sort_rotated(
    turns: &mut [&Listed],
    files: &[Listed],
    bookmark: &Bookmark,
    is_watched: bool,
) {
    let names: HashSet<_> = files.iter().map(|file| &file.name[..]).collect();
    let log_of = |file: &Listed| {
        let is_numbered =
            |stem: &&[u8]| file.name.get(stem.len() + 1).is_some_and(u8::is_ascii_digit);
        stems(&file.name).filter(is_numbered).find_map(|stem| names.get(stem).copied())
    };
    let begun = files.iter().filter(|file| bookmark.is_begun(file));
    let rotated: HashSet<_> = begun.filter_map(log_of).collect();
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (at, &file) in turns.iter().enumerate() {
        families.entry(log_of(file).unwrap_or(&file.name)).or_default().push((at, file));
    }
    for (log, family) in families {
        let is_rotated = rotated.contains(log);
        if family.len() > 1 && (is_watched || is_rotated) {
            let (places, mut members): (Vec<_>, Vec<_>) = family.into_iter().unzip();
            // Times move in steps, so files that were written one after another can have the same.
            sort_by_key(&mut members, |file| {
                (file.stamp.modified, is_rotated.then(|| Reverse(rotations(&file.name, log))))
            });
            places.into_iter().zip(members).for_each(|(at, file)| turns[at] = file);
        }
    }
}

/// 0 for the log itself and 2 for `log.2`. Files with dates all have 1, and so go by their names.
fn rotations(name: &[u8], log: &[u8]) -> u32 {
    let Some(suffix) = unpacked_name(name).unwrap_or(name).get(log.len() + 1..) else { return 0 };
    let count = String::from_utf8_lossy(suffix).parse::<u32>().ok();
    count.filter(|count| *count <= MOST_ROTATIONS).map_or(1, |count| count + 1)
}

/// How a file that is not still ends, as far as it has been read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    Whole,
    /// It is empty, or has not been read.
    Unknown,
    /// Within a record, as a copy in progress nearly always does.
    Cut,
}

/// The files that are being copied. Later files are not begun until these are still.
#[derive(Default)]
pub struct Arrivals(HashMap<Name, Arrival>);

#[derive(Default)]
struct Arrival {
    was_cut: bool,
    awaited_since: Option<Instant>,
    /// It has been waited for in vain, and is taken for a log whose writer never stops.
    is_endless: bool,
}

impl Arrivals {
    pub fn contains(&self, file: &Listed) -> bool {
        self.0.contains_key(&file.name)
    }

    pub fn keep_only(&mut self, files: &[&Listed]) {
        let kept = files.iter().filter_map(|file| self.0.remove_entry(&file.name));
        self.0 = kept.collect();
    }

    pub fn forget(&mut self, file: &Listed) {
        self.0.remove(&file.name);
    }

    /// A file that has once been cut counts until it is still, since a copy can pause at a line end too.
    pub fn note(&mut self, file: &Listed, tail: Tail) {
        let arrival = self.0.entry(file.name.clone()).or_default();
        arrival.was_cut |= tail == Tail::Cut;
        if tail == Tail::Whole && !arrival.was_cut {
            self.forget(file);
        }
    }

    /// Whether `later` has to wait for `earlier`.
    pub fn holds_up(&mut self, earlier: &Listed, later: &Listed) -> bool {
        let arrival = self.0.get_mut(&earlier.name).filter(|arrival| !arrival.is_endless);
        let Some(arrival) = arrival else { return false };
        if arrival.awaited_since.get_or_insert_with(Instant::now).elapsed() < LONGEST_WAIT {
            return true;
        }
        arrival.is_endless = true;
        warn(format_args!(
            "{} is still being written after {} seconds, so {} is read before the rest of it; if it \
             is a copy, write it under a name that starts with `.` until it is whole",
            earlier.path.display(),
            LONGEST_WAIT.as_secs(),
            later.path.display()
        ));
        false
    }
}
