//! `#[derive(Table)]` and `#[derive(SqlType)]`.

mod model;
mod remote;
mod sql_type;
mod table;

pub use model::Model;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
pub use sql_type::ColumnType;
use syn::{DeriveInput, Generics, Path, parse_quote};

use crate::attributes::Attributes;
use crate::hand_over::{Arrival, HandOver, chain, checked, first_broken, proofs, sql_type_checks};

/// What a derive makes of a type.
pub trait Derive: Sized {
    /// The macro that calls [`finish`].
    const FINISH: &str;
    /// Those that the type itself takes.
    const KEYS: &[&str];

    fn read(input: &DeriveInput, attributes: Attributes) -> syn::Result<Self>;

    /// The types whose hand-overs [`Derive::expand`] needs.
    fn named_types(&self) -> Vec<Path>;

    /// `None` if one of those has had its own error reported.
    fn expand(
        &self,
        subject: &Subject<'_>,
        hand_overs: &[HandOver],
    ) -> syn::Result<Option<(HandOver, TokenStream)>>;
}

/// The type that gets the traits.
pub struct Subject<'a> {
    input: &'a DeriveInput,
    private: TokenStream,
}

impl<'a> Subject<'a> {
    fn new<D: Derive>(input: &'a DeriveInput) -> Self {
        Self {
            input,
            private: Attributes::read(&input.attrs, D::KEYS).unwrap_or_default().private(),
        }
    }

    /// The type, with its lifetimes.
    fn ty(&self) -> TokenStream {
        let (name, arguments) = (&self.input.ident, self.input.generics.split_for_impl().1);
        quote!(#name #arguments)
    }

    /// `name` is that of a trait in the facade's hidden module.
    fn implement(&self, name: TokenStream, items: TokenStream) -> TokenStream {
        self.implement_for_all(&[], &[], name, items)
    }

    /// With more generic parameters and bounds than the type has.
    fn implement_for_all(
        &self,
        parameters: &[TokenStream],
        bounds: &[TokenStream],
        name: TokenStream,
        items: TokenStream,
    ) -> TokenStream {
        let mut generics: Generics = self.input.generics.clone();
        generics.params.extend(
            parameters.iter().map(|parameter| -> syn::GenericParam { parse_quote!(#parameter) }),
        );
        let predicates = bounds.iter().map(|bound| -> syn::WherePredicate { parse_quote!(#bound) });
        generics.make_where_clause().predicates.extend(predicates);
        let ((generics, _, bounds), private, ty) =
            (generics.split_for_impl(), &self.private, self.ty());
        quote!(#[automatically_derived] impl #generics #private::#name for #ty #bounds { #items })
    }
}

fn read<D: Derive>(input: &DeriveInput) -> syn::Result<D> {
    if let Some(parameter) = input.generics.type_params().next() {
        let message =
            "this cannot have type parameters: its SQL types must be known where it is defined";
        return Err(syn::Error::new_spanned(parameter, message));
    }
    D::read(input, Attributes::read(&input.attrs, D::KEYS)?)
}

pub fn begin<D: Derive>(tokens: TokenStream) -> syn::Result<TokenStream> {
    let input: DeriveInput = syn::parse2(tokens.clone())?;
    let named = read::<D>(&input).map(|model| model.named_types()).unwrap_or_default();
    if named.is_empty() {
        return Ok(expand::<D>(&input, &[]));
    }
    let (private, finish) = (Subject::new::<D>(&input).private, format_ident!("{}", D::FINISH));
    let checks = checked(&input.generics, &sql_type_checks(&private, &named));
    Ok([chain(&named, &quote!(#private::#finish), &tokens), checks].into_iter().collect())
}

pub fn finish<D: Derive>(tokens: TokenStream) -> syn::Result<TokenStream> {
    let Arrival { input, hand_overs } = syn::parse2(tokens)?;
    Ok(expand::<D>(&input, &hand_overs))
}

/// A type with a mistake still gets its macro and its marker traits, so that the mistake gives one
/// error and not another for each query.
fn expand<D: Derive>(input: &DeriveInput, hand_overs: &[HandOver]) -> TokenStream {
    let (subject, model) = (Subject::new::<D>(input), read::<D>(input));
    let (private, named) =
        (&subject.private, model.as_ref().map(D::named_types).unwrap_or_default());
    let (hand_over, implementations) =
        match model.and_then(|model| model.expand(&subject, hand_overs)) {
            Ok(Some(expanded)) => expanded,
            Ok(None) => {
                let inner = first_broken(&named, hand_overs);
                (HandOver::Broken, stub(&subject, quote!(<#inner as #private::Broken>::Mistake)))
            }
            Err(errors) => {
                let mut errors = errors.into_iter().map(syn::Error::into_compile_error);
                let stub = stub(&subject, errors.next().unwrap_or_default());
                (HandOver::Broken, quote!(#stub #(#errors)*))
            }
        };
    let (hash, definition) = (hand_over.hash(), hand_over.define(&input.ident, &input.vis));
    let markers = [quote!(HasSqlType), quote!(HasSchema<#hash>)]
        .map(|name| subject.implement(name, quote!()));
    let proofs =
        (!named.is_empty()).then(|| checked(&input.generics, &proofs(private, &named, hand_overs)));
    quote!(#implementations #(#markers)* #proofs #definition)
}

fn stub(subject: &Subject<'_>, mistake: TokenStream) -> TokenStream {
    let private = &subject.private;
    let table = subject.implement(
        quote!(Table),
        quote!(fn schema() -> #private::Schema { #private::Schema::default() }),
    );
    [table, subject.implement(quote!(Broken), quote!(type Mistake = #mistake;))]
        .into_iter()
        .collect()
}
