//! What the states of one job share in one process: a limit on their memory, and the disk.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::StateBackend;
use super::disk::{Engine, HAS_DISK};
use crate::flow::disk::Disk;
use crate::flow::lock;
use crate::flow::spill::{Scratch, Spill};
use crate::{Error, ErrorKind, Result};

const DEFAULT_DISK_LIMIT: usize = 256 << 20;
/// An account tells the others of a change once that has this size, or less under a small limit.
const LARGEST_STEP: usize = 64 << 10;
/// How many operators the error for a full memory names.
const NAMED_OPERATORS: usize = 3;

pub struct StateStore {
    is_on_disk: bool,
    limit: Option<usize>,
    scratch: Arc<Scratch>,
    used: AtomicUsize,
    /// How many accounts are open.
    accounts: AtomicUsize,
    /// The bytes of each operator, by its line in `.explain()`.
    operators: Mutex<Vec<(&'static str, Arc<AtomicUsize>)>>,
    /// It is opened when state first leaves memory.
    engine: OnceLock<Result<Engine>>,
}

impl StateStore {
    pub fn new(backend: &StateBackend, disk: Disk) -> Arc<Self> {
        let limit = backend.memory_limit.map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
        let directory = backend.directory.clone().unwrap_or_else(std::env::temp_dir);
        let (used, accounts, operators, engine) = Default::default();
        Arc::new(Self {
            is_on_disk: backend.is_on_disk,
            limit: limit.or(backend.is_on_disk.then_some(DEFAULT_DISK_LIMIT)),
            scratch: Scratch::new(directory, disk).into(),
            used,
            accounts,
            operators,
            engine,
        })
    }

    #[inline]
    pub fn is_on_disk(&self) -> bool {
        HAS_DISK && self.is_on_disk
    }

    /// Fails if the job could not put state on the disk, which it might first need days later. It also clears up after
    /// jobs that were killed, since this one may never need the disk.
    pub fn check_directory(&self) -> Result<()> {
        if !self.is_on_disk() {
            return Ok(());
        }
        #[cfg(feature = "disk")]
        super::disk::remove_abandoned(&self.scratch.directory);
        self.scratch.check()
    }

    /// For a job that is over, and whose process may end before its workers have let go of their files.
    pub fn discard(&self) {
        #[cfg(feature = "disk")]
        self.opened_engine().into_iter().for_each(Engine::discard);
    }

    pub(super) fn limit(&self) -> usize {
        self.limit.unwrap_or(usize::MAX)
    }

    /// What the typed caches may hold together. The engine has buffers of its own within the limit.
    pub(super) fn cache_size(&self) -> usize {
        self.limit() / 2
    }

    pub(super) fn engine(&self) -> Result<&Engine> {
        let engine = self.engine.get_or_init(|| Engine::open(&self.scratch, self.limit()));
        engine.as_ref().map_err(Error::clone)
    }

    pub(super) fn opened_engine(&self) -> Option<&Engine> {
        self.engine.get()?.as_ref().ok()
    }

    /// A queue in a file of its own.
    pub(in crate::state) fn spill(&self) -> Spill {
        Spill::of_state(self.scratch.clone())
    }

    /// About how many bytes of state have left memory.
    pub fn disk_bytes(&self) -> u64 {
        self.opened_engine().map_or(0, Engine::bytes) + self.scratch.bytes()
    }

    #[cold]
    fn full(&self) -> Error {
        let operators = lock(&self.operators);
        let mut sizes: Vec<_> =
            operators.iter().map(|(label, bytes)| (bytes.load(Relaxed), *label)).collect();
        table_core::sort::sort_by_key(&mut sizes, |(bytes, _)| std::cmp::Reverse(*bytes));
        let largest = sizes.iter().take(NAMED_OPERATORS).filter(|(bytes, _)| *bytes > 0);
        let lines: String =
            largest.map(|(bytes, label)| format!("- {} in {label}\n", shown(*bytes))).collect();
        let cause = format!(
            "the job's state has outgrown its memory limit of {}:\n{lines}\
             to go on from the last checkpoint, raise 'state.memory-limit', or keep state on disk with the \
             feature `disk` and `SET 'state.backend.type' = 'disk'`; \
             to hold less, let state expire with 'table.exec.state.ttl', or use a window",
            shown(self.limit())
        );
        Error::new(ErrorKind::MemoryLimit, cause)
    }
}

fn shown(bytes: usize) -> String {
    match bytes {
        ..1024 => format!("{bytes} bytes"),
        1024..0x10_0000 => format!("{:.1} KB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MB", bytes as f64 / f64::from(1 << 20)),
    }
}

/// How the states of one operator are kept.
#[derive(Clone)]
pub struct Setup {
    pub store: Arc<StateStore>,
    /// The operator's line in `.explain()`.
    pub label: &'static str,
}

impl Setup {
    /// `None` if there is no limit, and so nothing is measured.
    pub(super) fn account(&self) -> Option<Account> {
        let limit = self.store.limit?;
        let mut operators = lock(&self.store.operators);
        let operator = match operators.iter().find(|(label, _)| *label == self.label) {
            Some((_, bytes)) => bytes.clone(),
            None => operators.push_mut((self.label, Arc::default())).1.clone(),
        };
        self.store.accounts.fetch_add(1, Relaxed);
        let step = LARGEST_STEP.min(limit / 256);
        Some(Account { setup: self.clone(), operator, step, bytes: 0, published: 0 })
    }
}

/// The memory that one state takes.
pub(super) struct Account {
    pub setup: Setup,
    operator: Arc<AtomicUsize>,
    step: usize,
    bytes: usize,
    published: usize,
}

impl Account {
    #[inline]
    pub fn store(&self) -> &Arc<StateStore> {
        &self.setup.store
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// On the memory backend, it fails if the job's state has grown beyond the limit.
    #[inline]
    pub fn set(&mut self, bytes: usize) -> Result<()> {
        self.bytes = bytes;
        if bytes.abs_diff(self.published) <= self.step {
            return Ok(());
        }
        let has_grown = bytes > self.published;
        let (used, store) = (self.publish(), self.store());
        if has_grown && !store.is_on_disk() && used > store.limit() {
            Err(store.full())
        } else {
            Ok(())
        }
    }

    /// Returns what all accounts use.
    fn publish(&mut self) -> usize {
        let change = self.bytes.wrapping_sub(std::mem::replace(&mut self.published, self.bytes));
        self.operator.fetch_add(change, Relaxed);
        self.store().used.fetch_add(change, Relaxed).wrapping_add(change)
    }

    /// An equal part of the cache.
    pub fn fair_share(&self) -> usize {
        self.store().cache_size() / self.store().accounts.load(Relaxed).max(1)
    }

    /// Whether this state should move some of itself to the disk.
    ///
    /// A state acts only while it is in use. So one that has less than its share gives the larger ones time
    /// to make room, and if those are idle it still keeps a quarter of its share.
    #[inline]
    pub fn must_evict(&self) -> bool {
        let (store, cache) = (self.store(), self.store().cache_size());
        let used = store.used.load(Relaxed);
        store.is_on_disk()
            && used > cache
            && (self.bytes > self.fair_share()
                || used - cache > cache / 8 && self.bytes > self.fair_share() / 4)
    }

    /// The error for a value that has to be in memory whole, and does not fit.
    #[cold]
    pub fn key_too_large(&self, bytes: usize) -> Error {
        let cause = format!(
            "one key of {} holds {} that must be in memory together, and the memory limit is {}; \
             raise 'state.memory-limit', or spread the rows over more keys",
            self.setup.label,
            shown(bytes),
            shown(self.store().limit())
        );
        Error::new(ErrorKind::MemoryLimit, cause)
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.bytes = 0;
        self.publish();
        self.store().accounts.fetch_sub(1, Relaxed);
    }
}
