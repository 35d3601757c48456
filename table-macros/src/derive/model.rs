//! A struct's fields, checked and turned into columns.

use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Member, Path, Type};
use table_planner::bindings::{Rowtime, RustColumn, RustTable};

use super::attributes::{FieldAttributes, TypeAttributes};
use crate::all;
use crate::hand_over::HandOver;
use crate::shape::{Shape, written};

pub struct Model {
    name: String,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub member: Member,
    pub ty: Type,
    pub attributes: FieldAttributes,
    shape: Shape,
}

impl Field {
    fn column_name(&self) -> String {
        match (&self.attributes.rename, &self.member) {
            (Some(name), _) => name.value(),
            (None, Member::Named(name)) => name.unraw().to_string(),
            (None, Member::Unnamed(index)) => format!("f{}", index.index),
        }
    }
}

impl Model {
    pub fn read(input: &DeriveInput) -> syn::Result<Self> {
        TypeAttributes::read(&input.attrs)?;
        if let Some(parameter) = input.generics.type_params().next() {
            let message = "a table cannot have type parameters: its columns' types must be known where it is defined";
            return Err(syn::Error::new_spanned(parameter, message));
        }
        let fields = match &input.data {
            Data::Struct(data) if !matches!(data.fields, Fields::Unit) => &data.fields,
            _ => {
                return Err(syn::Error::new_spanned(
                    &input.ident,
                    "only a struct with fields can be a table",
                ));
            }
        };
        let fields = all(fields.iter().zip(fields.members()).map(|(field, member)| {
            let attributes = FieldAttributes::read(&field.attrs)?;
            Ok(Field { member, ty: field.ty.clone(), attributes, shape: Shape::of(&field.ty) })
        }))?;
        Ok(Self { name: input.ident.to_string(), fields })
    }

    /// The fields that are columns.
    pub fn columns(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.attributes.is_skipped)
    }

    /// The types whose hand-overs [`Model::describe`] needs.
    pub fn named_types(&self) -> Vec<Path> {
        let inferred = self.columns().filter(|field| field.attributes.sql_type.is_none());
        inferred.flat_map(|field| field.shape.named()).collect()
    }

    /// `None` if a field's type has had its own error reported.
    pub fn describe(&self, hand_overs: &[HandOver]) -> syn::Result<Option<RustTable>> {
        let mut answers = hand_overs.iter();
        let columns = all(self.columns().enumerate().map(|(index, field)| {
            let name = field.column_name();
            if name.is_empty()
                || self.columns().take(index).any(|earlier| earlier.column_name() == name)
            {
                let message = format!("each column needs a name of its own, and `{name}` is none");
                return Err(syn::Error::new_spanned(&field.member, message));
            }
            let data_type = match &field.attributes.sql_type {
                Some(named) => Some(field.shape.fit(named.clone())),
                None => field.shape.data_type(&mut answers)?,
            };
            let is_inferred =
                field.attributes.sql_type.is_none() && !written(&field.ty).contains("Decimal<");
            Ok(data_type.map(|data_type| RustColumn {
                name,
                data_type,
                rust_type: written(&field.ty),
                is_inferred,
            }))
        }))?;
        let Some(columns) = columns.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        Ok(Some(RustTable { name: self.name.clone(), rowtime: self.rowtime(&columns)?, columns }))
    }

    fn rowtime(&self, columns: &[RustColumn]) -> syn::Result<Option<Rowtime>> {
        let mut marked = self
            .columns()
            .enumerate()
            .filter_map(|(index, field)| Some((index, field, field.attributes.rowtime?)));
        let Some((column, field, span)) = marked.next() else { return Ok(None) };
        if let Some((_, _, second)) = marked.next() {
            return Err(syn::Error::new(second, "a table can have only one event time"));
        }
        let kind = &columns[column].data_type.kind;
        if !kind.is_timestamp() {
            return Err(syn::Error::new(
                span,
                format!(
                    "an event time must be a timestamp, and this field is {kind}\n\n\
                 help: use `NaiveDateTime` or `DateTime<Utc>`, or for milliseconds in an `i64` add `sql_type = \"TIMESTAMP(3)\"`"
                ),
            ));
        }
        Ok(Some(Rowtime {
            column,
            delay_millis: field.attributes.delay_millis.map_or(0, |(millis, _)| millis),
        }))
    }
}
