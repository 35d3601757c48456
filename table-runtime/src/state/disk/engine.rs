//! The storage engine, `lsm-tree`, with the threads that flush and compact it.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;

use lsm_tree::compaction::Leveled;
use lsm_tree::config::PinningPolicy;
use lsm_tree::{
    AbstractTree, AnyTree, Cache, Config, DescriptorTable, Guard, KvSeparationOptions, SeqNo,
    SequenceNumberCounter,
};

use super::directory::{CONTENTS, Directory};
use super::key_filter::KeyFilter;
use crate::flow::disk::Disk;
use crate::flow::lock;
use crate::flow::spill::Scratch;
use crate::{Error, Result};

/// Holds what only the disk backend has.
pub type OnDisk<T> = Box<T>;
pub type Bytes = lsm_tree::Slice;
pub type Scan = Box<dyn Iterator<Item = Result<(Bytes, Bytes)>> + Send>;

/// Nobody reads an older version of a key, so reads see all writes, and compactions keep only the last.
const NEWEST: SeqNo = SeqNo::MAX;
/// The bounds of a memtable's size, which is a sixth of the limit. One fills while one is flushed, and the block
/// cache and the filter share a third such part. The typed caches have the other half of the limit.
const MEMTABLE_BYTES: [usize; 2] = [128 << 10, 64 << 20];
/// So many flushed tables are compacted together. Each costs a read that misses a look at its filter.
const LEVEL_0_TABLES: u8 = 8;
/// With so many, flushes wait for the compaction.
const MOST_LEVEL_0_TABLES: usize = 32;
const OPEN_FILES: usize = 128;

pub struct Engine {
    shared: Arc<Shared>,
    numbers: SequenceNumberCounter,
    keys: KeyFilter,
    memtable_bytes: u64,
    /// Asks the thread for a flush. A send waits until the flush before it is done, which is backpressure.
    flushes: Option<Mutex<SyncSender<()>>>,
    threads: Vec<JoinHandle<()>>,
    directory: Directory,
}

struct Shared {
    tree: AnyTree,
    path: PathBuf,
    disk: Disk,
    /// The spaces in use. All keys start with the number of one.
    spaces: Mutex<BTreeSet<u64>>,
    next_space: AtomicU64,
    closed_spaces: AtomicU64,
    is_closing: AtomicBool,
    failure: OnceLock<Error>,
}

impl Engine {
    pub fn open(scratch: &Scratch, limit: usize) -> Result<Self> {
        let (directory, numbers) = (Directory::create(scratch)?, SequenceNumberCounter::default());
        let buffer = (limit / 6).clamp(MEMTABLE_BYTES[0], MEMTABLE_BYTES[1]) as u64;
        let path = directory.path.join(CONTENTS);
        // Only the newest tables keep their filters and indexes in memory, so that memory does not follow size.
        let (newest, older) =
            (PinningPolicy::new([true, false]), PinningPolicy::new([false, true]));
        let config = Config::new(&path, numbers.clone(), SequenceNumberCounter::default())
            .use_cache(Arc::new(Cache::with_capacity_bytes(buffer / 2)))
            .use_descriptor_table(Some(Arc::new(DescriptorTable::new(OPEN_FILES))))
            .filter_block_pinning_policy(newest.clone())
            .index_block_pinning_policy(newest)
            .filter_block_partitioning_policy(older.clone())
            .index_block_partitioning_policy(older)
            .with_kv_separation(Some(KvSeparationOptions::default().age_cutoff(1.0)));
        let tree = scratch
            .disk
            .step("open the state on disk", &path, || config.open().map_err(io_error))?;
        let (spaces, next_space, closed_spaces, is_closing, failure) = Default::default();
        let disk = scratch.disk.clone();
        let shared = Arc::new(Shared {
            tree,
            path,
            disk,
            spaces,
            next_space,
            closed_spaces,
            is_closing,
            failure,
        });
        let ((flushes, to_flush), (compactions, to_compact)) =
            (mpsc::sync_channel(0), mpsc::sync_channel(1));
        let mut engine = Self {
            shared,
            numbers,
            keys: KeyFilter::new(buffer as usize / 2),
            memtable_bytes: buffer,
            flushes: Some(Mutex::new(flushes)),
            threads: Vec::new(),
            directory,
        };
        engine.spawn("compact", to_compact, move |shared| shared.compact(buffer))?;
        engine.spawn("flush", to_flush, move |shared| shared.flush(&compactions))?;
        Ok(engine)
    }

    /// Starts a thread that does `work` for each request, until that fails.
    fn spawn(
        &mut self,
        name: &str,
        requests: Receiver<()>,
        work: impl Fn(&Shared) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let shared = self.shared.clone();
        let run = move || {
            if let Err(error) = requests.iter().try_for_each(|()| work(&shared)) {
                shared.failure.get_or_init(|| error);
            }
        };
        let thread = std::thread::Builder::new().name(format!("typed-table-{name}")).spawn(run);
        self.threads.push(thread.map_err(|error| Error::io("start a thread", error))?);
        Ok(())
    }

    pub fn open_space(&self) -> u64 {
        let mut spaces = lock(&self.shared.spaces);
        let space = self.shared.next_space.fetch_add(1, Relaxed);
        spaces.insert(space);
        space
    }

    /// Its keys are dropped table by table, after later flushes.
    pub fn close_space(&self, space: u64) {
        lock(&self.shared.spaces).remove(&space);
        self.shared.closed_spaces.fetch_add(1, Relaxed);
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Bytes>> {
        if !self.keys.may_contain(key) {
            return Ok(None);
        }
        self.shared.tree.get(key, NEWEST).map_err(|error| self.shared.cannot_read(error))
    }

    /// `None` removes the key.
    pub fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        let (tree, number) = (&self.shared.tree, self.numbers.next());
        let (_, held) = match value {
            Some(value) if u32::try_from(value.len()).is_err() => {
                let cause = io::Error::other("one value has more than 4 GB");
                return Err(Error::io("write state to the disk", cause).in_file(&self.shared.path));
            }
            Some(value) => {
                self.keys.insert(key);
                tree.insert(key, value, number)
            }
            None => tree.remove(key, number),
        };
        if held >= self.memtable_bytes { self.flush() } else { Ok(()) }
    }

    #[cold]
    fn flush(&self) -> Result<()> {
        let flushes = self.flushes.as_ref().map(lock);
        // Another worker may just have done it.
        if self.shared.tree.active_memtable().size() < self.memtable_bytes {
            return Ok(());
        }
        self.shared.tree.rotate_memtable();
        flushes.and_then(|own| own.send(()).ok()).ok_or_else(|| self.shared.stopped())
    }

    /// It may or may not see what is written meanwhile.
    pub fn scan(&self, prefix: &[u8]) -> Scan {
        let shared = self.shared.clone();
        let entries = self.shared.tree.prefix(prefix, NEWEST, None);
        Box::new(
            entries.map(move |entry| entry.into_inner().map_err(|error| shared.cannot_read(error))),
        )
    }

    pub fn bytes(&self) -> u64 {
        self.shared.tree.disk_space() + self.shared.tree.active_memtable().size()
    }
}

impl Engine {
    /// Removes its files at once. It is of no more use.
    pub fn discard(&self) {
        self.shared.is_closing.store(true, Relaxed);
        self.directory.discard();
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // The directory can go only once the threads write no more.
        self.shared.is_closing.store(true, Relaxed);
        self.flushes = None;
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl Shared {
    fn step(&self, action: &str, step: impl FnOnce() -> lsm_tree::Result<()>) -> Result<()> {
        self.disk.step(action, &self.path, || step().map_err(io_error))
    }

    /// The error of a thread that takes no more requests.
    fn stopped(&self) -> Error {
        let panicked =
            || Error::io("write state to the disk", io::Error::other("its thread has stopped"));
        self.failure.get().cloned().unwrap_or_else(panicked)
    }

    fn flush(&self, compactions: &SyncSender<()>) -> Result<()> {
        self.step("write state to the disk", || {
            self.tree.flush(&self.tree.get_flush_lock(), NEWEST).map(drop)
        })?;
        let is_asked = match self.tree.l0_run_count() {
            MOST_LEVEL_0_TABLES.. => compactions.send(()).is_ok(),
            _ => compactions.try_send(()) != Err(mpsc::TrySendError::Disconnected(())),
        };
        if is_asked { Ok(()) } else { Err(self.stopped()) }
    }

    fn compact(&self, memtable_bytes: u64) -> Result<()> {
        const ACTION: &str = "compact the state on disk";
        let table_bytes = memtable_bytes * 2;
        let strategy = Arc::new(
            Leveled::default()
                .with_l0_threshold(LEVEL_0_TABLES)
                .with_table_target_size(table_bytes),
        );
        if self.closed_spaces.swap(0, Relaxed) > 0 {
            self.step(ACTION, || self.drop_closed_spaces())?;
        }
        let (levels, mut before) =
            (|| [1, 2, 3, 4, 5, 6].map(|level| self.tree.level_table_count(level)), None);
        while !self.is_closing.load(Relaxed) && before.replace(levels()) != before {
            self.step(ACTION, || self.tree.compact(strategy.clone(), NEWEST))?;
        }
        // Large values lie in files of their own. One of those is rewritten only with all tables that point into it.
        let stale = self.tree.stale_blob_bytes();
        if !self.is_closing.load(Relaxed)
            && stale > (self.tree.disk_space() / 2).max(table_bytes * 4)
        {
            self.step(ACTION, || self.tree.major_compact(table_bytes, NEWEST))?;
        }
        Ok(())
    }

    /// Drops the tables that lie between the spaces in use.
    fn drop_closed_spaces(&self) -> lsm_tree::Result<()> {
        let bounds: Vec<u64> = {
            let spaces = lock(&self.spaces);
            spaces.iter().copied().chain([self.next_space.load(Relaxed)]).collect()
        };
        let mut start = 0_u64;
        for end in bounds {
            if start < end {
                self.tree.drop_range(start.to_be_bytes()..end.to_be_bytes())?;
            }
            start = end + 1;
        }
        Ok(())
    }

    #[cold]
    fn cannot_read(&self, error: lsm_tree::Error) -> Error {
        Error::io("read state from the disk", io_error(error)).in_file(&self.path)
    }
}

fn io_error(error: lsm_tree::Error) -> io::Error {
    match error {
        lsm_tree::Error::Io(error) => error,
        other => io::Error::new(io::ErrorKind::InvalidData, other),
    }
}
