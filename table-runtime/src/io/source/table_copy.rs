//! The rows that a source has given, by their keys. With them it turns a database's log, which may lack the old
//! row and the values that have not changed, into exact retractions.

use table_core::persist::Persist;
use table_core::{ChangeKind, Lend, Value};

use super::{ReaderOutput, Saved};
use crate::state::saved::{Conversion, Origin, Projection, Share, Snapshot};
use crate::state::{Fate, OperatorState, Packed, Values};
use crate::{Error, ErrorKind, Result};

/// It is state as an operator's is, so it can be on disk, and a checkpoint writes only what has changed.
#[derive(Default)]
pub struct TableCopy<R: Value> {
    /// Each with the number of the part of the table that has it.
    rows: Values<String, (Packed<R>, u32)>,
    new: R,
}

impl<R: Value> TableCopy<R> {
    /// `change` gets the row that `old_key` or else `key` has, and is told whether there was one.
    pub fn upsert(
        &mut self,
        (key, old_key): (&str, Option<&str>),
        part: u32,
        change: impl FnOnce(&mut R, bool) -> Result<()>,
        output: &mut impl ReaderOutput<R>,
    ) -> Result<()> {
        let mut slot = self.rows.find(old_key.unwrap_or(key))?;
        slot.inspect(|&slot| self.new.assign(self.rows.get(slot).0.lend()));
        change(&mut self.new, slot.is_some())?;
        if let Some(old_key) = old_key {
            self.delete(old_key, output)?;
            slot = self.rows.find(key)?;
        }
        let new = self.new.lend();
        let Some(slot) = slot else {
            self.rows.insert(key, (Packed::new(new), part))?;
            return output.push(ChangeKind::Insert, new);
        };
        let (old, old_part) = self.rows.get(slot);
        if !R::same(old.lend(), new) {
            output.push(ChangeKind::UpdateBefore, old.lend())?;
            output.push(ChangeKind::UpdateAfter, new)?;
        } else if *old_part == part {
            return Ok(());
        }
        let (row, own_part) = self.rows.get_mut(slot)?;
        row.assign(new);
        *own_part = part;
        Ok(())
    }

    pub fn delete(&mut self, key: &str, output: &mut impl ReaderOutput<R>) -> Result<()> {
        let Some(slot) = self.rows.find(key)? else { return Ok(()) };
        output.push(ChangeKind::Delete, self.rows.get(slot).0.lend())?;
        self.rows.remove(slot).map(drop)
    }

    pub fn clear(&mut self, parts: &[u32], output: &mut impl ReaderOutput<R>) -> Result<()> {
        self.rows.sweep(false, &mut |(row, part)| match parts.contains(part) {
            true => output.push(ChangeKind::Delete, row.lend()).map(|()| Fate::Removed),
            false => Ok(Fate::Same),
        })
    }

    pub fn state(&mut self) -> &mut dyn OperatorState {
        &mut self.rows
    }

    /// `columns` are the names of those of a row.
    pub fn save(&mut self, columns: &[String], out: &mut Vec<u8>) {
        columns.to_vec().store(out);
        self.state().snapshot(0).store(out);
    }

    /// The job may read fewer columns by now, or wider ones.
    pub fn restore(&mut self, columns: &[String], saved: Saved<'_>) -> Result<()> {
        restore(self.state(), columns, saved)
    }
}

fn restore(state: &mut dyn OperatorState, columns: &[String], saved: Saved<'_>) -> Result<()> {
    let mut bytes = saved.bytes;
    let stored = Vec::<String>::load(&mut bytes).ok_or_else(Saved::mismatch)?;
    let refusal = |cause: String| Error::new(ErrorKind::Checkpoint, cause);
    let origin = |name: &String| {
        let lacks =
            || refusal(format!("it holds rows without `{name}`, which the query reads now"));
        stored.iter().position(|own| own == name).map(Origin::Saved).ok_or_else(lacks)
    };
    let mut origins = columns.iter().map(origin).collect::<Result<Vec<_>>>()?;
    let mut conversion = Conversion::default();
    if columns.len() < stored.len() {
        // The number of the part stands after the columns.
        origins.push(Origin::Saved(stored.len()));
        conversion.inputs.push(Projection { saved: stored.len() + 1, origins });
    } else if columns != stored {
        return Err(refusal("it holds rows whose columns now have another order".to_owned()));
    }
    let mut snapshot = Snapshot::read(bytes, saved.chains)?;
    snapshot.convert(&state.schemas(), &conversion)?;
    state.restore(&snapshot, Share { has_chains: true, ..Share::WHOLE })
}
