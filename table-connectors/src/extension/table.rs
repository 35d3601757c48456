//! What another crate's code is told of its table.

use std::any::Any;

use table_core::connector::{Key, Options, columns_option};
use table_core::{Column, Schema};

/// The table that a connector or a format of your own works for.
#[derive(Debug, Clone)]
pub struct TableContext {
    schema: &'static Schema,
    pub(super) primary_key: Vec<usize>,
    pub(super) job_id: Option<String>,
}

impl TableContext {
    /// `chooser` is the option that names the connector or the format.
    pub(super) fn new(options: &Options, chooser: Key) -> Self {
        let code = options.code_named(&columns_option(chooser.name));
        let schema = code.and_then(|code| (code as &dyn Any).downcast_ref());
        let schema = schema.expect("generated code passes an extension its columns");
        Self { schema, primary_key: Vec::new(), job_id: None }
    }

    /// The columns of each row, in order, whether the query uses them or not. Computed columns and
    /// metadata are not among them. For a format, they are those that its records hold.
    pub fn columns(&self) -> &[Column] {
        self.schema.columns()
    }

    /// For a connector, the positions of the primary key's columns.
    pub fn primary_key(&self) -> &[usize] {
        &self.primary_key
    }

    /// For a sink, a name that stays the same through all runs of a job with checkpoints. A job
    /// without them has a new one for each run.
    pub fn job_id(&self) -> Option<&str> {
        self.job_id.as_deref()
    }
}
