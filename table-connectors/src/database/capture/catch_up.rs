//! The net of the changes that were made while tables were loaded.

use std::collections::{BTreeMap, BTreeSet};

use super::change::Upsert;
use super::{Change, Followed};
use crate::database::{Attempt, Session};

/// That of one table. A snapshot may have any of these changes or none, so only the last of each key can be given.
#[derive(Default)]
pub struct Net {
    cleared: BTreeSet<u32>,
    /// `None` for a row that is deleted.
    rows: BTreeMap<String, Option<Upsert>>,
}

impl Net {
    /// Returns whether it has had to read a row, which may be newer than the log so far.
    pub fn add(
        &mut self,
        change: Change,
        table: &Followed,
        session: &mut dyn Session,
    ) -> Attempt<bool> {
        match change {
            Change::Upsert(upsert) => return self.upsert(upsert, table, session),
            Change::Delete(key) => _ = self.rows.insert(key, None),
            Change::Clear(parts) => {
                self.rows
                    .values_mut()
                    .for_each(|row| _ = row.take_if(|row| parts.contains(&row.part)));
                self.cleared.extend(parts);
            }
            Change::Progress(_) => {}
        }
        Ok(false)
    }

    fn upsert(
        &mut self,
        mut new: Upsert,
        table: &Followed,
        session: &mut dyn Session,
    ) -> Attempt<bool> {
        let old_key = new.old_key.take();
        let earlier = self.rows.insert(old_key.clone().unwrap_or_else(|| new.key.clone()), None);
        // The snapshot has a row that has been there all the time, and so its unchanged values.
        let was_absent = old_key.is_some() || matches!(earlier, Some(None));
        for (value, earlier) in
            new.values.iter_mut().zip(earlier.flatten().into_iter().flat_map(|row| row.values))
        {
            *value = value.take().or(earlier);
        }
        if !(was_absent && new.values.contains(&None)) {
            self.rows.insert(new.key.clone(), Some(new));
            return Ok(false);
        }
        let mut current = None;
        table.selection.look_up(session, &table.real.quoted, &[&new.key], &mut |cells| {
            current = Some(table.loaded(new.part, cells)?);
            Ok(())
        })?;
        self.rows.insert(new.key, current);
        Ok(true)
    }

    /// `stale` are parts whose rows go too, unless a new part has them.
    pub fn into_changes(self, stale: Vec<u32>) -> impl Iterator<Item = Change> {
        let clear = |parts: Vec<u32>| (!parts.is_empty()).then_some(Change::Clear(parts));
        let rows =
            self.rows.into_iter().map(|(key, row)| row.map_or(Change::Delete(key), Change::Upsert));
        clear(Vec::from_iter(self.cleared)).into_iter().chain(rows).chain(clear(stale))
    }
}
