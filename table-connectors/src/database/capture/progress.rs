//! How far a table has been loaded. Checkpoints have it.

use super::Position;
use crate::database::{RealColumn, RealTable};

#[derive(Clone, Default)]
pub struct Progress {
    pub parts: Vec<Part>,
    /// The numbers of the parts that are gone. Their rows go once the new ones are loaded.
    pub stale: Vec<u32>,
    next_number: u32,
    /// All of the table's, as they were when it was last loaded whole.
    pub columns: Vec<StoredColumn>,
    /// The names of those of its key.
    pub key: Vec<String>,
    /// See [`Log::subscription`](super::Log::subscription).
    pub subscription: String,
    /// Whether its rows are those at the job's position in the log.
    pub is_whole: bool,
}

/// A partition, or a table that has none, from one load to the next.
#[derive(Clone)]
pub struct Part {
    pub number: u32,
    pub oid: u32,
    pub version: String,
    /// Its snapshot has all changes before this. `None` until that is begun.
    pub from: Option<Position>,
    /// That of the last row of its snapshot so far.
    pub last_key: Option<String>,
    pub is_loaded: bool,
}

#[derive(Clone, PartialEq)]
pub struct StoredColumn {
    pub name: String,
    pub definition: String,
    pub variant: String,
}

table_core::persist! {
    [] Progress { parts, stale, next_number, columns, key, subscription, is_whole }
    [] Part { number, oid, version, from, last_key, is_loaded }
    [] StoredColumn { name, definition, variant }
}

impl StoredColumn {
    pub fn of(RealColumn { name, definition, variant, .. }: &RealColumn) -> Self {
        Self { name: name.clone(), definition: definition.clone(), variant: variant.clone() }
    }
}

impl Progress {
    /// Whether its parts are the first that it has had.
    pub fn is_new(&self) -> bool {
        self.next_number as usize == self.parts.len()
            && self.parts.iter().all(|part| part.from.is_none())
    }

    /// Has all its rows loaded again.
    pub fn reload(&mut self) {
        self.stale.extend(self.parts.drain(..).map(|part| part.number));
        self.is_whole = false;
    }

    /// Takes the parts that the table has now. Returns whether those are others.
    pub fn update_parts(&mut self, table: &RealTable) -> bool {
        let before = (self.stale.len(), self.next_number);
        let gone = self.parts.extract_if(.., |part| {
            !table.parts.iter().any(|real| real.oid == part.oid && real.version == part.version)
        });
        self.stale.extend(gone.map(|part| part.number));
        for real in &table.parts {
            if self.parts.iter().all(|part| part.oid != real.oid) {
                let (number, oid, version) = (self.next_number, real.oid, real.version.clone());
                self.parts.push(Part {
                    number,
                    oid,
                    version,
                    from: None,
                    last_key: None,
                    is_loaded: false,
                });
                self.next_number += 1;
            }
        }
        let has_changed = before != (self.stale.len(), self.next_number);
        self.is_whole &= !has_changed;
        has_changed
    }
}
