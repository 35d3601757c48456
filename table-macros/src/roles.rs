//! The time attributes and the key of a table, whether a derive or a binding names them.

use proc_macro2::Span;
use table_core::TypeKind;
use table_planner::bindings::{Rowtime, RustTable};

/// A `BIGINT` is taken for milliseconds since 1970.
pub fn set_rowtime(table: &mut RustTable, rowtime: Rowtime, span: Span) -> syn::Result<()> {
    let value = &mut table.columns[rowtime.column].value;
    match &value.data_type.kind {
        TypeKind::BigInt => {
            (value.data_type.kind, value.is_count) = (TypeKind::TimestampLtz(3), true)
        }
        kind if kind.is_timestamp() => {}
        kind => {
            let message = format!(
                "an event time must be a timestamp, and this field is {kind}\n\n\
                 help: use `NaiveDateTime`, `DateTime<Utc>` or `SystemTime`, or an `i64` of milliseconds since 1970"
            );
            return Err(syn::Error::new(span, message));
        }
    }
    table.rowtime = Some(rowtime);
    Ok(())
}

/// The column is added, unless the table has a field of its name, which is then never read.
pub fn set_proctime(table: &mut RustTable, name: &str, span: Span) -> syn::Result<()> {
    if let Some(column) = table.columns.iter().position(|column| column.name == name) {
        let has_other_role = table.rowtime.is_some_and(|time| time.column == column)
            || table.primary_key.contains(&column);
        if has_other_role
            || !matches!(table.columns[column].value.data_type.kind, TypeKind::TimestampLtz(_))
        {
            let message = format!(
                "`{name}` cannot be the processing time, which is an instant with no other role\n\n\
                 help: use a `DateTime<Utc>` or a `SystemTime`, or add a column with `#[table(proctime = arrival)]` on the struct"
            );
            return Err(syn::Error::new(span, message));
        }
    }
    table.proctime = Some(name.to_owned());
    Ok(())
}

pub fn add_to_key(table: &mut RustTable, column: usize, span: Span) -> syn::Result<()> {
    let name = &table.columns[column].name;
    if table.columns[column].value.data_type.nullable {
        return Err(syn::Error::new(
            span,
            format!("a key cannot be NULL, and `{name}` is an `Option`"),
        ));
    }
    if table.primary_key.contains(&column) {
        return Err(syn::Error::new(span, format!("`{name}` is in the key twice")));
    }
    table.primary_key.push(column);
    Ok(())
}
