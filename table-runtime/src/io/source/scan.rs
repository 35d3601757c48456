//! The columns that a source or a sink is made for.

use table_core::Column;

/// What a query reads or writes of a table.
#[derive(Debug, Clone)]
pub struct Scan {
    /// The table's name in SQL.
    pub table: &'static str,
    /// All the columns that the table's records have, whether read or not.
    pub names: &'static [&'static str],
    /// Where the columns of its primary key are among them.
    pub primary_key: &'static [usize],
    /// The row's columns, each after its position in the record. The positions ascend. One past
    /// `names` is that of metadata, whose column is named by its key.
    pub columns: Vec<(usize, Column)>,
    /// For a table that is looked up, the names of the key's columns.
    pub lookup_key: &'static [&'static str],
}

impl Scan {
    pub fn new(
        table: &'static str,
        names: &'static [&'static str],
        primary_key: &'static [usize],
        columns: &[(usize, Column)],
    ) -> Self {
        Self { table, names, primary_key, columns: columns.to_vec(), lookup_key: &[] }
    }

    #[must_use]
    pub fn looked_up_by(self, lookup_key: &'static [&'static str]) -> Self {
        Self { lookup_key, ..self }
    }

    /// The row's stored columns, and its metadata.
    pub fn split(&self) -> [&[(usize, Column)]; 2] {
        self.columns
            .split_at(self.columns.partition_point(|(position, _)| *position < self.names.len()))
            .into()
    }
}
