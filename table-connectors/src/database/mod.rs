//! What the connectors for PostgreSQL and MySQL share. All of it blocks, and so runs on their threads.
//!
//! A value travels as the text that PostgreSQL has for it, whichever server it is for.

pub mod capture;
mod failure;
pub mod lines;
mod link;
#[cfg(feature = "mysql")]
mod mysql;
#[cfg(feature = "postgres")]
mod postgres;
mod selection;
mod server;
mod table;
pub mod text;
mod types;
mod url;

pub use failure::{Attempt, Failure};
pub use link::Link;
pub use selection::Selection;
pub use server::{Dialect, Server, Tls, TlsMode};
pub use table::{RealColumn, RealTable, TableName};
pub use types::ColumnType;
pub use url::SecretUrl;

/// A value that is bound to a statement, with the type of the column that it is for. `None` is NULL.
pub type Parameter<'a> = (Option<&'a str>, &'a ColumnType);

pub type RowVisitor<'a> = dyn FnMut(&[Option<&str>]) -> Attempt<()> + 'a;

/// One connection to a server. After any failure but a refusal, it is of no more use.
pub trait Session: Send {
    /// Runs a statement that has no parameters, and whose rows do not matter.
    fn run(&mut self, sql: &str) -> Attempt<()>;

    /// Shows `visit` each row as it comes.
    fn query(
        &mut self,
        sql: &str,
        parameters: &[Parameter<'_>],
        visit: &mut RowVisitor<'_>,
    ) -> Attempt<()>;

    /// `None` if there is no such table.
    fn describe(&mut self, name: &TableName) -> Attempt<Option<RealTable>>;

    /// Adds [`lines`] to `target`, which is a table and its columns. `None` if the server has no quick way to.
    fn copy(&mut self, _target: &str, _lines: &str) -> Option<Attempt<()>> {
        None
    }
}

impl dyn Session + '_ {
    pub fn execute(&mut self, sql: &str, parameters: &[Parameter<'_>]) -> Attempt<()> {
        self.query(sql, parameters, &mut |_| Ok(()))
    }

    /// For a query of the catalog, whose parameters are texts. A NULL is an empty text.
    pub fn rows<const N: usize>(&mut self, sql: &str, texts: &[&str]) -> Attempt<Vec<[String; N]>> {
        let parameters: Vec<_> =
            texts.iter().map(|text| (Some(*text), &ColumnType::Text)).collect();
        let mut rows = Vec::new();
        self.query(sql, &parameters, &mut |cells| {
            rows.push(std::array::from_fn(|at| {
                cells.get(at).copied().flatten().unwrap_or_default().to_owned()
            }));
            Ok(())
        })?;
        Ok(rows)
    }

    /// The same for a query that always has a row.
    pub fn row<const N: usize>(&mut self, sql: &str, texts: &[&str]) -> Attempt<[String; N]> {
        self.rows(sql, texts)?.pop().ok_or_else(Failure::protocol)
    }
}
