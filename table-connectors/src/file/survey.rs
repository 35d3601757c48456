//! Finds out which of the files that are there now have been read before, and how far.
//!
//! A file is one that has been read if two things hold: it begins with all the text that was read,
//! and a [`Clue`] ties it to that file. Equal text alone is a second delivery.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::ErrorKind;
use std::time::{SystemTime, UNIX_EPOCH};

use table_runtime::Result;

use super::bookmark::{Bookmark, Entry, Gone, Status};
use super::charset::Charset;
use super::content::{Content, Head};
use super::listing::Listed;
use super::stamp::Identity;
use super::{failed, unpack};
use crate::text::Place;

/// A file that is gone is remembered for this long, or while it is among the last so many to go.
const REMEMBERED_SECONDS: u64 = 3600;
const REMEMBERED_FILES: usize = 1000;

/// A file that turns up later than this after another has gone is not a copy that took its place.
const MOVE_SECONDS: u64 = 60;

/// Many files can be alike in all but their names, and each is compared with no more than this many.
const MOST_PER_CLUE: usize = 64;

/// What a file can share with what it was. The surest comes first.
#[derive(PartialEq, Eq, Hash)]
enum Clue<'a> {
    Name(&'a [u8]),
    /// It was renamed.
    Identity(Identity),
    /// It has the old file name with a suffix, as `a.csv.gz` or `a.csv.1` has.
    Suffixed(&'a [u8]),
    /// It has the old file name without that of its compression.
    Unpacked(&'a [u8]),
    /// It was copied by a program that keeps the time of the last write, as `mv` and `gzip` do.
    Modified(u128, Head),
    /// It is compressed and the other was not. Some loggers give such a file a new name and time.
    Packed(Head),
}

/// An entry whose file is not as it was.
struct Candidate {
    gone: Gone,
    /// Whether it was among the bookmark's files until now.
    is_current: bool,
}

/// In the order of preference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    /// The file has just the text that was read.
    Same,
    Longer,
    /// It is shorter, but may be a copy that is still being made.
    Incomplete,
}

struct Pair {
    file: usize,
    candidate: usize,
    likeness: Likeness,
    /// The place of its clue among the file's.
    rank: usize,
}

/// Gives each of `files` an entry with its stamp, but for those of which it is too early to say.
/// Returns the entries that have just lost their files.
pub fn survey(
    bookmark: &mut Bookmark,
    files: &[Listed],
    charset: Charset,
    is_still: impl Fn(&Listed) -> bool,
) -> Result<Vec<Gone>> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let (kept, changed): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| bookmark.entry(file).is_some());
    let candidates = take_candidates(bookmark, &kept, now);
    let pairs = pairs(&changed, &candidates, charset, now)?;

    let neighbours = Neighbours::new(files, &kept);
    let mut candidates: Vec<_> = candidates.into_iter().map(Some).collect();
    let mut is_decided = vec![false; changed.len()];
    let mut undecided = HashSet::new();
    for Pair { file: at, candidate, likeness, .. } in pairs {
        let file = changed[at];
        let Some(Candidate { gone, .. }) = &candidates[candidate] else { continue };
        let is_unread = gone.entry.place.offset == 0;
        match likeness {
            _ if is_decided[at] => continue,
            Likeness::Incomplete if is_still(file) => continue,
            Likeness::Incomplete => _ = undecided.insert(&file.name),
            _ if is_unread && !is_still(file) && neighbours.may_become(file) => {
                undecided.insert(&file.name);
            }
            Likeness::Same | Likeness::Longer => {
                let status = match gone.entry.status {
                    Status::Unread => Status::Unread,
                    _ if likeness == Likeness::Longer => Status::Begun,
                    status => status,
                };
                let entry = Entry { stamp: file.stamp, status, ..gone.entry.clone() };
                bookmark.files.insert(file.name.clone(), entry);
                candidates[candidate] = None;
            }
        }
        is_decided[at] = true;
    }
    for (file, _) in changed.into_iter().zip(is_decided).filter(|(_, is_decided)| !is_decided) {
        if !is_still(file) && neighbours.may_become(file) {
            undecided.insert(&file.name);
        } else {
            bookmark.files.insert(file.name.clone(), Entry::unread(file.stamp));
        }
    }

    let mut missed = Vec::new();
    for Candidate { gone, is_current } in candidates.into_iter().flatten() {
        if is_current && undecided.contains(&gone.name) {
            bookmark.files.insert(gone.name, gone.entry);
            continue;
        }
        missed.extend(is_current.then(|| gone.clone()));
        bookmark.gone.push(gone);
    }
    forget(&mut bookmark.gone, now);
    Ok(missed)
}

/// Leaves the bookmark only the entries of the `kept` files. The oldest candidate comes first.
fn take_candidates(bookmark: &mut Bookmark, kept: &[&Listed], now: u64) -> Vec<Candidate> {
    let kept: HashSet<_> = kept.iter().map(|file| &file.name).collect();
    let earlier = bookmark.gone.drain(..).map(|gone| Candidate { gone, is_current: false });
    let current =
        bookmark.files.extract_if(.., |name, _| !kept.contains(name)).map(|(name, entry)| {
            Candidate { gone: Gone { name, since: now, entry }, is_current: true }
        });
    earlier.chain(current).collect()
}

fn forget(gone: &mut Vec<Gone>, now: u64) {
    gone.retain(|gone| gone.entry.place.offset > 0);
    let old = gone.iter().take_while(|gone| now.abs_diff(gone.since) > REMEMBERED_SECONDS).count();
    gone.drain(..old.min(gone.len().saturating_sub(REMEMBERED_FILES)));
}

/// The likeliest pair comes first: that with the most text read, and then that with the surest clue.
fn pairs(
    files: &[&Listed],
    candidates: &[Candidate],
    charset: Charset,
    now: u64,
) -> Result<Vec<Pair>> {
    let (index, mut pairs) = (index(candidates, now), Vec::new());
    // To open a pipe would take from it.
    let regular = files.iter().enumerate().filter(|(_, file)| file.facts.is_file());
    for (at, file) in regular.filter(|_| !candidates.is_empty()) {
        let opened = match File::open(&file.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            opened => opened.map_err(failed("open the file", &file.path))?,
        };
        let head = Head::of(&opened, &file.path, charset)?;
        let mut kin = Vec::new();
        for (rank, clue) in clues(file, &head).enumerate() {
            let fits = |candidate: &&usize| {
                let Gone { name, entry, .. } = &candidates[**candidate].gone;
                match clue {
                    Clue::Name(_) => true,
                    // Under one name, only the last file counts, and not those that it has replaced.
                    _ if *name == file.name => false,
                    Clue::Identity(_) => file.stamp.is_same_file(&entry.stamp),
                    _ => true,
                }
            };
            let found = index.get(&clue).into_iter().flatten().rev().take(MOST_PER_CLUE);
            kin.extend(found.filter(fits).map(|&candidate| (candidate, rank)));
        }
        kin.sort_by_key(|&(candidate, _)| candidates[candidate].gone.entry.place.offset);
        let mut content = Content::open(&opened, &file.path, u64::MAX, charset)?;
        let mut place = Place::START;
        for (candidate, rank) in kin {
            let entry = &candidates[candidate].gone.entry;
            let likeness = compare((&mut content, &mut place), (file, &head), entry)?;
            pairs.extend(likeness.map(|likeness| Pair { file: at, candidate, likeness, rank }));
        }
    }
    pairs.sort_by_key(|pair| {
        let offset = candidates[pair.candidate].gone.entry.place.offset;
        (std::cmp::Reverse(offset), pair.likeness == Likeness::Incomplete, pair.rank)
    });
    Ok(pairs)
}

/// `content` stands at `place`, which is not past that of the entry.
fn compare(
    (content, place): (&mut Content<'_>, &mut Place),
    (file, head): (&Listed, &Head),
    entry: &Entry,
) -> Result<Option<Likeness>> {
    if !(content.is_plain() && file.stamp.length < entry.place.offset) {
        content.pass(place, entry.place.offset)?;
    }
    Ok(if place.offset < entry.place.offset {
        head.agrees_with(&entry.head).then_some(Likeness::Incomplete)
    } else if place.follows_same_text(&entry.place) {
        Some(if content.has_more()? { Likeness::Longer } else { Likeness::Same })
    } else {
        None
    })
}

/// The candidates that each clue leads to.
fn index(candidates: &[Candidate], now: u64) -> HashMap<Clue<'_>, Vec<usize>> {
    let mut index = HashMap::<_, Vec<_>>::new();
    for (at, Candidate { gone: Gone { name, since, entry }, .. }) in candidates.iter().enumerate() {
        index.insert(Clue::Name(name), vec![at]);
        let mut clues = vec![Clue::Identity(entry.stamp.identity)];
        if entry.place.offset > 0 && now.abs_diff(*since) <= MOVE_SECONDS {
            clues.push(Clue::Suffixed(file_name(name)));
            clues.push(match unpacked_name(file_name(name)) {
                Some(unpacked) => Clue::Unpacked(unpacked),
                None => Clue::Packed(entry.head.clone()),
            });
            clues.push(Clue::Modified(entry.stamp.modified, entry.head.clone()));
        }
        clues.into_iter().for_each(|clue| index.entry(clue).or_default().push(at));
    }
    index
}

fn clues<'a>(file: &'a Listed, head: &'a Head) -> impl Iterator<Item = Clue<'a>> {
    let own_name = file_name(&file.name);
    [Clue::Name(&file.name), Clue::Identity(file.stamp.identity)]
        .into_iter()
        .chain(without_suffixes(own_name).map(Clue::Suffixed))
        .chain([Clue::Unpacked(own_name), Clue::Modified(file.stamp.modified, head.clone())])
        .chain(head.earlier().filter(|_| unpacked_name(own_name).is_some()).map(Clue::Packed))
}

/// The files that are there now.
struct Neighbours<'a> {
    names: HashSet<&'a [u8]>,
    /// Of those that are as they were: the names that they would have if unpacked, and what they are.
    unpacked_names: HashSet<&'a [u8]>,
    identities: HashSet<Identity>,
}

impl<'a> Neighbours<'a> {
    fn new(files: &'a [Listed], kept: &[&'a Listed]) -> Self {
        let identities = kept.iter().map(|file| file.stamp.identity);
        Self {
            names: files.iter().map(|file| &file.name[..]).collect(),
            unpacked_names: kept.iter().filter_map(|file| unpacked_name(&file.name)).collect(),
            identities: identities.filter(|identity| *identity != Identity::default()).collect(),
        }
    }

    /// Whether one of them may be turning into this file. While a file is compressed, unpacked or
    /// moved, a listing can show it under both names.
    fn may_become(&self, file: &Listed) -> bool {
        without_suffixes(&file.name).any(|name| self.names.contains(name))
            || self.unpacked_names.contains(&file.name[..])
            || self.identities.contains(&file.stamp.identity)
    }
}

fn file_name(name: &[u8]) -> &[u8] {
    name.rsplit(|byte| std::path::is_separator(char::from(*byte))).next().unwrap_or(name)
}

/// `a.csv` and `a`, for `a.csv.gz`.
fn without_suffixes(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let start = name.len() - file_name(name).len();
    (start..name.len()).rev().filter(|&at| name[at] == b'.').map(|at| &name[..at])
}

fn unpacked_name(name: &[u8]) -> Option<&[u8]> {
    without_suffixes(name).next().filter(|stem| {
        let extension = &name[stem.len() + 1..];
        unpack::EXTENSIONS.iter().any(|own| extension.eq_ignore_ascii_case(own.as_bytes()))
    })
}
