//! The columns of a table that a source fetches: those that its query reads, and the key.

use table_core::{Column, Datum};
use table_runtime::io::source::Scan;
use table_runtime::{Error, Result};

use super::{
    Attempt, ColumnType, Dialect, RealColumn, RealTable, RowVisitor, Session, lines, text,
};

#[derive(Clone)]
pub struct Selection {
    dialect: Dialect,
    /// Those that are read come first.
    pub columns: Vec<RealColumn>,
    declared: Vec<Column>,
    /// Positions in `columns`.
    pub key: Vec<usize>,
}

impl Selection {
    /// `table` has no differences from `scan`, and `key` has positions in it.
    pub fn new(dialect: Dialect, table: &RealTable, scan: &Scan, key: &[usize]) -> Self {
        let declared: Vec<_> = scan.split()[0].iter().map(|(_, column)| column.clone()).collect();
        let mut fetched: Vec<_> =
            declared.iter().filter_map(|column| table.find(column.name())).collect();
        let mut place = |at: &usize| {
            fetched.iter().position(|own| own == at).unwrap_or_else(|| {
                fetched.push(*at);
                fetched.len() - 1
            })
        };
        let key = key.iter().map(&mut place).collect();
        let columns = fetched.into_iter().map(|at| table.columns[at].clone()).collect();
        Self { dialect, columns, declared, key }
    }

    /// A row's key, as one of [`lines`] without its end.
    pub fn key_of<'a>(&self, cell: impl Fn(usize) -> Option<&'a str>) -> String {
        let mut line = String::new();
        lines::write(self.key.iter().map(|&at| cell(at)), &mut line);
        line
    }

    /// How many of its columns the query reads.
    pub fn width(&self) -> usize {
        self.declared.len()
    }

    pub fn value(&self, at: usize, cell: Option<&str>) -> Result<Datum> {
        text::read(cell, &self.declared[at], &self.columns[at].kind)
    }

    pub fn values(&self, cells: &[Option<&str>]) -> Result<Vec<Datum>> {
        let values = (0..self.width()).map(|at| self.value(at, cells[at])).collect::<Result<_>>();
        values.map_err(|error| self.in_row(error, &self.key_of(|at| cells[at])))
    }

    #[cold]
    pub fn in_row(&self, error: Error, key: &str) -> Error {
        if self.key.is_empty() {
            error
        } else {
            error.prefixed(&format!("the row with the key {}", lines::shown(key)))
        }
    }

    /// Reads the rows of `table` in the order of the key, from after `last` on.
    pub fn scan(
        &self,
        session: &mut dyn Session,
        table: &str,
        last: Option<&str>,
        visit: &mut RowVisitor<'_>,
    ) -> Attempt<()> {
        let (mut sql, key) = (self.select(table), self.key_list());
        if last.is_some() {
            sql += &format!(" WHERE ({key}) > {}", self.dialect.placeholders(1, self.key.len(), 0));
        }
        if !self.key.is_empty() {
            sql += &format!(" ORDER BY {key}");
        }
        self.query(session, &sql, last.as_slice(), visit)
    }

    /// Whether each part of the key is within the range of its column, as far as that is an integer's.
    pub fn can_have_key(&self, key: &str) -> bool {
        lines::cells(key).zip(&self.key).all(|(cell, &at)| {
            match (self.columns[at].kind.clone(), cell) {
                (ColumnType::Integer { bits, is_signed }, Some(text)) => {
                    let least = if is_signed { -(1_i128 << (bits - 1)) } else { 0 };
                    !text
                        .parse()
                        .is_ok_and(|number: i128| !(least..least + (1 << bits)).contains(&number))
                }
                (_, cell) => cell.is_some(),
            }
        })
    }

    /// Reads the rows that have these keys.
    pub fn look_up(
        &self,
        session: &mut dyn Session,
        table: &str,
        keys: &[&str],
        visit: &mut RowVisitor<'_>,
    ) -> Attempt<()> {
        let wanted = self.dialect.placeholders(keys.len(), self.key.len(), 0);
        self.query(
            session,
            &format!("{} WHERE ({}) IN ({wanted})", self.select(table), self.key_list()),
            keys,
            visit,
        )
    }

    fn query(
        &self,
        session: &mut dyn Session,
        sql: &str,
        keys: &[&str],
        visit: &mut RowVisitor<'_>,
    ) -> Attempt<()> {
        let cells: Vec<_> = keys.iter().flat_map(|key| lines::cells(key)).collect();
        let kinds = self.key.iter().map(|&at| &self.columns[at].kind).cycle();
        session.query(sql, &Vec::from_iter(cells.iter().map(Option::as_deref).zip(kinds)), visit)
    }

    fn select(&self, table: &str) -> String {
        let names: Vec<_> =
            self.columns.iter().map(|column| self.dialect.quote(&column.name)).collect();
        format!(
            "SELECT {} FROM {table}",
            if names.is_empty() { "1".to_owned() } else { names.join(", ") }
        )
    }

    fn key_list(&self) -> String {
        let one = |&at: &usize| match (
            self.dialect.quote(&self.columns[at].name),
            &self.columns[at].kind,
        ) {
            (name, ColumnType::Label) if self.dialect == Dialect::MySql => {
                format!("CAST({name} AS CHAR)")
            }
            // A text that is none of its labels would be an error.
            (name, ColumnType::Label) => format!("{name}::text"),
            (name, _) => name,
        };
        Vec::from_iter(self.key.iter().map(one)).join(", ")
    }
}
