//! A struct's fields, checked and turned into columns.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Member, Path};
use table_planner::bindings::{Rowtime, RustColumn, RustTable};

use super::{Derive, Subject};
use crate::attributes::Attributes;
use crate::hand_over::{HandOver, Struct};
use crate::typed::{Typed, values};
use crate::{all, roles};

pub struct Model {
    pub(super) attributes: Attributes,
    pub(super) fields: Vec<Field>,
}

pub struct Field {
    pub member: Member,
    pub typed: Typed,
    pub attributes: Attributes,
}

impl Field {
    fn read(field: &syn::Field, member: Member, is_remote: bool) -> syn::Result<Self> {
        let keys = [
            "rename",
            "skip",
            "sql_type",
            "via",
            "rowtime",
            "delay",
            "proctime",
            "primary_key",
            "getter",
        ];
        let attributes = Attributes::read(&field.attrs, &keys)?;
        let Attributes { rowtime, delay_millis, primary_key, is_skipped, getter, .. } = &attributes;
        if let (None, Some((_, span))) = (rowtime, delay_millis) {
            let message = "a delay belongs to the event time\n\nhelp: write `#[table(rowtime, delay = \"…\")]`";
            return Err(syn::Error::new(*span, message));
        }
        if let Some(span) = rowtime
            .or(*primary_key)
            .or(attributes.proctime.as_ref().map(|name| name.span))
            .filter(|_| *is_skipped)
        {
            return Err(syn::Error::new(span, "a skipped field is no column"));
        }
        if let Some(getter) = getter.as_ref().filter(|_| !is_remote) {
            return Err(syn::Error::new_spanned(
                getter,
                "a getter is for a struct with `#[table(remote = …)]`",
            ));
        }
        let typed = Typed::new(&field.ty, attributes.sql_type.clone()).via(attributes.via.as_ref());
        Ok(Self { member, typed, attributes })
    }

    fn column_name(&self) -> String {
        match (&self.attributes.rename, &self.member) {
            (Some(name), _) => name.value(),
            (None, Member::Named(name)) => name.unraw().to_string(),
            (None, Member::Unnamed(index)) => format!("f{}", index.index),
        }
    }
}

impl Derive for Model {
    const FINISH: &str = "finish_table";
    const KEYS: &[&str] = &["crate", "remote", "partial", "proctime"];

    fn read(input: &DeriveInput, attributes: Attributes) -> syn::Result<Self> {
        let fields = match &input.data {
            Data::Struct(data) if !matches!(data.fields, Fields::Unit) => &data.fields,
            data => {
                let help = if matches!(data, Data::Enum(_)) {
                    "\n\nhelp: for the type of a column, derive `SqlType`"
                } else {
                    ""
                };
                return Err(syn::Error::new_spanned(
                    &input.ident,
                    format!("only a struct with fields can be a table{help}"),
                ));
            }
        };
        let is_remote = attributes.remote.is_some();
        if let Some(span) = attributes.partial.filter(|_| !is_remote) {
            return Err(syn::Error::new(span, "`partial` is for a struct with `remote = …`"));
        }
        let fields = all(fields
            .iter()
            .zip(fields.members())
            .map(|(field, member)| Field::read(field, member, is_remote)))?;
        if fields.iter().all(|field| field.attributes.is_skipped) {
            return Err(syn::Error::new_spanned(&input.ident, "a table needs at least one column"));
        }
        Ok(Self { attributes, fields })
    }

    fn named_types(&self) -> Vec<Path> {
        self.columns().flat_map(|field| field.typed.named()).collect()
    }

    fn expand(
        &self,
        subject: &Subject<'_>,
        hand_overs: &[HandOver],
    ) -> syn::Result<Option<(HandOver, TokenStream)>> {
        let Some(table) = self.describe(subject.input, hand_overs)? else { return Ok(None) };
        let implementations = super::table::implementations(subject, self, &table);
        let has_lifetime = subject.input.generics.lifetimes().next().is_some();
        let described = Struct { table, has_lifetime, is_only_read: self.is_only_read() };
        Ok(Some((HandOver::Table(described), implementations)))
    }
}

impl Model {
    /// The fields that are columns.
    pub(super) fn columns(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.attributes.is_skipped)
    }

    pub(super) fn is_only_read(&self) -> bool {
        self.attributes.partial.is_some()
            || self.fields.iter().any(|field| field.attributes.getter.is_some())
    }

    fn describe(
        &self,
        input: &DeriveInput,
        hand_overs: &[HandOver],
    ) -> syn::Result<Option<RustTable>> {
        let names = all(self.columns().enumerate().map(|(index, field)| {
            let name = field.column_name();
            if name.is_empty()
                || self.columns().take(index).any(|earlier| earlier.column_name() == name)
            {
                let message = format!("each column needs a name of its own, and `{name}` is none");
                return Err(syn::Error::new_spanned(&field.member, message));
            }
            Ok(name)
        }))?;
        let Some(values) =
            values(self.columns().map(|field| &field.typed), &mut hand_overs.iter())?
        else {
            return Ok(None);
        };
        let is_nameless = |field: &Field| {
            matches!(field.member, Member::Unnamed(_)) && field.attributes.rename.is_none()
        };
        let mut table = RustTable {
            name: input.ident.to_string(),
            columns: names
                .into_iter()
                .zip(values)
                .map(|(name, value)| RustColumn { name, value })
                .collect(),
            is_positional: self.columns().all(is_nameless),
            ..RustTable::default()
        };
        for (column, Field { attributes, .. }) in self.columns().enumerate() {
            if let Some(span) = attributes.rowtime {
                if table.rowtime.is_some() {
                    return Err(syn::Error::new(span, "a table can have only one event time"));
                }
                let delay_millis = attributes.delay_millis.map_or(0, |(millis, _)| millis);
                roles::set_rowtime(&mut table, Rowtime { column, delay_millis }, span)?;
            }
            if let Some(span) = attributes.primary_key {
                roles::add_to_key(&mut table, column, span)?;
            }
        }
        let of_fields = self.columns().filter_map(|field| {
            Some((field.column_name(), field.attributes.proctime.as_ref()?.span))
        });
        for (name, span) in
            self.attributes.proctime.iter().map(|own| (own.name.clone(), own.span)).chain(of_fields)
        {
            if table.proctime.is_some() {
                return Err(syn::Error::new(span, "a table can have only one processing time"));
            }
            roles::set_proctime(&mut table, &name, span)?;
        }
        Ok(Some(table))
    }
}
