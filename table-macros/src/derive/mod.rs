//! `#[derive(Table)]` and `#[derive(SqlType)]`.

mod model;
mod remote;
mod sql_type;
mod table;
mod variants;

pub use model::Model;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
pub use sql_type::ColumnType;
use syn::{DeriveInput, Generics, Path, parse_quote};
pub use table::schema;

use crate::attributes::Attributes;
use crate::checks::{checked, proofs, sql_type_checks};
use crate::hand_over::{Arrival, HandOver, chain, first_broken};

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
    let model = D::read(input, Attributes::read(&input.attrs, D::KEYS)?)?;
    let is_itself = |path: &Path| match path.segments.first() {
        Some(only) if path.segments.len() == 1 => only.ident == input.ident || only.ident == "Self",
        _ => false,
    };
    match model.named_types().into_iter().find(is_itself) {
        Some(path) => Err(syn::Error::new_spanned(
            path,
            "a SQL type cannot hold itself\n\nhelp: leave the field out with `#[table(skip)]`",
        )),
        None => Ok(model),
    }
}

pub fn begin<D: Derive>(tokens: TokenStream) -> syn::Result<TokenStream> {
    let input: DeriveInput = syn::parse2(tokens.clone())?;
    let named = read::<D>(&input).map(|model| model.named_types()).unwrap_or_default();
    let subject = Subject::new::<D>(&input);
    // These stand beside the chain, so that its breaking does not make the type's users complain.
    let markers =
        [quote!(HasColumns), quote!(HasSqlType)].map(|name| subject.implement(name, quote!()));
    if named.is_empty() {
        let expanded = expand::<D>(&input, &[]);
        return Ok(quote!(#expanded #(#markers)*));
    }
    let (private, finish) = (&subject.private, format_ident!("{}", D::FINISH));
    let checks = checked(&input.generics, &sql_type_checks(private, &named));
    let chain = chain(&named, &quote!(#private::#finish), &tokens);
    Ok(quote!(#chain #checks #(#markers)*))
}

pub fn finish<D: Derive>(tokens: TokenStream) -> syn::Result<TokenStream> {
    let Arrival { input, hand_overs } = syn::parse2(tokens)?;
    Ok(expand::<D>(&input, &hand_overs))
}

/// A type with a mistake still gets its macro and its marker trait, so that the mistake gives one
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
                // As a type, a failed macro is `()`. As a length, it leaves the type unknown.
                let first = errors.next();
                let stub = stub(&subject, quote!([(); #first]));
                (HandOver::Broken, quote!(#stub #(#errors)*))
            }
        };
    let (hash, definition) = (hand_over.hash(), hand_over.define(&input.ident, &input.vis));
    let marker = subject.implement(quote!(HasSchema<#hash>), quote!());
    let proofs =
        (!named.is_empty()).then(|| checked(&input.generics, &proofs(private, &named, hand_overs)));
    quote!(#implementations #marker #proofs #definition)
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
