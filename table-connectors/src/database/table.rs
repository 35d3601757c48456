//! A table as its server has it, and how that differs from what is declared.

use std::fmt;

use table_core::connector::Direction;
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, Result};

use super::{Attempt, ColumnType, Session};

#[derive(Debug, Clone, PartialEq)]
pub struct TableName {
    /// In MySQL, the database. `None` for that of the connection.
    pub schema: Option<String>,
    pub table: String,
}

#[derive(Debug, Clone, Default)]
pub struct RealTable {
    pub schema: String,
    pub name: String,
    /// As a statement names it.
    pub quoted: String,
    pub columns: Vec<RealColumn>,
    /// The positions of the columns of its primary key, and then those of each other unique index.
    pub keys: Vec<Vec<usize>>,
    /// The tables that hold its rows, which are its partitions or else itself.
    pub parts: Vec<RealPart>,
    /// Why its changes cannot be followed.
    pub log_obstacles: Vec<String>,
    /// Why it cannot take whole commits.
    pub write_obstacles: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RealPart {
    /// What the log calls it.
    pub oid: u32,
    /// It is another whenever the part may have changed while it was none of the table's, or was not logged.
    pub version: String,
    pub quoted: String,
}

#[derive(Debug, Clone)]
pub struct RealColumn {
    pub name: String,
    /// Its type, as the server writes it.
    pub definition: String,
    /// What else changes with the meaning of its values: MySQL's character set, or the version of PostgreSQL's entry and its enum's labels.
    pub variant: String,
    pub kind: ColumnType,
    /// Whether a row cannot be written without it.
    pub is_required: bool,
    /// Why the log does not have its values.
    pub log_obstacle: Option<String>,
    /// Why it would not keep the values that it is given.
    pub write_obstacle: Option<String>,
}

impl TableName {
    pub fn describe(&self, session: &mut dyn Session) -> Attempt<RealTable> {
        let unquoted = |name: &str| name.trim_matches(['"', '`']).to_owned();
        let qualified = self
            .table
            .split_once('.')
            .map(|(schema, table)| Self { schema: Some(unquoted(schema)), table: unquoted(table) });
        let plain = Self { table: unquoted(&self.table), ..self.clone() };
        for name in [Some(self), qualified.as_ref(), Some(&plain)].into_iter().flatten() {
            if let Some(table) = session.describe(name)? {
                return Ok(table);
            }
        }
        let cause = format!("there is no table {self}, or the user may not see it");
        Err(Error::new(ErrorKind::InvalidOption, cause).into())
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.schema {
            Some(schema) => write!(f, "`{schema}.{}`", self.table),
            None => write!(f, "`{}`", self.table),
        }
    }
}

impl RealTable {
    /// The position of a column. Letter case counts only where two differ in nothing else.
    pub fn find(&self, name: &str) -> Option<usize> {
        let mut alike =
            (0..self.columns.len()).filter(|&at| self.columns[at].name.eq_ignore_ascii_case(name));
        let only = alike.next().filter(|_| alike.next().is_none());
        self.columns.iter().position(|column| column.name == name).or(only)
    }

    /// How it differs from the table of `scan`. A source is not harmed by columns that its query does not read.
    pub fn differences(&self, scan: &Scan, direction: Direction) -> Vec<String> {
        let mut differences = Vec::new();
        for (_, declared) in scan.split()[0] {
            let (name, kind) = (declared.name(), &declared.data_type().kind);
            let Some(real) = self.find(name).map(|at| &self.columns[at]) else {
                differences.push(format!("it has no column `{name}`"));
                continue;
            };
            let fits = match direction {
                Direction::Read => real.kind.is_readable_as(kind),
                Direction::Write => {
                    differences.extend(real.write_obstacle.clone());
                    real.kind.is_writable_from(kind)
                }
            };
            differences.extend((!fits).then(|| match real.kind.in_sql() {
                Some(fitting) => format!(
                    "`{name}` is declared {kind}, and is {} there; declare it {fitting}",
                    real.definition
                ),
                None => format!("`{name}` is {} there, which is not supported", real.definition),
            }));
        }
        let declared_key: Option<Vec<_>> =
            scan.primary_key.iter().map(|&at| self.find(scan.names[at])).collect();
        if let Some(declared) = declared_key.filter(|key| !key.is_empty()) {
            let is_same = |key: &Vec<usize>| {
                key.len() == declared.len() && key.iter().all(|at| declared.contains(at))
            };
            let real = self.primary_key().map_or("it has no primary key".to_owned(), |key| {
                format!("its primary key is ({})", self.names(key))
            });
            let difference =
                format!("the key is declared as ({}), and {real}", self.names(&declared));
            // A view has no key, whatever its rows are.
            let is_unknown = direction == Direction::Read && self.parts.is_empty();
            differences
                .extend((!is_unknown && !self.keys.iter().any(is_same)).then_some(difference));
        }
        if direction == Direction::Write {
            let is_declared = |at: usize| scan.names.iter().any(|name| self.find(name) == Some(at));
            let missing = self
                .columns
                .iter()
                .enumerate()
                .filter(|(at, own)| own.is_required && !is_declared(*at));
            differences.extend(missing.map(|(_, own)| {
                format!("`{}` needs a value there, and is not declared", own.name)
            }));
            differences.extend_from_slice(&self.write_obstacles);
        }
        differences
    }

    pub fn primary_key(&self) -> Option<&[usize]> {
        self.keys.first().map(Vec::as_slice).filter(|key| !key.is_empty())
    }

    fn names(&self, columns: &[usize]) -> String {
        Vec::from_iter(columns.iter().map(|&at| format!("`{}`", self.columns[at].name))).join(", ")
    }

    /// Fails unless there are none.
    pub fn refuse(&self, differences: &[String]) -> Result<()> {
        if differences.is_empty() {
            return Ok(());
        }
        let cause = format!(
            "`{}.{}` is not as it is declared; change the declaration or the table:\n- {}",
            self.schema,
            self.name,
            differences.join("\n- ")
        );
        Err(Error::new(ErrorKind::InvalidOption, cause))
    }
}
