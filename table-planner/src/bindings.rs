//! What Rust gives a query: tables, parameters, and perhaps a struct for its result.

use table_core::DataType;

#[derive(Debug, Clone, Default)]
pub struct Bindings {
    pub tables: Vec<RustTable>,
    pub parameters: Vec<Parameter>,
    pub wanted: Wanted,
}

/// What the macro is to expand to.
#[derive(Debug, Clone, Default)]
pub enum Wanted {
    /// A query if the SQL ends in its only `SELECT`, and else a program.
    #[default]
    Either,
    Program,
    /// A query whose rows are this struct.
    Struct(RustTable),
}

/// A struct that derives `Table`.
#[derive(Debug, Clone, Default)]
pub struct RustTable {
    /// The binding's name, or the struct's if it is a result.
    pub name: String,
    pub columns: Vec<RustColumn>,
    pub rowtime: Option<Rowtime>,
}

#[derive(Debug, Clone)]
pub struct RustColumn {
    pub name: String,
    pub data_type: DataType,
    /// The field's type as it is written, for messages.
    pub rust_type: String,
    /// Whether `data_type` was guessed from the Rust type.
    pub is_inferred: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Rowtime {
    pub column: usize,
    pub delay_millis: i64,
}

#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: String,
    pub data_type: DataType,
}
