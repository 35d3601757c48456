//! What a source shares with the thread that reads its files, and with its workers.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::descriptor as filesystem;
use table_core::pattern::Regex;
use table_runtime::Result;
use table_runtime::io::source::{JobStart, Scan};

use super::bookmark::{Bookmark, Status};
use super::charset::Charset;
use super::listing::{self, Listed};
use super::stillness::Stillness;
use super::survey::survey;
use super::{Location, overlap};
use crate::codec::Codec;

const MOST_SPARE_CHUNKS: usize = 16;

pub struct Shelf {
    pub table: &'static str,
    pub root: PathBuf,
    pub pattern: Option<Regex>,
    /// How often the files are looked at, if they are watched.
    pub interval: Option<Duration>,
    pub charset: Charset,
    /// The job changes the entry of the file that it is in. The thread changes the others, and only
    /// while the job is in no file.
    bookmark: Mutex<Bookmark>,
    may_be_saved: AtomicBool,
    /// Whether a row that is read after those of later files would be late, or undo a later change.
    needs_order: AtomicBool,
    /// Whether the job reads plain files itself, and the thread only opens them.
    pub is_read_by_job: AtomicBool,
    pub bytes_read: AtomicU64,
    pub bytes: AtomicU64,
    /// Chunks that have been decoded. Using them again spares their pages being faulted in.
    spare: Mutex<Vec<Vec<u8>>>,
}

impl Shelf {
    pub fn new(Location { path, options }: &Location, scan: &Scan) -> Result<Self> {
        options.check(filesystem::KEYS)?;
        let has_changes = Codec::of(options)?.descriptor.has_changes();
        Ok(Self {
            table: scan.table,
            root: path.clone(),
            pattern: options.pattern(filesystem::PATH_PATTERN),
            interval: options
                .duration(filesystem::MONITOR_INTERVAL)
                .map(|interval| interval.max(Duration::from_millis(1))),
            charset: Charset::of(options, scan)?,
            bookmark: Mutex::default(),
            may_be_saved: true.into(),
            needs_order: (has_changes || !scan.primary_key.is_empty()).into(),
            is_read_by_job: false.into(),
            bytes_read: 0.into(),
            bytes: 0.into(),
            spare: Mutex::default(),
        })
    }

    pub fn prepare(&self, start: &JobStart) -> Result<()> {
        self.may_be_saved.store(start.takes_checkpoints, Relaxed);
        self.needs_order.fetch_or(start.has_event_time, Relaxed);
        overlap::check(self, &start.written)
    }

    pub fn is_watched(&self) -> bool {
        self.interval.is_some()
    }

    pub fn needs_order(&self) -> bool {
        self.needs_order.load(Relaxed)
    }

    /// A job that never comes back to a file has no use for entries, and hashes nothing.
    pub fn keeps_bookmark(&self) -> bool {
        self.is_watched() || self.may_be_saved.load(Relaxed)
    }

    pub fn bookmark(&self) -> MutexGuard<'_, Bookmark> {
        self.bookmark.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn absolute_root(&self) -> String {
        listing::absolute(&self.root)
    }

    pub fn has_no_root(&self) -> bool {
        matches!(self.root.try_exists(), Ok(false))
    }

    pub fn files(&self) -> Result<Vec<Listed>> {
        listing::files(&self.root, self.pattern.as_ref())
    }

    /// What there is to read beyond the bookmark.
    pub fn news(&self) -> Result<Option<String>> {
        if self.is_watched() {
            return Ok(Some(format!("{} is now watched", self.root.display())));
        }
        let files = if self.has_no_root() { Vec::new() } else { self.files()? };
        let mut bookmark = self.bookmark().clone();
        let missed = survey(&mut bookmark, &files, self.charset, &Stillness::default())?.missed;
        let news = files.iter().find_map(|file| {
            let change = match bookmark.status(file)? {
                _ if missed.iter().any(|gone| gone.name == file.name) => "has changed",
                Status::Done => return None,
                Status::Unread if file.facts.is_file() && file.facts.len() == 0 => return None,
                Status::Unread => "is new",
                Status::Begun | Status::Waiting => "has grown",
            };
            Some(format!("the file {} {change}", file.path.display()))
        });
        Ok(news)
    }

    pub fn put_spare(&self, chunk: Vec<u8>) {
        let mut spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        if spare.len() < MOST_SPARE_CHUNKS && chunk.capacity() > 0 {
            spare.push(chunk);
        }
    }

    pub fn take_spare(&self) -> Vec<u8> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }
}
