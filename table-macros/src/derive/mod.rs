//! `#[derive(Table)]`.

mod attributes;
mod expand;
mod model;

use attributes::TypeAttributes;
use model::Model;
use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::hand_over::{Arrival, HandOver, chain, first_broken, require};

pub fn begin(tokens: TokenStream) -> syn::Result<TokenStream> {
    let input: DeriveInput = syn::parse2(tokens.clone())?;
    let named = Model::read(&input).map(|model| model.named_types()).unwrap_or_default();
    if named.is_empty() {
        return Ok(expand(&input, &[]));
    }
    let private = TypeAttributes::read(&input.attrs)?.private();
    let checks = named.iter().map(|path| require(&private, path, "require_sql_type", None));
    let (generics, _, bounds) = input.generics.split_for_impl();
    let chain = chain(&named, &quote!(#private::finish_derive), &tokens);
    // If a type has no macro, the chain breaks there, and only these checks can say what to do.
    Ok(quote! {
        #chain
        const _: () = {
            #[allow(dead_code)]
            fn check #generics() #bounds { #(#checks)* }
        };
    })
}

pub fn finish(tokens: TokenStream) -> syn::Result<TokenStream> {
    let Arrival { input, hand_overs } = syn::parse2(tokens)?;
    Ok(expand(&input, &hand_overs))
}

/// A type with a mistake still gets its macro and its marker traits, so that the mistake gives one
/// error and not another for each query.
fn expand(input: &DeriveInput, hand_overs: &[HandOver]) -> TokenStream {
    let private = TypeAttributes::read(&input.attrs).unwrap_or_default().private();
    let described = Model::read(input)
        .and_then(|model| Ok(model.describe(hand_overs)?.map(|table| (model, table))));
    let (hand_over, implementations) = match described {
        Ok(Some((model, table))) => {
            let implementations = expand::table(&private, input, &model, &table, hand_overs);
            (HandOver::Table(table), implementations)
        }
        Ok(None) => {
            let named = Model::read(input).map(|model| model.named_types()).unwrap_or_default();
            let inner = first_broken(&named, hand_overs);
            (
                HandOver::Broken,
                expand::stub(&private, input, quote!(<#inner as #private::Broken>::Mistake)),
            )
        }
        Err(errors) => {
            let mut errors = errors.into_iter().map(syn::Error::into_compile_error);
            let stub = expand::stub(&private, input, errors.next().unwrap_or_default());
            (HandOver::Broken, quote!(#stub #(#errors)*))
        }
    };
    let (name, hash) = (&input.ident, hand_over.hash());
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let definition = hand_over.define(name, &input.vis);
    quote! {
        #implementations
        impl #generics #private::HasSqlType for #name #arguments #bounds {}
        impl #generics #private::HasSchema<#hash> for #name #arguments #bounds {}
        #definition
    }
}
