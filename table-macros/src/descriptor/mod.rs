//! `#[derive(ConnectorDescriptor)]` and `#[derive(FormatDescriptor)]`.

mod connector;
mod format;
mod options;

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

pub use connector::Connector;
pub use format::Format;
use options::Fields;
use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{DeriveInput, LitStr};
use table_core::connector::ChangelogMode;

use crate::attributes::{each_key_of, facade_of, text};
use crate::hand_over::HandOver;

/// What one of the derives has read of a struct.
struct Derived {
    hand_over: HandOver,
    fields: Fields,
    /// The statements of `IsDescriptor::code`.
    code: TokenStream,
}

pub fn connector(tokens: TokenStream) -> syn::Result<TokenStream> {
    expand(&syn::parse2(tokens)?, "connector", connector::derive)
}

pub fn format(tokens: TokenStream) -> syn::Result<TokenStream> {
    expand(&syn::parse2(tokens)?, "format", format::derive)
}

/// A struct with a mistake still gets its macro, so that the mistake gives no error in each query.
fn expand(
    input: &DeriveInput,
    attribute: &str,
    derive: fn(&DeriveInput, &TokenStream) -> syn::Result<Derived>,
) -> syn::Result<TokenStream> {
    if !input.generics.params.is_empty() {
        return Err(syn::Error::new_spanned(&input.generics, "a descriptor cannot be generic"));
    }
    let (name, private) = (&input.ident, facade_of(&input.attrs, attribute));
    let (hand_over, code, from_options, mistakes) = match derive(input, &private) {
        Ok(Derived { hand_over, fields, code }) => {
            (hand_over, code, fields.constructor(&private), quote!())
        }
        Err(errors) => {
            let mut errors = errors.into_iter().map(syn::Error::into_compile_error);
            let first = errors.next();
            let mistakes = quote!(impl #private::Broken for #name { type Mistake = [(); #first]; } #(#errors)*);
            let never = quote!(::core::unreachable!());
            (HandOver::Broken, never.clone(), never, mistakes)
        }
    };
    let definition = hand_over.define(name, &input.vis);
    Ok(quote! {
        #[automatically_derived]
        impl #private::extension::OptionFields for #name {
            #[allow(unused_variables)]
            fn from_options(options: &#private::Options) -> #private::Result<Self> { #from_options }
        }
        #[automatically_derived]
        impl #private::extension::IsDescriptor for #name {
            fn code() -> #private::descriptor::Code { #code }
        }
        #mistakes
        #definition
    })
}

/// The keys that both derives take, and through `other` their own.
fn read_attribute(
    input: &DeriveInput,
    attribute: &str,
    keys: &[&'static str],
    mut other: impl FnMut(&str, &ParseNestedMeta<'_>) -> syn::Result<()>,
) -> syn::Result<(String, Option<LitStr>)> {
    let (mut name, mut changelog) = (None, None);
    each_key_of(
        attribute,
        &input.attrs,
        &[&["name", "changelog", "crate"], keys].concat(),
        |key, meta| {
            match key {
                "name" => name = Some(text(meta)?.value()),
                "changelog" => changelog = Some(text(meta)?),
                "crate" => drop(meta.value()?.parse::<syn::Expr>()?),
                _ => other(key, meta)?,
            }
            Ok(())
        },
    )?;
    let name = name.filter(|name| !name.is_empty()).ok_or_else(|| {
        let message = format!(
            "this needs the name by which SQL knows it\n\nhelp: add `#[{attribute}(name = \"…\")]`"
        );
        syn::Error::new(input.ident.span(), message)
    })?;
    Ok((name, changelog))
}

/// The changelog modes, each with its word in an attribute and its variant.
const CHANGELOGS: [(&str, &str, ChangelogMode); 3] = [
    ("insert-only", "InsertOnly", ChangelogMode::InsertOnly),
    ("retract", "Retract", ChangelogMode::Retract),
    ("upsert", "Upsert", ChangelogMode::Upsert),
];

/// The number of the mode among the first `allowed` of [`CHANGELOGS`].
fn changelog_number(word: Option<LitStr>, allowed: usize) -> syn::Result<usize> {
    let Some(word) = word else { return Ok(0) };
    let words: Vec<_> = CHANGELOGS[..allowed].iter().map(|(word, ..)| *word).collect();
    words.iter().position(|own| *own == word.value()).ok_or_else(|| {
        syn::Error::new(word.span(), format!("`changelog` takes \"{}\"", words.join("\" or \"")))
    })
}

fn changelog_tokens(number: usize, private: &TokenStream) -> TokenStream {
    let variant = quote::format_ident!("{}", CHANGELOGS[number].1);
    quote!(#private::descriptor::ChangelogMode::#variant)
}

/// A descriptor's texts and lists are static, as those of the library are. Each distinct descriptor is
/// made once, so an editor that expands a query again and again does not grow.
fn interned<T: Sync + 'static>(
    declaration: &impl std::fmt::Debug,
    make: impl FnOnce() -> T,
) -> &'static T {
    static MADE: Mutex<BTreeMap<String, &'static (dyn Any + Sync)>> = Mutex::new(BTreeMap::new());
    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    let own =
        *made.entry(format!("{declaration:?}")).or_insert_with(|| Box::leak(Box::new(make())));
    (own as &dyn Any).downcast_ref().expect("a declaration always makes the same type")
}

fn leaked(text: &str) -> &'static str {
    text.to_owned().leak()
}
