//! One use of a table of `CREATE TABLE`, as its connector's descriptor sees it at compile time.

use super::{Direction, FormatDescriptor, Objection, Options};
use crate::Field;

pub struct TableDefinition {
    pub direction: Direction,
    /// The stored columns.
    pub columns: Vec<Field>,
    /// The positions of the key's columns among those.
    pub primary_key: Vec<usize>,
    /// The keys of the metadata that is read, or written.
    pub metadata: Vec<String>,
    /// All options. One that is given at run time has its parameter's name for a value.
    pub options: Options,
    /// The options whose values are known by now.
    pub literals: Options,
    /// The names of the other options.
    pub parameters: Vec<String>,
    /// Each after its prefix.
    pub formats: Vec<(&'static str, &'static FormatDescriptor)>,
}

impl TableDefinition {
    /// Whether an option that starts with this has a value that only the run time knows.
    pub fn has_parameter(&self, prefix: &str) -> bool {
        self.parameters.iter().any(|name| name.starts_with(prefix))
    }

    pub fn format(&self, prefix: &str) -> Option<&'static FormatDescriptor> {
        self.formats.iter().find(|(own, _)| *own == prefix).map(|(_, format)| *format)
    }

    /// Checks that the format with this prefix, if there is one, can hold these columns.
    pub fn check_format(&self, prefix: &str, columns: &[Field]) -> Result<(), Objection> {
        let Some(format) = self.format(prefix) else { return Ok(()) };
        let checked = format.check(&self.literals.under(prefix), columns, self.direction);
        checked.map_err(|own| Objection { option: format!("{prefix}{}", own.option), ..own })
    }
}
