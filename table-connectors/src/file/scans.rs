//! The thread of a source. It lists the files, once or again and again, and decides which to read.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use table_runtime::background::Handover;
use table_runtime::{Result, warn};

use super::bookmark::{Entry, Gone, Status};
use super::listing::{self, Listed};
use super::reader::{Reader, changed_since_checkpoint};
use super::stillness::Stillness;
use super::survey::survey;
use crate::text::{Piece, Place};

/// A file's times move in steps of up to this length. A write after this wait changes its stamp.
const CLOCK_STEP: Duration = Duration::from_millis(20);

/// Each time that a file grows, it is hashed from its start. The pause after a scan is this many
/// times as long as that took, up to a limit, so that a large and busy file does not take a whole core.
const REST_FACTOR: u32 = 4;
const LONGEST_REST: Duration = Duration::from_secs(10);

pub struct Scans {
    reader: Reader,
    stillness: Stillness,
    has_no_root: bool,
    /// Whether the last scan was given up, because it had missed a file.
    is_second_look: bool,
}

impl Scans {
    pub fn run(reader: Reader, handover: &mut Handover<Piece>) -> Result<()> {
        let stillness = Stillness::default();
        let mut scans = Self { reader, stillness, has_no_root: false, is_second_look: false };
        while let Some(pause) = scans.scan(handover)?
            && handover.pause(pause)
        {}
        Ok(())
    }

    /// Returns the time until the next scan, if there is one.
    fn scan(&mut self, handover: &mut Handover<Piece>) -> Result<Option<Duration>> {
        let files = self.list()?;
        let shelf = self.reader.shelf.clone();
        if shelf.is_watched() {
            self.stillness.note(&self.unfinished(&files));
        } else if shelf.bookmark().is_empty() {
            self.warn_if_empty(&files);
        }
        let Some(effort) = self.update_bookmark(&files)? else { return Ok(Some(Duration::ZERO)) };

        let mut turns = self.unfinished(&files);
        // What is left of a file that has been begun is older than the files that have not.
        turns.sort_by_cached_key(|file| {
            shelf.bookmark().status(file).is_none_or(|status| status == Status::Unread)
        });
        let bytes: u64 = files.iter().map(|file| file.facts.len()).sum();
        shelf.bytes.store(bytes, Relaxed);
        let mut before = bytes - turns.iter().map(|file| file.facts.len()).sum::<u64>();
        shelf.bytes_read.store(before, Relaxed);

        let (mut next_still, mut has_read) = (None::<Instant>, false);
        for file in turns {
            let still_at = self.stillness.still_at(file);
            let is_due = |entry: &Entry| entry.status != Status::Waiting || still_at.is_none();
            if let Some(entry) = self.entry(file).filter(is_due) {
                self.reader.read((file, entry), before, still_at.is_none(), handover)?;
                has_read = true;
            }
            before += file.facts.len();
            if !handover.is_wanted() {
                return Ok(None);
            }
            next_still = next_still.into_iter().chain(still_at).min();
            // Later files wait for the last line of this one, unless its writer may never stop.
            if still_at.is_some() && shelf.needs_order() && !self.stillness.has_changed(file) {
                if std::mem::take(&mut has_read) {
                    await_job(handover);
                }
                if shelf.bookmark().status(file) != Some(Status::Done) {
                    break;
                }
            }
        }
        let Some(interval) = shelf.interval else { return Ok(None) };
        if has_read {
            await_job(handover);
        }
        let until_still = next_still.map_or(interval, |at| at.duration_since(Instant::now()));
        Ok(Some(interval.min(until_still).max((effort * REST_FACTOR).min(LONGEST_REST))))
    }

    /// A watched path that has been read may be missing for a while, as a log is when it is rotated.
    fn list(&mut self) -> Result<Vec<Listed>> {
        let shelf = &self.reader.shelf;
        let files = shelf.files();
        let may_be_missing = shelf.is_watched() && !shelf.bookmark().is_empty();
        let had_no_root = std::mem::take(&mut self.has_no_root);
        match files {
            Err(error) if may_be_missing && listing::is_not_found(&error, &shelf.root) => {
                if !had_no_root {
                    warn(format_args!(
                        "`{}` waits for {}, which is gone",
                        shelf.table,
                        shelf.root.display()
                    ));
                }
                self.has_no_root = true;
                Ok(Vec::new())
            }
            files => files,
        }
    }

    fn unfinished<'a>(&self, files: &'a [Listed]) -> Vec<&'a Listed> {
        let bookmark = self.reader.shelf.bookmark();
        files.iter().filter(|file| bookmark.status(file) != Some(Status::Done)).collect()
    }

    /// `None` if it is too early to say whether the file has been read.
    fn entry(&self, file: &Listed) -> Option<Entry> {
        if self.reader.shelf.keeps_bookmark() {
            self.reader.shelf.bookmark().entry(file).cloned()
        } else {
            Some(Entry { place: Place::UNHASHED_START, ..Entry::unread(file.stamp) })
        }
    }

    /// Returns how long it took to compare the files that have changed. `None` if the files are to
    /// be listed again first: one that is renamed during a listing can be under neither name in it.
    fn update_bookmark(&mut self, files: &[Listed]) -> Result<Option<Duration>> {
        let (shelf, is_second_look) =
            (&self.reader.shelf, std::mem::take(&mut self.is_second_look));
        if !shelf.keeps_bookmark() || shelf.bookmark().agrees_with(files) {
            return Ok(Some(Duration::ZERO));
        }
        // It works on a copy, so that a checkpoint neither waits for it nor sees half of its work.
        let mut bookmark = shelf.bookmark().clone();
        if files.iter().any(|file| bookmark.entry(file).is_none() && file.stamp.age() < CLOCK_STEP)
        {
            std::thread::sleep(CLOCK_STEP);
        }
        let start = Instant::now();
        let missed =
            survey(&mut bookmark, files, shelf.charset, |file| self.stillness.is_still(file))?;
        let effort = start.elapsed();
        if shelf.is_watched() && !missed.is_empty() && !is_second_look {
            self.is_second_look = true;
            return Ok(None);
        }
        if !shelf.is_watched() {
            // A table that is read once would otherwise have rows of both versions of a file.
            let begun = missed.iter().filter(|gone| gone.entry.place.offset > 0);
            let names: HashSet<_> = begun.map(|gone| &gone.name).collect();
            if let Some(file) = files.iter().find(|file| names.contains(&file.name)) {
                return Err(changed_since_checkpoint(&file.path));
            }
        }
        missed.iter().for_each(|gone| self.warn_if_unfinished(gone));
        *shelf.bookmark() = bookmark;
        Ok(Some(effort))
    }

    fn warn_if_unfinished(&self, Gone { name, entry, .. }: &Gone) {
        let path = listing::path_of(&self.reader.shelf.root, name);
        match entry.status {
            Status::Done => {}
            _ if entry.place.offset == entry.stamp.length => {}
            Status::Unread => {
                warn(format_args!("{} has gone before it could be read", path.display()))
            }
            Status::Begun | Status::Waiting => warn(format_args!(
                "{} has gone or been replaced, and any rows from its line {} on were not read",
                path.display(),
                entry.place.line
            )),
        }
    }

    /// Flink gives no rows and no word, though a wrong path is the likeliest cause.
    fn warn_if_empty(&self, files: &[Listed]) {
        // A pipe has no length, whatever it will give.
        if files.iter().any(|file| !file.facts.is_file() || file.facts.len() > 0) {
            return;
        }
        let shelf = &self.reader.shelf;
        let fault = match files {
            [] if shelf.pattern.is_some() => "has no file that matches the path pattern",
            [] => "has no files, other than any whose names start with `.` or `_`",
            [file] if file.path == shelf.root => "is empty",
            _ => "has only empty files",
        };
        warn(format_args!("`{}` has no rows: {} {fault}", shelf.table, shelf.root.display()));
    }
}

/// Waits until the job has decoded all that it was given and has brought the bookmark up to date,
/// or is gone.
fn await_job(handover: &mut Handover<Piece>) {
    let (receipt, dropped) = mpsc::channel();
    if handover.give(Piece::Receipt(receipt)) {
        let _ = dropped.recv();
    }
}
