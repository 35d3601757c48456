//! A Rust type on its way to a SQL type: that of a field, a parameter or a function's result.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Path, Type};
use table_core::{DataType, TypeKind};
use table_planner::bindings::{RustValue, count_type};
use table_planner::types::{Variants, parts};

use crate::checks::respan;
use crate::hand_over::HandOver;
use crate::shape::Shape;
use crate::spell::Speller;
use crate::type_syntax::written;

#[derive(Clone)]
pub struct Typed {
    pub ty: Type,
    /// The type that stands in for it.
    via: Option<Type>,
    sql_type: Option<DataType>,
    shape: Shape,
}

impl Typed {
    pub fn new(ty: &Type, sql_type: Option<DataType>) -> Self {
        Self { ty: ty.clone(), via: None, sql_type, shape: Shape::of(ty) }
    }

    /// The stand-in of an `Option` need not say that it is one too.
    pub fn via(self, stand_in: Option<&Type>) -> Self {
        let Some(stand_in) = stand_in else { return self };
        let via = match (&self.shape, Shape::of(stand_in)) {
            (_, Shape::Optional(_)) => stand_in.clone(),
            (Shape::Optional(_), _) => {
                syn::parse_quote_spanned!(stand_in.span()=> ::core::option::Option<#stand_in>)
            }
            _ => stand_in.clone(),
        };
        Self { shape: Shape::of(&via), via: Some(via), ..self }
    }

    /// The types whose hand-overs [`Typed::value`] takes.
    pub fn named(&self) -> Vec<Path> {
        if self.sql_type.is_some() { Vec::new() } else { self.shape.named() }
    }

    /// `None` if a type that it holds has had its own error reported.
    pub fn value(
        &self,
        answers: &mut dyn Iterator<Item = &HandOver>,
    ) -> syn::Result<Option<RustValue>> {
        let rust_type = written(&self.ty);
        let Some(named) = &self.sql_type else {
            return Ok(self
                .shape
                .value(&self.ty, answers)?
                .map(|value| RustValue { rust_type, ..value }));
        };
        Ok(Some(RustValue {
            data_type: self.shape.fit(named.clone()),
            rust_type,
            takes_any_scale: !has_decimal(&named.kind),
            is_count: self.shape.is_integer() && count_type(&named.kind).is_some(),
            variants: Variants::Unknown,
        }))
    }

    /// The bound under which the type crosses to the SQL value `sql`, and the call that takes
    /// `value`, a reference to it, across.
    pub fn to_sql(
        &self,
        private: &TokenStream,
        sql: &TokenStream,
        value: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        let (ty, span) = (&self.ty, self.span());
        let private = respan(private, span);
        match &self.via {
            None if self.sql_type.as_ref().is_some_and(|named| named.kind.is_decimal()) => (
                quote_spanned!(span=> #ty: #private::ToSql<#sql>),
                quote_spanned!(span=> <#ty as #private::ToSql<#sql>>::to_written_sql(#value)),
            ),
            None => (
                quote_spanned!(span=> #ty: #private::ToSql<#sql>),
                quote_spanned!(span=> <#ty as #private::ToSql<#sql>>::to_sql(#value)),
            ),
            Some(via) => (
                quote_spanned!(span=> #via: #private::ToSql<#sql>),
                quote_spanned!(span=> #private::to_sql_via::<#via, #ty, #sql>(#value)),
            ),
        }
    }

    /// As [`Typed::to_sql`], for the way back from a row with the lifetime `'__row`.
    pub fn back_from_sql(
        &self,
        private: &TokenStream,
        sql: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        let ty = &self.ty;
        match &self.via {
            None => (
                quote::quote!(#ty: #private::FromSql<'__row, #sql>),
                quote::quote!(<#ty as #private::FromSql<#sql>>::from_sql),
            ),
            Some(via) => {
                let at_via = respan(private, via.span());
                (
                    quote::quote!(#via: #private::FromSql<'__row, #sql>),
                    quote_spanned!(via.span()=> #at_via::from_sql_via::<#via, #ty, #sql>),
                )
            }
        }
    }

    /// An expression that writes `value`, a reference to the type, to `out`.
    pub fn print(
        &self,
        private: &TokenStream,
        sql: &TokenStream,
        value: &TokenStream,
    ) -> TokenStream {
        let (ty, at_type) = (&self.ty, respan(private, self.span()));
        let print = quote_spanned!(self.span()=> <#ty as #at_type::ToSql<#sql>>::print_field);
        match self.via {
            None => quote::quote!(#print(#value, out)),
            Some(_) => {
                let cross = self.to_sql(private, sql, value).1;
                quote::quote!(#private::print_crossed(#cross, out))
            }
        }
    }

    /// A statement that compiles only if there is a bridge. `check` says in which direction.
    pub fn require(&self, private: &TokenStream, check: &str, data_type: &DataType) -> TokenStream {
        let (ty, span) = (self.via.as_ref().unwrap_or(&self.ty), self.span());
        let (sql, private) = (Speller::under(private).owned(data_type), respan(private, span));
        let check = syn::Ident::new(check, span);
        quote_spanned!(span=> #private::#check::<#ty, #sql>();)
    }

    fn span(&self) -> proc_macro2::Span {
        self.via.as_ref().unwrap_or(&self.ty).span()
    }
}

fn has_decimal(kind: &TypeKind) -> bool {
    kind.is_decimal() || parts(kind).iter().any(|part| has_decimal(&part.kind))
}

/// The values of all the types, or `None` if one has had its error reported elsewhere.
pub fn values<'a>(
    types: impl IntoIterator<Item = &'a Typed>,
    answers: &mut dyn Iterator<Item = &HandOver>,
) -> syn::Result<Option<Vec<RustValue>>> {
    Ok(crate::all(types.into_iter().map(|typed| typed.value(answers)))?.into_iter().collect())
}
