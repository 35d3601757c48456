//! The columns of a table.

use std::fmt;

use crate::{DataType, Field};

/// The columns of a table or of a query's result. It prints as Flink's `printSchema` does.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
pub struct Schema {
    columns: Vec<Column>,
    primary_key: Vec<String>,
}

/// One column of a [`Schema`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Column {
    field: Field,
    time: Option<TimeAttribute>,
    has_plain_decimal: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum TimeAttribute {
    Event,
    Processing,
}

impl Schema {
    /// A schema with these columns, in this order.
    #[doc(hidden)]
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), primary_key: Vec::new() }
    }

    /// The same schema, in which these columns identify a row.
    #[doc(hidden)]
    #[must_use]
    pub fn with_primary_key(self, columns: &[&str]) -> Self {
        Self { primary_key: columns.iter().map(|&name| name.to_owned()).collect(), ..self }
    }

    /// The names of the columns that identify a row. It is empty if none are known to.
    pub fn primary_key(&self) -> &[String] {
        &self.primary_key
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column with exactly this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name() == name)
    }
}

impl Column {
    /// An ordinary column.
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, data_type: DataType) -> Self {
        Self { field: Field::new(name, data_type), time: None, has_plain_decimal: false }
    }

    /// For a source, which must not round a decimal whose type nobody wrote.
    #[doc(hidden)]
    #[must_use]
    pub fn with_plain_decimal(self) -> Self {
        Self { has_plain_decimal: true, ..self }
    }

    #[doc(hidden)]
    pub fn has_plain_decimal(&self) -> bool {
        self.has_plain_decimal
    }

    /// Marks the column as the table's event time.
    #[doc(hidden)]
    #[must_use]
    pub fn rowtime(self) -> Self {
        Self { time: Some(TimeAttribute::Event), ..self }
    }

    /// Marks the column as the table's processing time.
    #[doc(hidden)]
    #[must_use]
    pub fn proctime(self) -> Self {
        Self { time: Some(TimeAttribute::Processing), ..self }
    }

    /// The column's name in SQL.
    pub fn name(&self) -> &str {
        &self.field.name
    }

    /// The column's SQL type.
    pub fn data_type(&self) -> &DataType {
        &self.field.data_type
    }

    /// Whether the column is an event time that watermarks follow.
    pub fn is_rowtime(&self) -> bool {
        self.time == Some(TimeAttribute::Event)
    }

    /// Whether the column is the time at which its row is processed.
    pub fn is_proctime(&self) -> bool {
        self.time == Some(TimeAttribute::Processing)
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines: Vec<_> = self.columns.iter().map(|column| format!("  {column}")).collect();
        if !self.primary_key.is_empty() {
            let (name, columns) = (self.primary_key.join("_"), self.primary_key.join("`, `"));
            lines.push(format!("  CONSTRAINT `PK_{name}` PRIMARY KEY (`{columns}`) NOT ENFORCED"));
        }
        write!(f, "(\n{}\n)", lines.join(",\n"))
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.time {
            Some(TimeAttribute::Event) => " *ROWTIME*",
            Some(TimeAttribute::Processing) => " *PROCTIME*",
            None => "",
        };
        write!(f, "{}{mark}", self.field)
    }
}
