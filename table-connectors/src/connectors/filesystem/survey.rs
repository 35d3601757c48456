//! Finds out which of the files that are there now have been read before, and how far.
//!
//! A file is one that has been read if two things hold: it begins with all the text that was read,
//! and a [`Clue`] ties it to that file.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use table_core::sort::sort_by_key;
use table_runtime::Result;

use super::bookmark::{Bookmark, Entry, Gone, Status};
use super::charset::Charset;
use super::clue::{Clue, MOST_PER_CLUE, unpacked_name};
use super::content::{Content, Head};
use super::listing::{Listed, Name};
use super::open_if_there;
use super::originals::Originals;
use super::stillness::Stillness;
use crate::framing::Place;

/// A file that is gone is remembered for this long, or while it is among the last so many to go.
const REMEMBERED_FOR: Duration = Duration::from_secs(3600);
const REMEMBERED_FILES: usize = 1000;

/// A copy that takes a file's place is whole before that file goes, though it may get its name a
/// moment later. A file that comes later than this is a second delivery.
const MOVE_GAP: Duration = Duration::from_secs(1);

/// The file system's clock may be behind, so a copy must also be seen this soon after the file went.
const MOVE_SEEN_WITHIN: Duration = Duration::from_secs(60);

/// What a survey has found that may be worth a warning.
pub struct Findings {
    /// The entries that have just lost their files.
    pub missed: Vec<Gone>,
    /// Each file that is taken for a copy of a log which was then emptied, after the name of that log.
    pub rotated: Vec<(Name, Name)>,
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
    is_rotated: bool,
}

/// Gives each of `files` an entry with its stamp, but for those of which it is too early to say.
pub fn survey(
    bookmark: &mut Bookmark,
    files: &[Listed],
    charset: Charset,
    stillness: &Stillness,
) -> Result<Findings> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
    let (kept, changed): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| bookmark.entry(file).is_some());
    let candidates = take_candidates(bookmark, &kept, now);
    let pairs = pairs(&changed, &candidates, charset, now)?;

    let mut candidates: Vec<_> = candidates.into_iter().map(Some).collect();
    let mut is_decided = vec![false; changed.len()];
    let (mut undecided, mut rotated) = (HashSet::new(), Vec::new());
    for Pair { file: at, candidate, likeness, is_rotated, .. } in pairs {
        let file = changed[at];
        let Some(Candidate { gone, .. }) = &candidates[candidate] else { continue };
        match likeness {
            _ if is_decided[at] => continue,
            Likeness::Incomplete if stillness.is_still(file) => continue,
            Likeness::Incomplete => _ = undecided.insert(&file.name),
            // Nothing of the file has been read, so it is as good as new.
            _ if gone.entry.place.offset == 0 => {
                candidates[candidate] = None;
                continue;
            }
            Likeness::Same | Likeness::Longer => {
                let is_longer = likeness == Likeness::Longer;
                let status = if is_longer { Status::Begun } else { gone.entry.status };
                let entry = Entry { stamp: file.stamp, status, ..gone.entry.clone() };
                bookmark.files.insert(file.name.clone(), entry);
                rotated.extend(is_rotated.then(|| (gone.name.clone(), file.name.clone())));
                candidates[candidate] = None;
            }
        }
        is_decided[at] = true;
    }
    let new = changed.iter().zip(is_decided).filter(|(_, is_decided)| !is_decided);
    let new: Vec<_> = new.map(|(file, _)| *file).collect();
    undecided.extend(possible_copies((&new, &changed, files), bookmark, charset, stillness)?);
    for file in new.into_iter().filter(|file| !undecided.contains(&file.name)) {
        bookmark.files.insert(file.name.clone(), Entry::unread(file.stamp));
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
    Ok(Findings { missed, rotated })
}

/// Those of the `new` files that may yet take the place of another.
fn possible_copies<'a>(
    (new, changed, files): (&[&'a Listed], &[&Listed], &[Listed]),
    bookmark: &Bookmark,
    charset: Charset,
    stillness: &Stillness,
) -> Result<Vec<&'a Name>> {
    let (mut originals, mut copies) = (None, Vec::new());
    for file in new.iter().filter(|file| !stillness.is_still(file) && file.stamp.length > 0) {
        let originals = originals.get_or_insert_with(|| Originals::new(files, bookmark, charset));
        // Two logs that get the same lines would otherwise never be told apart.
        let growing = if stillness.is_overdue(file) { changed } else { &[] };
        if originals.may_have_copy(file, &growing.iter().map(|file| &file.name).collect())? {
            copies.push(&file.name);
        }
    }
    Ok(copies)
}

/// How long ago the file was missed.
fn absence(gone: &Gone, now: u64) -> Duration {
    Duration::from_millis(now.abs_diff(gone.since))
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
    let old = gone.iter().take_while(|gone| absence(gone, now) > REMEMBERED_FOR).count();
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
    let by_name: HashMap<_, _> = files.iter().map(|file| (&file.name, file)).collect();
    // To open a pipe would take from it.
    let regular = files.iter().enumerate().filter(|(_, file)| file.facts.is_file());
    for (at, file) in regular.filter(|_| !candidates.is_empty()) {
        let Some(opened) = open_if_there(&file.path)? else { continue };
        let head = Head::of(&opened, &file.path, charset)?;
        let mut kin = Vec::new();
        for (rank, clue) in Clue::of_file(file, &head).enumerate() {
            let fits = |candidate: &&usize| {
                let Candidate { gone: gone @ Gone { name, entry, .. }, is_current } =
                    &candidates[**candidate];
                match clue {
                    Clue::Name(_) => true,
                    // Under one name, only the last file counts, and not those that it has replaced.
                    _ if *name == file.name => false,
                    Clue::Identity(_) => file.stamp.is_same_file(&entry.stamp),
                    // The log was emptied in place, or was started anew and its old text compressed.
                    Clue::Rotated(_) => by_name.get(name).is_some_and(|log| {
                        let is_packed = unpacked_name(&file.name).is_some();
                        *is_current && (log.stamp.identity == entry.stamp.identity || is_packed)
                    }),
                    _ => absence(gone, now) <= file.stamp.age() + MOVE_GAP,
                }
            };
            let found = index.get(&clue).into_iter().flatten().rev().take(MOST_PER_CLUE);
            let is_rotated = matches!(clue, Clue::Rotated(_));
            kin.extend(found.filter(fits).map(|&candidate| (candidate, rank, is_rotated)));
        }
        sort_by_key(&mut kin, |&(candidate, ..)| candidates[candidate].gone.entry.place.offset);
        let mut content = Content::open(&opened, &file.path, u64::MAX, charset)?;
        let mut place = Place::START;
        for (candidate, rank, is_rotated) in kin {
            let entry = &candidates[candidate].gone.entry;
            let likeness = compare((&mut content, &mut place), (file, &head), entry)?;
            pairs.extend(likeness.map(|likeness| Pair {
                file: at,
                candidate,
                likeness,
                rank,
                is_rotated,
            }));
        }
    }
    sort_by_key(&mut pairs, |pair| {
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
    for (at, Candidate { gone, .. }) in candidates.iter().enumerate() {
        let Gone { name, entry, .. } = gone;
        index.insert(Clue::Name(name), vec![at]);
        let mut clues = vec![Clue::Identity(entry.stamp.identity)];
        if entry.place.offset > 0 && absence(gone, now) <= MOVE_SEEN_WITHIN {
            clues.extend(Clue::of_original(name, entry));
        }
        clues.into_iter().for_each(|clue| index.entry(clue).or_default().push(at));
    }
    index
}
