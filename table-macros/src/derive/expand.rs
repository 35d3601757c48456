//! The traits that a derived struct gets.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, parse_quote};
use table_planner::bindings::RustTable;

use super::model::Model;
use crate::hand_over::{HandOver, require, respan};
use crate::spell::{Speller, row};

pub fn table(
    private: &TokenStream,
    input: &DeriveInput,
    model: &Model,
    table: &RustTable,
    hand_overs: &[HandOver],
) -> TokenStream {
    let (name, speller) = (&input.ident, Speller::from(private));
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let schema = speller.schema(table.columns.iter().enumerate().map(|(index, column)| {
        (
            column.name.as_str(),
            &column.data_type,
            table.rowtime.is_some_and(|time| time.column == index),
        )
    }));
    let named = model.named_types();
    let proofs = named
        .iter()
        .zip(hand_overs)
        .map(|(path, its)| require(private, path, "require_schema", Some(its.hash())));
    let (mut readers, mut printers, this) = (Vec::new(), Vec::new(), quote!(self));
    for (index, (field, column)) in model.columns().zip(&table.columns).enumerate() {
        let (member, ty, column_name, sql) =
            (&field.member, &field.ty, &column.name, speller.owned(&column.data_type));
        let (index, at_field) = (Literal::usize_unsuffixed(index), respan(private, ty.span()));
        let bridge = quote_spanned!(ty.span()=> <#ty as #at_field::ToSql<#sql>>);
        readers.push(quote_spanned! {ty.span()=>
            impl #generics #private::ReadColumn<#index, #sql> for #name #arguments #bounds {
                #[inline]
                fn read(&#this) -> #at_field::ColumnResult<impl #at_field::Lend<Value = #sql>> {
                    #at_field::in_column(#column_name, #bridge::to_sql(&#this.#member))
                }
            }
        });
        printers.push(quote!(#bridge::print_field(&self.#member, out)?;));
    }
    let separator = quote!(out.write_str(", ")?;);
    let printers = printers
        .iter()
        .enumerate()
        .flat_map(|(index, print)| [(index > 0).then_some(&separator), Some(print)]);
    let from_row = from_row(private, input, model, table);
    quote! {
        impl #generics #private::Table for #name #arguments #bounds {
            fn schema() -> #private::Schema {
                #(#proofs)*
                #schema
            }
        }
        #(#readers)*
        impl #generics #private::PrintRow for #name #arguments #bounds {
            fn print_row(&self, out: &mut dyn ::core::fmt::Write) -> ::core::fmt::Result {
                #(#printers)*
                ::core::result::Result::Ok(())
            }
        }
        #from_row
    }
}

/// It is generic over the row, so a struct that is only read needs no bridges back from SQL.
fn from_row(
    private: &TokenStream,
    input: &DeriveInput,
    model: &Model,
    table: &RustTable,
) -> TokenStream {
    let types: Vec<_> =
        (0..table.columns.len()).map(|index| format_ident!("__Sql{index}")).collect();
    let values: Vec<_> =
        (0..table.columns.len()).map(|index| format_ident!("__column{index}")).collect();
    let mut generics = input.generics.clone();
    generics.params.insert(0, parse_quote!('__row));
    generics
        .params
        .extend(types.iter().map(|ty| -> syn::GenericParam { parse_quote!(#ty: #private::Value) }));
    let mut columns = table.columns.iter().zip(types.iter().zip(&values));
    let mut fields = Vec::new();
    for field in &model.fields {
        let (member, ty) = (&field.member, &field.ty);
        let (bound, value) = match (!field.attributes.is_skipped).then(|| columns.next()).flatten()
        {
            Some((column, (sql, value))) => {
                let name = &column.name;
                (
                    parse_quote!(#ty: #private::FromSql<'__row, #sql>),
                    quote!(#private::in_column(#name, #private::FromSql::<#sql>::from_sql(#value))?),
                )
            }
            // The binder puts off the check until the struct is used as a result.
            None => (
                parse_quote!(for<'__any> #ty: ::core::default::Default),
                quote!(::core::default::Default::default()),
            ),
        };
        generics.make_where_clause().predicates.push(bound);
        fields.push(quote!(#member: #value));
    }
    let (name, arguments) = (&input.ident, input.generics.split_for_impl().1);
    let (generics, _, bounds) = generics.split_for_impl();
    let (row_type, pattern) = (row(&types), row(&values));
    quote! {
        impl #generics #private::FromRow<'__row, #row_type> for #name #arguments #bounds {
            #[inline]
            fn from_row(#pattern: #private::Ref<'__row, #row_type>) -> #private::ColumnResult<Self> {
                ::core::result::Result::Ok(Self { #(#fields),* })
            }
        }
    }
}

pub fn stub(private: &TokenStream, input: &DeriveInput, mistake: TokenStream) -> TokenStream {
    let (name, (generics, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    quote! {
        impl #generics #private::Table for #name #arguments #bounds {
            fn schema() -> #private::Schema {
                #private::Schema::default()
            }
        }
        impl #generics #private::Broken for #name #arguments #bounds {
            type Mistake = #mistake;
        }
    }
}
