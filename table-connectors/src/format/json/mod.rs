//! The `json` format: an object on each line, or an array of them.

mod cell;
mod debezium;
mod split;

use cell::JsonCell;
pub use debezium::Debezium;
use table_core::connector::{Options, json};
use table_core::{ChangeKind, parse};
use table_runtime::source::{Feed, Scan};
use table_runtime::{Error, ErrorKind, LossKind, Result, excerpt};

use super::record::Damage;
use super::{Decoded, Format, FromRecord, Lines};

pub struct Json {
    scan: Scan,
    needs_all_fields: bool,
    /// For each column that the query reads, where its value is in the object.
    values: Vec<Option<std::ops::Range<usize>>>,
    damage: Damage,
}

impl Format for Json {
    fn new(options: &Options, scan: Scan) -> Self {
        Self {
            needs_all_fields: options.flag(json::FAIL_ON_MISSING),
            values: vec![None; scan.columns.len()],
            damage: Damage { is_ignored: options.flag(json::IGNORE_ERRORS), records: 0 },
            scan,
        }
    }

    #[inline]
    fn decode<R: FromRecord>(
        &mut self,
        lines: &mut Lines,
        scratch: &mut R,
        feed: &mut impl Feed<R>,
    ) -> Result<Decoded> {
        let Some(line) = lines.take_line().map(parse::trim) else { return Ok(Decoded::NeedsMore) };
        match line.as_bytes().first() {
            None => {}
            Some(b'[') => match split::elements(line) {
                Ok(objects) => objects.into_iter().try_for_each(|object| {
                    self.object(object, ChangeKind::Insert, scratch, feed)
                })?,
                Err(error) => self.damage.skip(malformed(line, &error))?,
            },
            Some(_) => self.object(line, ChangeKind::Insert, scratch, feed)?,
        }
        Ok(Decoded::Record)
    }

    fn losses(&self) -> Vec<(LossKind, u64)> {
        vec![(LossKind::Damaged, self.damage.records)]
    }
}

impl Json {
    fn object<R: FromRecord>(
        &mut self,
        object: &str,
        kind: ChangeKind,
        scratch: &mut R,
        feed: &mut impl Feed<R>,
    ) -> Result<()> {
        if let Err(error) = self.locate_values(object) {
            return self.damage.skip(error);
        }
        let cell = |column: usize| JsonCell {
            json: self.values[column].clone().map_or("null", |range| &object[range]),
            kind: &self.scan.columns[column].1.data_type().kind,
        };
        self.damage
            .decode(&self.scan.columns, cell, false, scratch)?
            .map_or(Ok(()), |row| feed.push(kind, row))
    }

    fn locate_values(&mut self, object: &str) -> Result<()> {
        let columns = &self.scan.columns;
        self.values.fill(None);
        // Keys mostly come in the order of the columns, so the search starts after the last one.
        let mut expected = 0;
        split::members(object, |key, value| {
            let mut candidates = (expected..columns.len()).chain(0..expected);
            if let Some(column) = candidates.find(|&column| columns[column].1.name() == key) {
                let start = value.as_ptr().addr() - object.as_ptr().addr();
                (self.values[column], expected) = (Some(start..start + value.len()), column + 1);
            }
        })
        .map_err(|error| malformed(object, &error))?;
        match self.values.iter().position(Option::is_none).filter(|_| self.needs_all_fields) {
            Some(missing) => Err(Error::new(ErrorKind::Data, "the object has no such field")
                .with_column(columns[missing].1.name())),
            None => Ok(()),
        }
    }
}

#[cold]
fn malformed(line: &str, error: &serde_json::Error) -> Error {
    let detail = error.to_string().replace(" at line 1 column ", " at byte ");
    let cause = format!("{} is no JSON object on one line: {detail}", excerpt(line));
    Error::new(ErrorKind::Data, cause).with_value(line)
}
