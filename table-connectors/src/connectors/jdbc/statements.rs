//! The statements that write a batch. Each value is bound, and each name is quoted.

use table_runtime::{Error, ErrorKind, Result};

use super::batch::Batch;
use crate::database::{Attempt, ColumnType, Dialect, RealColumn, RealTable, Session, lines, text};

/// Either server takes no more parameters.
const MOST_PARAMETERS: usize = u16::MAX as usize;
const MOST_ROWS: usize = 256;
const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Step {
    Delete,
    Write,
}

pub struct Statements<'a> {
    dialect: Dialect,
    table: &'a str,
    columns: Vec<&'a RealColumn>,
    key: Vec<&'a RealColumn>,
}

impl<'a> Statements<'a> {
    pub fn new(dialect: Dialect, table: &'a RealTable, batch: &Batch) -> Result<Self> {
        let column = |name: &String| {
            let cause = || {
                format!(
                    "the last checkpoint has rows for `{name}`; add that column again until they are written"
                )
            };
            table
                .find(name)
                .map(|at| &table.columns[at])
                .ok_or_else(|| Error::new(ErrorKind::Output, cause()))
        };
        let columns = batch.columns.iter().map(column).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            dialect,
            table: &table.quoted,
            key: batch.key.iter().map(|&at| columns[at]).collect(),
            columns,
        })
    }

    /// Fails for a time that has more digits than its column, since either server would round it without a word.
    pub fn check_times(&self, rows: &str) -> Result<()> {
        if !self.columns.iter().any(|column| text::is_rounded("0.000001", &column.kind)) {
            return Ok(());
        }
        for row in rows.split_terminator('\n') {
            let mut cells = lines::cells(row).zip(&self.columns);
            if let Some((_, column)) = cells.find(|(cell, own)| {
                cell.as_ref().is_some_and(|own_text| text::is_rounded(own_text, &own.kind))
            }) {
                let cause = format!(
                    "the row {} has a time that {} would round; give the column more digits",
                    lines::shown(row),
                    column.definition
                );
                return Err(Error::new(ErrorKind::Output, cause).with_column(&column.name));
            }
        }
        Ok(())
    }

    /// The lines of each statement.
    pub fn chunks<'l>(&self, all: &'l str) -> impl Iterator<Item = Vec<&'l str>> + use<'l> {
        let (mut lines, most) =
            (all.split_terminator('\n'), MOST_ROWS.min(MOST_PARAMETERS / (2 * self.columns.len())));
        std::iter::from_fn(move || {
            let (mut chunk, mut bytes) = (Vec::new(), 0);
            while chunk.len() < most
                && bytes < MOST_BYTES
                && let Some(line) = lines.next()
            {
                bytes += line.len();
                chunk.push(line);
            }
            (!chunk.is_empty()).then_some(chunk)
        })
    }

    pub fn run_all(&self, batch: &Batch, session: &mut dyn Session) -> Attempt<()> {
        self.chunks(&batch.deleted_keys)
            .try_for_each(|chunk| self.run(Step::Delete, &chunk, session))?;
        if self.key.is_empty()
            && let Some(copied) = session.copy(&self.target(), &batch.rows)
        {
            return copied;
        }
        self.chunks(&batch.rows).try_for_each(|chunk| self.run(Step::Write, &chunk, session))
    }

    pub fn run(&self, step: Step, lines: &[&str], session: &mut dyn Session) -> Attempt<()> {
        let (sql, columns, times) = match step {
            Step::Write => (self.insert(lines.len()), &self.columns, 1),
            Step::Delete if self.is_key_folded() => {
                (self.delete_exactly(lines.len()), &self.key, 2)
            }
            Step::Delete => (self.delete(lines.len()), &self.key, 1),
        };
        let cells: Vec<_> = lines.iter().flat_map(|line| lines::cells(line)).collect();
        let kinds = columns.iter().map(|column| &column.kind).cycle();
        session.execute(
            &sql,
            &Vec::from_iter(cells.iter().map(Option::as_deref).zip(kinds)).repeat(times),
        )
    }

    fn names(
        &self,
        columns: &[&RealColumn],
        shown: impl Fn(String, &RealColumn) -> String,
    ) -> String {
        Vec::from_iter(columns.iter().map(|column| shown(self.dialect.quote(&column.name), column)))
            .join(", ")
    }

    fn target(&self) -> String {
        format!("{} ({})", self.table, self.names(&self.columns, |name, _| name))
    }

    /// MySQL takes `a` and `A` for the same key, unless the column has a binary collation.
    fn is_key_folded(&self) -> bool {
        self.dialect == Dialect::MySql
            && self.key.iter().any(|column| column.kind == ColumnType::Text)
    }

    fn delete(&self, rows: usize) -> String {
        let wanted = self.dialect.placeholders(rows, self.key.len(), 0);
        format!(
            "DELETE FROM {} WHERE ({}) IN ({wanted})",
            self.table,
            self.names(&self.key, |name, _| name)
        )
    }

    fn delete_exactly(&self, rows: usize) -> String {
        let wanted = self.dialect.placeholders(rows, self.key.len(), 0);
        format!("{} AND ({}) IN ({wanted})", self.delete(rows), self.names(&self.key, exactly))
    }

    fn insert(&self, rows: usize) -> String {
        // As with `COPY`, a value that is given counts, also for a column that the server would number itself.
        let overriding =
            if self.dialect == Dialect::Postgres { " OVERRIDING SYSTEM VALUE" } else { "" };
        let values = self.dialect.placeholders(rows, self.columns.len(), 0);
        let insert = format!("INSERT INTO {}{overriding} VALUES {values}", self.target());
        let is_in_key = |column: &RealColumn| self.key.iter().any(|own| own.name == column.name);
        let others: Vec<_> =
            self.columns.iter().copied().filter(|column| !is_in_key(column)).collect();
        let key = self.names(&self.key, |name, _| name);
        match self.dialect {
            _ if self.key.is_empty() => insert,
            Dialect::Postgres if others.is_empty() => {
                format!("{insert} ON CONFLICT ({key}) DO NOTHING")
            }
            Dialect::Postgres => {
                let set = self.names(&others, |name, _| format!("{name} = EXCLUDED.{name}"));
                format!("{insert} ON CONFLICT ({key}) DO UPDATE SET {set}")
            }
            // It updates the row that has any of its unique values. If that row has another key, an overflow makes
            // that an error.
            Dialect::MySql => {
                let set = self.names(&[&self.key[..], &others].concat(), |name, column| {
                    let new = format!("VALUES({name})");
                    let is_same = format!(
                        "{} <=> {}",
                        exactly(name.clone(), column),
                        exactly(new.clone(), column)
                    );
                    match is_in_key(column) {
                        true => format!("{name} = IF(~0 + (NOT ({is_same})), {name}, NULL)"),
                        false => format!("{name} = {new}"),
                    }
                });
                format!("{insert} ON DUPLICATE KEY UPDATE {set}")
            }
        }
    }
}

/// The code of MySQL's error for that.
pub const OTHER_KEY: &str = "1690";

fn exactly(value: String, column: &RealColumn) -> String {
    if column.kind == ColumnType::Text {
        format!("CAST(CONVERT({value} USING utf8mb4) AS BINARY)")
    } else {
        value
    }
}
