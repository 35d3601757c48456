//! An external merge sort, which can also serve as a priority queue.

use std::cmp::Ordering;
use std::sync::Arc;

use table_core::persist::Persist;

use crate::Result;
use crate::flow::spill::Spill;
use crate::state::StateStore;

/// So many runs of one level become one of the next. Each run has a file and a block in memory.
const FAN_IN: usize = 32;

type Compare<T> = Arc<dyn Fn(&T, &T) -> Ordering + Send + Sync>;

/// Sorted runs in files, which give their least item. Of equal items, the one that was added first comes first.
pub struct SortedRuns<T> {
    store: Arc<StateStore>,
    compare: Compare<T>,
    /// The run with the least head comes last.
    runs: Vec<Box<SortedRun<T>>>,
    added: u64,
    len: usize,
}

struct SortedRun<T> {
    head: T,
    rest: Spill,
    /// How often its items have been merged.
    level: u32,
    age: u64,
}

impl<T: Persist> SortedRuns<T> {
    pub fn new(store: Arc<StateStore>, compare: Compare<T>) -> Self {
        Self { store, compare, runs: Vec::new(), added: 0, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn first(&self) -> Option<&T> {
        self.runs.last().map(|run| &run.head)
    }

    pub fn pop(&mut self) -> Result<Option<T>> {
        let Some(mut run) = self.runs.pop() else { return Ok(None) };
        self.len -= 1;
        let Some(next) = run.rest.pop()? else { return Ok(Some(run.head)) };
        let head = std::mem::replace(&mut run.head, next);
        self.insert(run);
        Ok(Some(head))
    }

    fn insert(&mut self, run: Box<SortedRun<T>>) {
        let is_later = |other: &SortedRun<T>| {
            (self.compare)(&other.head, &run.head).then(other.age.cmp(&run.age)).is_gt()
        };
        let at = self.runs.partition_point(|other| is_later(other));
        self.runs.insert(at, run);
    }

    /// Adds a run, whose items `next` gives in order.
    pub fn add(&mut self, next: &mut dyn FnMut() -> Result<Option<T>>) -> Result<()> {
        self.added += 1;
        self.write(next, 0)?;
        let mut level = 0;
        while self.runs.iter().filter(|run| run.level == level).count() >= FAN_IN {
            // The runs of the higher levels are all older, so the merged run is again the youngest.
            let mut merged = self.take_where(|run| run.level == level);
            level += 1;
            self.write(&mut || merged.pop(), level)?;
        }
        Ok(())
    }

    /// Shows all items in order, and keeps them.
    pub fn for_each(&mut self, visit: &mut dyn FnMut(&T) -> Result<()>) -> Result<()> {
        let level = self.runs.iter().map(|run| run.level).max().unwrap_or(0);
        let mut all = self.take_where(|_| true);
        self.write(&mut || all.pop()?.map(|item| visit(&item).map(|()| item)).transpose(), level)
    }

    fn take_where(&mut self, is_taken: impl Fn(&SortedRun<T>) -> bool) -> Self {
        let runs: Vec<_> = self.runs.extract_if(.., |run| is_taken(run)).collect();
        let len = runs.iter().map(|run| run.rest.len() + 1).sum();
        self.len -= len;
        Self { runs, len, ..Self::new(self.store.clone(), self.compare.clone()) }
    }

    fn write(&mut self, next: &mut dyn FnMut() -> Result<Option<T>>, level: u32) -> Result<()> {
        let Some(head) = next()? else { return Ok(()) };
        let mut rest = self.store.spill();
        while let Some(item) = next()? {
            rest.push(&item)?;
        }
        rest.shrink()?;
        self.len += rest.len() + 1;
        self.insert(Box::new(SortedRun { head, rest, level, age: self.added }));
        Ok(())
    }
}

/// Sorts any number of items within a given memory.
pub struct Sorter<T> {
    items: Vec<T>,
    bytes: usize,
    allowance: usize,
    runs: SortedRuns<T>,
}

impl<T: Persist> Sorter<T> {
    pub fn new(store: Arc<StateStore>, allowance: usize, compare: Compare<T>) -> Self {
        Self { items: Vec::new(), bytes: 0, allowance, runs: SortedRuns::new(store, compare) }
    }

    pub fn push(&mut self, item: T) -> Result<()> {
        self.bytes += size_of::<T>() + item.heap_size();
        self.items.push(item);
        if self.bytes > self.allowance { self.write_run() } else { Ok(()) }
    }

    fn write_run(&mut self) -> Result<()> {
        self.bytes = 0;
        self.items.sort_by(&*self.runs.compare);
        let mut items = self.items.drain(..);
        self.runs.add(&mut || Ok(items.next()))
    }

    pub fn finish(mut self) -> Result<SortedRuns<T>> {
        self.write_run().map(|()| self.runs)
    }
}
