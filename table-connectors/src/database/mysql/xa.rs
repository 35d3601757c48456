//! The branches of XA transactions. The log has their rows when they are prepared, and only later whether they count.

use std::collections::HashMap;

use crate::database::capture::{Event, Followed, Position};

#[derive(Default)]
pub struct Branches {
    open: Option<Branch>,
    /// By their ids, as statements write them. They outlast a connection.
    prepared: HashMap<String, Branch>,
}

#[derive(Default)]
struct Branch {
    id: String,
    events: Vec<Event>,
    /// For each table, the number of the load that the rows were decoded for.
    loads: Vec<u32>,
}

fn load_of(table: &Followed) -> u32 {
    table.progress.parts[0].number
}

impl Branches {
    pub fn start(&mut self) {
        self.open = Some(Branch::default());
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn hold(&mut self, events: impl Iterator<Item = Event>) {
        self.open.get_or_insert_default().events.extend(events);
    }

    /// The open one has been cut off.
    pub fn abandon(&mut self) {
        self.open = None;
    }

    /// Returns the events that count from `position` on. `statement` is what follows `xa`, in small letters.
    pub fn run(&mut self, statement: &str, tables: &[Followed], position: Position) -> Vec<Event> {
        match statement.split_once(' ').unwrap_or_default() {
            ("start", _) => self.start(),
            ("end", id) => self.open.iter_mut().for_each(|open| open.id = id.to_owned()),
            ("rollback", id) => _ = self.prepared.remove(id),
            ("commit", id) => return committed(self.prepared.remove(id), tables, position),
            _ => {}
        }
        Vec::new()
    }

    /// The same for the event that ends the open one.
    pub fn prepare(
        &mut self,
        is_one_phase: bool,
        tables: &[Followed],
        position: Position,
    ) -> Vec<Event> {
        let Some(mut branch) = self.open.take() else { return Vec::new() };
        branch.loads = tables.iter().map(load_of).collect();
        if is_one_phase {
            return committed(Some(branch), tables, position);
        }
        self.prepared.insert(branch.id.clone(), branch);
        Vec::new()
    }
}

/// A branch that was prepared before the job began to read may have changed any table.
fn committed(branch: Option<Branch>, tables: &[Followed], position: Position) -> Vec<Event> {
    let lacks_it = |at: &usize| tables[*at].is_loaded_before(position);
    let Some(Branch { events, loads, .. }) = branch else {
        return (0..tables.len()).filter(lacks_it).map(Event::Reload).collect();
    };
    let counting = |event| match event {
        Event::Change(at, _) | Event::Reload(at) if !lacks_it(&at) => None,
        Event::Change(at, _) if loads[at] != load_of(&tables[at]) => Some(Event::Reload(at)),
        event => Some(event),
    };
    events.into_iter().filter_map(counting).collect()
}
