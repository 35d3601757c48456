//! The type of a table's rows or of a result's: a derived struct, or a tuple.

use proc_macro2::TokenStream;
use syn::{Path, Type};
use table_core::MAX_TUPLE;
use table_planner::bindings::{Rowtime, RustColumn, RustTable};
use table_planner::diagnostic::{counted, nearest, quoted_list};

use super::input::Binding;
use crate::attributes::{BindingAttributes, ColumnName};
use crate::checks::{require, sql_type_checks};
use crate::hand_over::{HandOver, Struct};
use crate::roles;
use crate::shape::Shape;
use crate::type_syntax::{first_type_argument, ungrouped, written};
use crate::typed::{Typed, values};

pub enum RowType {
    Struct(Path),
    Tuple(String, Vec<Typed>),
}

impl RowType {
    /// `None` if the type is neither.
    pub fn of(ty: &Type) -> Option<Self> {
        match ungrouped(ty) {
            Type::Tuple(tuple) if (1..=MAX_TUPLE).contains(&tuple.elems.len()) => {
                Some(Self::Tuple(
                    written(ty),
                    tuple.elems.iter().map(|item| Typed::new(item, None)).collect(),
                ))
            }
            Type::Path(path) => match Shape::of(ty) {
                Shape::Named(named) if written(&named) == written(ty) => Some(Self::Struct(named)),
                // These have a SQL type, but may as well be the names of a user's structs.
                _ if ["Value", "Month", "Weekday", "Duration", "Date", "Time"]
                    .contains(&written(ty).as_str()) =>
                {
                    Some(Self::Struct(path.path.clone()))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The types whose hand-overs [`RowType::describe`] takes.
    pub fn named(&self) -> Vec<Path> {
        match self {
            Self::Struct(path) => vec![path.clone()],
            Self::Tuple(_, items) => items.iter().flat_map(Typed::named).collect(),
        }
    }

    /// If a type has no macro, the chain breaks there, and only these checks can say what to do.
    pub fn checks(&self, private: &TokenStream) -> TokenStream {
        match self {
            Self::Struct(path) => require(private, path, "require_table", None),
            Self::Tuple(..) => sql_type_checks(private, &self.named()),
        }
    }

    /// `None` if one of the types has had an error reported.
    pub fn describe(
        &self,
        answers: &mut dyn Iterator<Item = &HandOver>,
    ) -> syn::Result<Option<Struct>> {
        match self {
            Self::Struct(path) => match answers.next() {
                Some(HandOver::Table(table)) => Ok(Some(table.clone())),
                Some(HandOver::Broken) => Ok(None),
                _ => {
                    let name = written(path);
                    let message = format!(
                        "`{name}` is the type of one column\n\nhelp: for a table of it, write the tuple `({name},)`"
                    );
                    Err(syn::Error::new_spanned(path, message))
                }
            },
            Self::Tuple(name, items) => Ok(values(items, answers)?.map(|values| {
                let column = |(index, value)| RustColumn { name: format!("f{index}"), value };
                let columns = values.into_iter().enumerate().map(column).collect();
                let table = RustTable {
                    name: name.clone(),
                    columns,
                    is_positional: true,
                    ..RustTable::default()
                };
                Struct { table, has_lifetime: name.contains(['&', '\'']), is_only_read: false }
            })),
        }
    }
}

/// A table, with what its binding says about it.
pub struct TableBinding<'a> {
    pub binding: &'a Binding,
    pub row_type: RowType,
    attributes: BindingAttributes,
}

impl<'a> TableBinding<'a> {
    pub fn new(binding: &'a Binding, mut row_type: RowType) -> syn::Result<Self> {
        let attributes = BindingAttributes::read(&binding.attributes)?;
        for (column, sql_type) in &attributes.sql_types {
            let RowType::Tuple(_, items) = &mut row_type else {
                return Err(syn::Error::new(
                    column.span,
                    "a struct's field has its type where it is defined\n\nhelp: give the field `#[table(sql_type = \"…\")]`",
                ));
            };
            let numbered = (0..items.len()).map(|index| format!("f{index}")).collect();
            let at = position(column, &column_names(binding, numbered)?)?;
            items[at] = Typed::new(&items[at].ty, Some(sql_type.clone()));
        }
        Ok(Self { binding, row_type, attributes })
    }

    /// `None` if one of its types has had an error reported.
    pub fn describe(
        &self,
        answers: &mut dyn Iterator<Item = &HandOver>,
    ) -> syn::Result<Option<RustTable>> {
        let Some(Struct { mut table, .. }) = self.row_type.describe(answers)? else {
            return Ok(None);
        };
        let names = column_names(
            self.binding,
            table.columns.iter().map(|column| column.name.clone()).collect(),
        )?;
        let own_proctime =
            table.columns.iter().position(|column| table.proctime.as_ref() == Some(&column.name));
        table.proctime = own_proctime.map(|at| names[at].clone()).or(table.proctime);
        table
            .columns
            .iter_mut()
            .zip(&names)
            .for_each(|(column, name)| column.name.clone_from(name));
        table.name = self.binding.name();
        let items = Items::of(&self.binding.ty);
        let BindingAttributes { rowtime, delay_millis, proctime, primary_key, .. } =
            &self.attributes;
        // A named query is an ordinary struct, unless it is bound as it is and has more than rows to give.
        let is_as_it_is = !items.are_changes
            && !items.have_watermarks
            && rowtime.is_none()
            && delay_millis.is_none();
        if !(is_as_it_is && (table.is_changelog || table.has_own_watermarks)) {
            (table.is_changelog, table.has_own_watermarks) =
                (items.are_changes, items.have_watermarks);
            table.producer = None;
        }
        if let Some(name) = rowtime {
            let column = position(name, &names)?;
            let own = table.rowtime.filter(|own| own.column == column);
            roles::set_rowtime(
                &mut table,
                own.unwrap_or(Rowtime { column, delay_millis: 0 }),
                name.span,
            )?;
        }
        if let Some((millis, span)) = *delay_millis {
            let message = "a delay belongs to an event time, and this table has none\n\nhelp: add `rowtime = column`";
            table.rowtime.as_mut().ok_or_else(|| syn::Error::new(span, message))?.delay_millis =
                millis;
        }
        if let Some(key) = primary_key {
            table.primary_key.clear();
            key.iter().try_for_each(|name| {
                roles::add_to_key(&mut table, position(name, &names)?, name.span)
            })?;
        }
        if let Some(ColumnName { name, span }) = proctime {
            roles::set_proctime(&mut table, name, *span)?;
        }
        if items.have_watermarks && table.rowtime.is_none() {
            let message = "watermarks need an event time, and this table has none\n\nhelp: give a field `#[table(rowtime)]`";
            return Err(syn::Error::new_spanned(&self.binding.ty, message));
        }
        Ok(Some(table))
    }

    /// The parameter that is the delay of its watermark, if one is.
    pub fn delay_parameter(&self) -> Option<&syn::Ident> {
        self.attributes.delay_parameter.as_ref()
    }

    pub fn check_as_sink(&self) -> syn::Result<()> {
        let ty = &self.binding.ty;
        let problem = if Items::of(ty).have_watermarks {
            "a sink takes rows or changes, and no watermarks\n\nhelp: take `Event` out of its type"
        } else if written(ty).contains(['&', '\'']) {
            "a sink takes rows that own their values\n\nhelp: use `String` for `&str`, or lend rows with `.for_each(…)`"
        } else {
            return Ok(());
        };
        Err(syn::Error::new_spanned(ty, problem))
    }
}

/// A binding's type, taken apart: `Event<Change<Row>>`, in which either wrapper may be left out.
pub struct Items<'a> {
    pub row: &'a Type,
    are_changes: bool,
    have_watermarks: bool,
}

impl<'a> Items<'a> {
    pub fn of(ty: &'a Type) -> Self {
        let in_event = first_type_argument(ty, |name| name == "Event");
        let in_change = first_type_argument(in_event.unwrap_or(ty), |name| name == "Change");
        Self {
            row: in_change.or(in_event).unwrap_or(ty),
            are_changes: in_change.is_some(),
            have_watermarks: in_event.is_some(),
        }
    }
}

/// Those that the binding lists, or else the type's own.
fn column_names(
    Binding { ident, columns, ty, .. }: &Binding,
    own: Vec<String>,
) -> syn::Result<Vec<String>> {
    if columns.is_empty() {
        return Ok(own);
    }
    if columns.len() != own.len() {
        let (listed, held) = (counted(columns.len(), "name"), counted(own.len(), "column"));
        return Err(syn::Error::new(
            ident.span(),
            format!("`{ident}` lists {listed}, and `{}` has {held}", written(ty)),
        ));
    }
    let mut names = Vec::new();
    for ColumnName { name, span } in columns {
        if names.contains(name) {
            return Err(syn::Error::new(*span, format!("there are two columns named `{name}`")));
        }
        names.push(name.clone());
    }
    Ok(names)
}

fn position(ColumnName { name, span }: &ColumnName, names: &[String]) -> syn::Result<usize> {
    names.iter().position(|known| known == name).ok_or_else(|| {
        let names = names.iter().map(String::as_str);
        let hint = match nearest(name, names.clone()) {
            Some(near) => format!("help: did you mean `{near}`?"),
            None => format!("note: the columns are {}", quoted_list(names)),
        };
        syn::Error::new(*span, format!("unknown column `{name}`\n\n{hint}"))
    })
}
