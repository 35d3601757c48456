//! Opens one file where its entry says, hands it over as a split, and reads ahead in it.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::UNIX_EPOCH;

use table_core::{Datum, TimestampLtz};
use table_runtime::io::background::{Handover, Worker};
use table_runtime::{Error, ErrorKind, RecordPlace, Result};

use super::bookmark::Entry;
use super::charset::invalid_line;
use super::content::{Content, Head};
use super::descriptor::Metadata;
use super::enumerator::Found;
use super::failed;
use super::format_1::Recap;
use super::listing::{self, Listed};
use super::split::FileSplit;
use super::stamp::Stamp;
use super::stillness::STILL_AFTER;
use super::table::FileTable;
use crate::framing::{Ending, Place};
use crate::transport::chunks::{Chunks, HANDED_BYTES};
use crate::transport::{Piece, Supply, TextSplit};

pub struct Opener {
    pub table: Arc<FileTable>,
    pub metadata: Vec<Metadata>,
    pub recap: Recap,
}

impl Opener {
    /// Other files have had `before` bytes. A watched file that is no longer the one which was listed
    /// is left to the next scan, and then it returns `false`.
    pub fn open(
        &self,
        (listed, mut entry): (&Listed, Entry),
        before: u64,
        is_still: bool,
        handover: &mut Handover<Found>,
    ) -> Result<bool> {
        let Listed { name, path, facts, stamp } = listed;
        let table = &*self.table;
        let is_watched = table.is_watched() && facts.is_file();
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && is_watched => {
                return Ok(false);
            }
            file => file.map_err(failed("open the file", path))?,
        };
        let opened = stamp_of(&file, path)?;
        if is_watched && opened.identity != stamp.identity {
            return Ok(false);
        }
        if table.keeps_bookmark() && facts.is_file() {
            entry.head = Head::of(&file, path, table.charset)?;
        }
        // What is added from now on belongs to a later stamp, and so to a later scan.
        let limit = if is_watched { stamp.length } else { u64::MAX };
        let is_as_listed = opened == *stamp && facts.is_file();
        let mut content = match self.resume((&file, path), limit, is_as_listed, &mut entry)? {
            Some(content) => content,
            None if is_watched && !is_as_listed => return Ok(false),
            None => return Err(changed_since_checkpoint(path)),
        };

        let (place, head) = (entry.place, entry.head.clone());
        let (invalid_line, is_plain) = (content.encoding.map(invalid_line), content.is_plain());
        let give_split = |supply| {
            let text = TextSplit {
                metadata: self.metadata.iter().map(|own| value(*own, path, facts)).collect(),
                place,
                decoder: entry.decoder.clone(),
                invalid_line,
                extent: is_plain.then(|| before..before + facts.len()),
                ..TextSplit::new(RecordPlace::File { path: path.clone(), line: None }, supply)
            };
            handover.give(Found::Split(Box::new(FileSplit { name: name.clone(), entry, text })))
        };
        if is_plain
            && facts.is_file()
            && !is_watched
            && place.ending == Ending::Whole
            && table.is_read_by_job.load(Relaxed)
        {
            drop(content);
            let mut chunks = Chunks::new(file);
            chunks.seek(place.offset).map_err(failed("seek in the file", path))?;
            table.read_ahead.bytes_read.store(before + facts.len(), Relaxed);
            give_split(Supply::File(chunks));
            return Ok(true);
        }

        let (mut pieces, supply) = Worker::channel(1);
        if !give_split(Supply::Thread(supply)) {
            return Ok(true);
        }
        let mut read_ahead = || {
            let (mut chunks, mut seen) = (Chunks::new(&mut content), opened);
            let is_rewritten = loop {
                let bytes = chunks.next(table.read_ahead.take_spare(), HANDED_BYTES);
                let bytes = bytes.map_err(failed("read the file", path))?;
                let position = (&file).stream_position().unwrap_or(0);
                table.read_ahead.bytes_read.store(before + position, Relaxed);
                if is_watched && self.is_rewritten((&file, path), &mut seen, &head)? {
                    break true;
                }
                if bytes.is_empty() || !pieces.give(Piece::Bytes(bytes)) {
                    break false;
                }
            };
            // A file that has no bytes yet is no damaged gzip file.
            let fault = content.take_fault().filter(|_| limit > 0);
            let last = if is_watched && !(is_still && seen == *stamp) {
                Piece::Pause { is_cut_short: is_rewritten || fault.is_some() }
            } else {
                fault.map_or(Ok(Piece::End), Err)?
            };
            let _ = pieces.give(last);
            Ok(!is_rewritten)
        };
        read_ahead().inspect_err(|error: &Error| pieces.fail(error.clone()))
    }

    /// The text from the entry's place on. `None` if the text before that is not what was read.
    fn resume<'a>(
        &self,
        (mut file, path): (&'a File, &'a Path),
        limit: u64,
        is_as_listed: bool,
        entry: &mut Entry,
    ) -> Result<Option<Content<'a>>> {
        let (charset, offset) = (self.table.charset, entry.place.offset);
        if offset > 0 && entry.decoder.is_none() {
            let mut text = Content::open(file, path, limit, charset)?.take(offset);
            let (state, line) = (self.recap)(&mut text).map_err(|error| error.in_file(path))?;
            (entry.decoder, entry.place.line) = (Some(state.into()), line);
            file.rewind().map_err(failed("seek in the file", path))?;
        }
        let mut content = Content::open(file, path, limit, charset)?;
        let was_transcoded =
            std::mem::replace(&mut entry.is_transcoded, content.encoding.is_some());
        if offset == 0 {
            return Ok(Some(content));
        }
        if is_as_listed && content.is_plain() && !was_transcoded {
            content.seek(offset)?;
        } else {
            let mut place = Place::START;
            content.pass(&mut place, offset)?;
            if !place.follows_same_text(&entry.place) {
                return Ok(None);
            }
        }
        if !content.pass_line_end(&mut entry.place)? {
            return Err(has_grown(path, entry.place.line - 1, self.table.is_watched()));
        }
        Ok(Some(content))
    }

    /// Whether the file has been written anew since it had the stamp `seen`, so that the bytes which
    /// were just read may be the middle of another text. The next scan looks at all its bytes.
    fn is_rewritten(
        &self,
        (file, path): (&File, &Path),
        seen: &mut Stamp,
        head: &Head,
    ) -> Result<bool> {
        let earlier = std::mem::replace(seen, stamp_of(file, path)?);
        if (seen.length, seen.modified) == (earlier.length, earlier.modified) {
            return Ok(false);
        }
        let has_same_head = || {
            let now = Head::of(&File::open(path).ok()?, path, self.table.charset).ok()?;
            Some(now.agrees_with(head))
        };
        Ok(seen.length <= earlier.length || has_same_head() != Some(true))
    }
}

pub fn stamp_of(file: &File, path: &Path) -> Result<Stamp> {
    Ok(Stamp::of(&file.metadata().map_err(failed("read the file", path))?))
}

pub fn changed_since_checkpoint(path: &Path) -> Error {
    let cause = "this file has changed since the checkpoint, which holds rows of its old text; \
                 put that text back, take the file away, or remove the checkpoints to read all anew";
    Error::new(ErrorKind::Checkpoint, cause).in_file(path)
}

fn has_grown(path: &Path, line: u64, is_watched: bool) -> Error {
    let when = if is_watched {
        format!("once the file had been still for {} seconds", STILL_AFTER.as_secs())
    } else {
        "as the file's last".to_owned()
    };
    let cause = format!(
        "this line had no line end, was read {when}, and has grown since, so its row was wrong; \
         take the file away to go on, and write files under a name that starts with `.` until they are whole"
    );
    Error::new(ErrorKind::Data, cause)
        .at(RecordPlace::File { path: path.to_owned(), line: Some(line) })
}

fn value(metadata: Metadata, path: &Path, facts: &fs::Metadata) -> Datum {
    match metadata {
        Metadata::Path => Datum::Text(listing::absolute(path)),
        Metadata::Name => {
            Datum::Text(path.file_name().unwrap_or_default().to_string_lossy().into_owned())
        }
        Metadata::Size => Datum::Integer(facts.len().cast_signed()),
        Metadata::ModificationTime => {
            let age = facts.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            Datum::TimestampLtz(TimestampLtz::from_epoch_millis(
                age.unwrap_or_default().as_millis() as i64,
            ))
        }
    }
}
