//! The messages of PostgreSQL's plugin `pgoutput`, in its first version.

use std::collections::HashMap;

use super::wire::{self, Fields};
use crate::database::capture::{Cell, Change, Event, Followed, Position, START_ANEW};
use crate::database::{Attempt, Failure};

/// From 1970 to 2000, from which the server counts.
const EPOCH_MILLIS: i64 = 946_684_800_000;

#[derive(Default)]
pub struct Decoder {
    /// By its oid, the tables that read each relation. Two declarations can name the same.
    relations: HashMap<u32, Vec<Reading>>,
    /// Where the transaction under way commits, and when.
    commit: Option<(Position, i64)>,
}

struct Reading {
    table: usize,
    part: u32,
    /// The changes before this are in the part's snapshot, and may be of other columns.
    from: Position,
    /// For each column that the table fetches, where the relation has it.
    places: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Null,
    Unchanged,
    Text(&'a [u8]),
}

impl Decoder {
    pub fn is_in_transaction(&self) -> bool {
        self.commit.is_some()
    }

    pub fn decode(
        &mut self,
        mut fields: Fields<'_>,
        tables: &[Followed],
        events: &mut Vec<Event>,
    ) -> Attempt<()> {
        match fields.u8()? {
            b'B' => {
                let (position, micros) =
                    (Position::in_only_file(fields.u64()?), fields.u64()?.cast_signed());
                self.commit = Some((position, micros / 1000 + EPOCH_MILLIS));
            }
            b'C' => {
                let (_flags, _start, end) = (fields.u8()?, fields.u64()?, fields.u64()?);
                self.commit = None;
                events.push(Event::Boundary(Position::in_only_file(end)));
            }
            b'R' => {
                self.note_relation(fields, tables)?;
                // It comes after each change to a table's definition, and before the first row of a new partition.
                events.push(Event::Survey);
            }
            b'I' | b'U' | b'D' => self.decode_row(fields, tables, events)?,
            b'T' => {
                let (count, _options) = (fields.u32()?, fields.u8()?);
                for _ in 0..count {
                    let cleared = self.readings(fields.u32()?);
                    events.extend(
                        cleared.map(|own| Event::Change(own.table, Change::Clear(vec![own.part]))),
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn readings(&self, oid: u32) -> impl Iterator<Item = &Reading> {
        let all = self.relations.get(&oid).into_iter().flatten();
        all.filter(|reading| self.commit.is_some_and(|(position, _)| position >= reading.from))
    }

    fn note_relation(&mut self, mut fields: Fields<'_>, tables: &[Followed]) -> Attempt<()> {
        let (oid, _schema, _name, _identity) =
            (fields.u32()?, fields.name()?, fields.name()?, fields.u8()?);
        let mut names = Vec::new();
        for _ in 0..fields.u16()? {
            let (_is_key, name, _type_and_modifier) = (fields.u8()?, fields.name()?, fields.u64()?);
            names.push(name);
        }
        let reading = |(table, own): (usize, &Followed)| {
            let part = own.progress.parts.iter().find(|part| part.oid == oid)?;
            let places = own
                .selection
                .columns
                .iter()
                .map(|column| names.iter().position(|name| *name == column.name));
            Some(Reading { table, part: part.number, from: part.from?, places: places.collect() })
        };
        self.relations.insert(oid, tables.iter().enumerate().filter_map(reading).collect());
        Ok(())
    }

    /// The old row is there if the key has changed, and then has only that, unless the replica identity is full.
    fn decode_row(
        &self,
        mut fields: Fields<'_>,
        tables: &[Followed],
        events: &mut Vec<Event>,
    ) -> Attempt<()> {
        let oid = fields.u32()?;
        let (mut old, mut new) = (None, None);
        while !fields.0.is_empty() {
            let row = if fields.u8()? == b'N' { &mut new } else { &mut old };
            *row = Some(tuple(&mut fields)?);
        }
        for reading in self.readings(oid) {
            let table = &tables[reading.table];
            let old = old.as_deref().map(|row| reading.cells(row, table)).transpose()?;
            let new = new.as_deref().map(|row| reading.cells(row, table)).transpose()?;
            let time = self.commit.map_or(0, |(_, time)| time);
            events.push(Event::Change(
                reading.table,
                table.change(reading.part, old.as_deref(), new, time)?,
            ));
        }
        Ok(())
    }
}

impl Reading {
    fn cells<'a>(&self, row: &[Value<'a>], table: &Followed) -> Attempt<Vec<Cell<'a>>> {
        let cell = |(at, place): (usize, &Option<usize>)| match place
            .and_then(|place| row.get(place))
        {
            Some(Value::Null) => Ok(Cell::Null),
            Some(Value::Unchanged) => Ok(Cell::Unchanged),
            Some(Value::Text(bytes)) => wire::text(bytes).map(Cell::Text),
            None => Err(Failure::fatal(format!(
                "the log has a change of {} without `{}`, which the publication leaves out or which had another name \
                 then; {START_ANEW}",
                table.real.quoted, table.selection.columns[at].name
            ))),
        };
        self.places.iter().enumerate().map(cell).collect()
    }
}

fn tuple<'a>(fields: &mut Fields<'a>) -> Attempt<Vec<Value<'a>>> {
    let count = fields.u16()?;
    let mut values = Vec::with_capacity(count.into());
    for _ in 0..count {
        values.push(match fields.u8()? {
            b'n' => Value::Null,
            b'u' => Value::Unchanged,
            b't' => Value::Text(fields.counted()?.unwrap_or_default()),
            _ => return Err(Failure::protocol()),
        });
    }
    Ok(values)
}
