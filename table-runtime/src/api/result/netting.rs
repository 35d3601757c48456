//! Nets the changes of one update by key, also if there are more keys than fit in memory.
//!
//! Keys and rows are bytes here, so that this is compiled once. As in a hybrid hash aggregate, the
//! first keys are netted in memory, and the others are partitioned by their hash and netted in turn.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::RandomState;
use table_core::ChangeKind;
use table_core::sort::sort_by_key;

use crate::Result;
use crate::flow::spill::{MEMORY_LIMIT, Spill};

const PARTITIONS: usize = 8;

/// What the changes of one update do to a key.
pub struct Touched<R> {
    /// The row that it had before them.
    old: Option<R>,
    new: Option<(ChangeKind, R)>,
}

impl<R> Default for Touched<R> {
    fn default() -> Self {
        Self { old: None, new: None }
    }
}

impl<R> Touched<R> {
    #[inline]
    pub fn apply(&mut self, kind: ChangeKind, row: impl FnOnce() -> Result<R>) -> Result<()> {
        if !kind.is_retraction() {
            let kind = if self.old.is_some() { ChangeKind::UpdateAfter } else { kind };
            self.new = Some((kind, row()?));
        } else if self.new.take().is_none() {
            self.old = Some(row()?);
        }
        Ok(())
    }

    /// The change that sets the key's row, if it has one now.
    #[inline]
    pub fn take_upsert(&mut self) -> Option<(ChangeKind, R)> {
        self.new.take().inspect(|_| self.old = None)
    }

    /// The change that deletes the key's row. It follows [`Touched::take_upsert`].
    #[inline]
    pub fn take_deletion(&mut self) -> Option<(ChangeKind, R)> {
        self.old.take().map(|row| (ChangeKind::Delete, row))
    }
}

/// A change's number in its update, its key, its kind and its row.
type Logged = (u64, Vec<u8>, ChangeKind, Vec<u8>);

/// The number of a key's first change, and the kind and the row of its netted change.
pub type Netted = (u64, ChangeKind, Vec<u8>);

/// Adds a change that has not fitted in memory to the log of its update.
pub fn append(log: &mut Spill, key: Vec<u8>, kind: ChangeKind, row: Vec<u8>) -> Result<()> {
    log.push::<Logged>(&(log.len() as u64, key, kind, row))
}

/// Returns the upserts and the deletions as [`Netted`], each in the order of their keys' first changes.
pub fn net(mut log: Spill) -> Result<[Spill; 2]> {
    let (mut table, mut bytes) = (HashMap::<_, (u64, Touched<_>)>::default(), 0);
    let (mut partitions, hasher) = (<[Spill; PARTITIONS]>::default(), RandomState::default());
    while let Some(change) = log.pop::<Logged>()? {
        if !table.contains_key(&change.1) {
            if bytes >= MEMORY_LIMIT {
                partitions[hasher.hash_one(&change.1) as usize % PARTITIONS].push(&change)?;
                continue;
            }
            bytes += 2 * size_of::<Logged>() + change.1.len() + change.3.len();
        }
        let (number, key, kind, row) = change;
        table.entry(key).or_insert((number, Touched::default())).1.apply(kind, || Ok(row))?;
    }
    // The keys in the table came before all others.
    let (mut first_keys, mut netted) =
        (Vec::from_iter(table.into_values()), <[Spill; 2]>::default());
    sort_by_key(&mut first_keys, |(number, _)| *number);
    for (number, mut touched) in first_keys {
        for (change, out) in
            [touched.take_upsert(), touched.take_deletion()].into_iter().zip(&mut netted)
        {
            change.map_or(Ok(()), |(kind, row)| out.push::<Netted>(&(number, kind, row)))?;
        }
    }
    let (mut upserts, mut deletions) = (Vec::new(), Vec::new());
    for partition in partitions.into_iter().filter(|partition| !partition.is_empty()) {
        let [own_upserts, own_deletions] = net(partition)?;
        upserts.push(own_upserts);
        deletions.push(own_deletions);
    }
    merge(upserts, &mut netted[0])?;
    merge(deletions, &mut netted[1])?;
    Ok(netted)
}

fn merge(mut runs: Vec<Spill>, out: &mut Spill) -> Result<()> {
    let mut heads = runs.iter_mut().map(Spill::pop::<Netted>).collect::<Result<Vec<_>>>()?;
    while let Some((_, first)) =
        heads.iter().enumerate().filter_map(|(at, head)| Some((head.as_ref()?.0, at))).min()
    {
        let head = std::mem::replace(&mut heads[first], runs[first].pop()?);
        head.iter().try_for_each(|netted| out.push(netted))?;
    }
    Ok(())
}
