//! An operator as its checkpoints see it, wherever its copies run.

use crate::state::{Extent, KeyMask, OperatorState, Resume, Snapshot, StateSchema};
use crate::{Result, Summary};

/// The copies that an operator has on workers.
pub trait WorkerCopies {
    /// Whether the caller's own copy takes rows too.
    fn runs_in_caller(&self) -> bool;

    /// Whether each copy has only the keys of its worker's key groups.
    fn is_partitioned(&self) -> bool;

    /// What they have last saved, together.
    fn snapshot(&self) -> Snapshot<'_>;

    /// Sets each worker's key groups aside for it, until the workers start.
    fn restore(&mut self, saved: &Snapshot<'_>);

    fn resume(&mut self, event: Resume);

    /// Adds their last figures, and returns the size of their state.
    fn report(&self, summary: &mut Summary) -> u64;
}

pub(crate) struct OperatorCopies<'a> {
    pub local: &'a mut dyn OperatorState,
    pub on_workers: Option<&'a mut dyn WorkerCopies>,
}

impl OperatorCopies<'_> {
    fn runs_here(&self) -> bool {
        self.on_workers.as_ref().is_none_or(|copies| copies.runs_in_caller())
    }

    pub fn schemas(&mut self) -> Vec<StateSchema> {
        self.local.schemas()
    }

    pub fn save(&mut self, key_mask: KeyMask, out: &mut Vec<u8>) -> Result<()> {
        let mut snapshot = Snapshot::default();
        if self.runs_here() {
            snapshot = self.local.snapshot(key_mask, Extent::Whole)?;
        }
        if let Some(copies) = &self.on_workers {
            snapshot.append(copies.snapshot());
        }
        snapshot.write(out);
        Ok(())
    }

    /// If it fails, the operator stays as it was. `needs_trial` says that records of the right
    /// schema may still be refused, as a user's aggregate can do, which must be known before the workers start.
    pub fn restore(
        &mut self,
        saved: &Snapshot<'_>,
        key_mask: KeyMask,
        needs_trial: bool,
    ) -> Result<()> {
        let local = &mut *self.local;
        let Some(copies) = &mut self.on_workers else { return local.restore(saved) };
        if copies.runs_in_caller() {
            local.restore(saved)?;
            copies.restore(saved);
        } else if needs_trial || copies.is_partitioned() && saved.key_mask != key_mask {
            // Only the operator can read the keys, to put them into their groups.
            let empty = local.snapshot(key_mask, Extent::Whole)?;
            local.restore(saved)?;
            copies.restore(&local.snapshot(key_mask, Extent::Whole)?);
            local.load(&empty)?;
        } else {
            local.check(saved)?;
            copies.restore(saved);
        }
        Ok(())
    }

    pub fn resume(&mut self, event: Resume) -> Result<()> {
        self.on_workers.iter_mut().for_each(|copies| copies.resume(event));
        self.local.resume(event)
    }

    /// Adds its figures, and returns the size of its state.
    pub fn report(&mut self, summary: &mut Summary) -> u64 {
        let mut size = self.on_workers.as_ref().map_or(0, |copies| copies.report(summary));
        if self.runs_here() {
            self.local.report(summary);
            size += self.local.size();
        }
        size
    }
}
