//! An operator as its checkpoints see it, wherever its copies run.

use crate::state::saved::{Share, Snapshot};
use crate::state::{KeyMask, OperatorState, Precision, Resume};
use crate::{Result, Summary};
use table_core::persist::Persist;

/// The copies that an operator has on workers.
pub trait WorkerCopies {
    /// Whether the caller's own copy takes rows too.
    fn runs_in_caller(&self) -> bool;

    /// What they have last saved, together.
    fn snapshot(&self) -> Snapshot;

    /// Sets each worker's part of `share` aside for it, until the workers start.
    fn restore(&mut self, saved: &Snapshot, share: Share) -> Result<()>;

    fn resume(&mut self, event: Resume);

    /// Adds their last figures, and returns the size of their state.
    fn report(&self, summary: &mut Summary) -> u64;
}

pub(crate) struct OperatorCopies<'a> {
    pub local: &'a mut dyn OperatorState,
    pub on_workers: Option<&'a mut dyn WorkerCopies>,
}

impl OperatorCopies<'_> {
    pub fn runs_here(&self) -> bool {
        self.on_workers.as_ref().is_none_or(|copies| copies.runs_in_caller())
    }

    pub fn save(&mut self, key_mask: KeyMask, out: &mut Vec<u8>) {
        let mut snapshot =
            if self.runs_here() { self.local.snapshot(key_mask) } else { Snapshot::default() };
        if let Some(copies) = &self.on_workers {
            snapshot.append(&copies.snapshot());
        }
        snapshot.store(out);
    }

    /// If it fails, the operator stays as it was. `needs_trial` says that records of the right
    /// schema may still be refused, as a user's aggregate can do, which must be known before the workers start.
    pub fn restore(&mut self, saved: &Snapshot, share: Share, needs_trial: bool) -> Result<()> {
        if self.runs_here() {
            self.local.restore(saved, share)?;
        } else {
            self.local.check(saved)?;
            if needs_trial {
                self.local.try_records(saved)?;
            }
        }
        self.on_workers.as_mut().map_or(Ok(()), |copies| copies.restore(saved, share))
    }

    pub fn resume(&mut self, event: Resume) -> Result<()> {
        self.on_workers.iter_mut().for_each(|copies| copies.resume(event));
        self.local.resume(event)
    }

    /// Adds its figures, and returns the size of its state.
    pub fn report(&mut self, summary: &mut Summary, precision: Precision) -> u64 {
        let mut size = self.on_workers.as_ref().map_or(0, |copies| copies.report(summary));
        if self.runs_here() {
            self.local.report(summary, precision);
            size += self.local.size();
        }
        size
    }
}
