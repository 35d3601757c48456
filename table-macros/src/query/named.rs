//! A named query: the struct of its rows, which is a table, and the functions that start it.

use std::collections::BTreeMap;

use proc_macro2::{Group, Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Path, Token};
use table_planner::physical::ResultRows;

use super::expression;
use super::input::{Binding, Header};
use super::planned::{Access, Planned};
use crate::checks::checked;
use crate::generate::{field_names, picked_columns, row_fields, row_traits, source_type};
use crate::hand_over::{HandOver, Struct};
use crate::spell::{Speller, pairs};
use crate::type_syntax::written;

pub fn items(planned: &Planned<'_>, header: &Header) -> syn::Result<TokenStream> {
    let (Header { attributes, visibility, name }, private) = (header, &planned.private);
    let job = &planned.compiled.jobs[0];
    let rows = job.result.as_ref().expect("a named query has a result");
    let table =
        rows.as_table(name.to_string(), |data_type| written(&Speller::default().owned(data_type)));
    let schema = crate::derive::schema(private, &table);
    let hand_over = HandOver::Table(Struct { table, has_lifetime: false, is_only_read: false });
    // Its users take the hash of what they have read.
    let hand_over: HandOver = syn::parse2(hand_over.into_token_stream())?;
    let (hash, definition) = (hand_over.hash(), hand_over.define(name, visibility));

    let docs = rows
        .columns
        .iter()
        .map(|column| format!("The column `{}`, a `{}`.", column.name, column.data_type));
    let fields = row_fields(rows, &Speller::under(private), None);
    let derived =
        ["Debug", "Clone", "PartialEq"].into_iter().filter(|wanted| !derives(header, wanted));
    let derived = derived.map(|name| Speller::under(private).path(name));
    let traits = row_traits(
        rows,
        &format_ident!("__Row"),
        None,
        cfg!(feature = "serde") && !derives(header, "Serialize"),
    );
    let (modules, proofs, readers) =
        (planned.modules(), checked(&Default::default(), &planned.proofs()), readers(rows));
    let (query, by_hand) = (query(planned), (!job.has_live_input).then(|| by_hand(planned, name)));
    Ok(quote! {
        #[derive(#(#derived),*)]
        #(#attributes)*
        #[allow(non_snake_case)]
        #visibility struct #name { #(#[doc = #docs] #fields),* }

        #[allow(private_bounds, private_interfaces, dead_code, unused_lifetimes, clippy::all, clippy::pedantic)]
        const _: () = {
            #modules
            #proofs
            impl #name { #query }
            #by_hand

            type __Row = #name;
            // Only here may the hidden module's names hide the user's.
            const _: () = {
                use #private::*;
                use __query::Pipeline;

                #traits
                #readers
                impl Table for __Row { #schema }
                impl Columns for __Row {
                    type Row = Self;
                    type Lent<'a> = <__query::Rows<Self> as Shape<<Pipeline as Graph>::Output>>::Lent<'a>;
                }
                impl ResultOf<Pipeline> for __Row {}
                impl HasColumns for __Row {}
                impl HasSchema<#hash> for __Row {}
                impl NamedQuery for __Row {
                    type Graph = Pipeline;
                    type Shape = __query::Rows<Self>;
                }
            };
        };
        #definition
    })
}

fn derives(header: &Header, name: &str) -> bool {
    let lists = header.attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let mut paths = lists
        .flat_map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated))
        .flatten();
    paths.any(|path| path.segments.last().is_some_and(|last| last.ident == name))
}

fn readers(rows: &ResultRows) -> TokenStream {
    let readers = rows.columns.iter().zip(field_names(rows)).enumerate().map(|(index, (column, field))| {
        let (index, sql) = (Literal::usize_unsuffixed(index), Speller::default().owned(&column.data_type));
        quote! {
            impl ReadColumn<#index, #sql> for __Row {
                #[inline(always)]
                fn read(row: &Self) -> Result<impl Lend<Value = #sql>, BridgeError> { Ok(&row.#field) }
            }
        }
    });
    readers.collect()
}

/// The parameters of a function that takes the values of some bindings.
#[derive(Default)]
struct Signature {
    generics: Vec<Ident>,
    parameters: Vec<TokenStream>,
    bounds: Vec<TokenStream>,
    /// The type of the input that each port gets from a parameter.
    inputs: BTreeMap<usize, TokenStream>,
}

impl Signature {
    /// With `is_by_hand`, it takes only those tables that are looked up.
    fn new(planned: &Planned<'_>, is_by_hand: bool) -> Self {
        let (private, mut signature) = (&planned.private, Self::default());
        for binding @ Binding { ident, ty, .. } in &planned.input.arguments.bindings {
            let Some((port, access)) = port_of(planned, binding) else {
                signature.parameters.push(quote!(#ident: #ty));
                continue;
            };
            if is_by_hand && access != Access::Lookup {
                continue;
            }
            let (input, via) = (format_ident!("__Input{port}"), format_ident!("__Via{port}"));
            // Spelled out, since the compiler does not match bounds that have projections in them.
            let (job, speller) = (&planned.compiled.jobs[0], Speller::under(private));
            let (ty, columns) =
                (with_lifetime(ty.to_token_stream()), picked_columns(job, port, &speller));
            let key = job.inputs[port].lookup.as_ref().map(|lookup| speller.rust_type(&lookup.key));
            let (bound, holder, source) = match access {
                Access::Stream | Access::Bounded => {
                    (quote!(IntoSource<#ty, #columns, #via>), quote!(Input), quote!(Source))
                }
                Access::Query => {
                    (quote!(QueryOf<#ty, #columns, #via>), quote!(Input), quote!(Source))
                }
                Access::Lookup => (
                    quote!(IntoLookup<#ty, #columns, #key, #via>),
                    quote!(LookupInput),
                    quote!(Table),
                ),
            };
            let checked = match access {
                Access::Stream | Access::Bounded => Some(quote!(RowsOf<#ty, #via>)),
                Access::Lookup => Some(quote!(LookupOf<#ty, #key, #via>)),
                Access::Query => None,
            };
            signature.bounds.extend(checked.as_ref().map(|own| quote!(#input: #private::#own)));
            // An argument that fails the public bound has no `Via`, so the hidden one is not reported too.
            // By hand there is a bound on the source, which the compiler cannot resolve through that.
            let value = match checked {
                Some(_) if !is_by_hand => quote!(<#via as #private::Inferred<#input>>::Value),
                _ => quote!(#input),
            };
            let source = quote!(<#value as #private::#bound>::#source);
            signature.bounds.push(quote!(#value: #private::#bound));
            signature
                .bounds
                .extend((access == Access::Bounded).then(|| quote!(#via: #private::Ends)));
            signature.bounds.extend(is_by_hand.then(
                || quote!(#via: #private::AnswersAtOnce, #source: ::core::marker::Send + 'static),
            ));
            signature.inputs.insert(port, quote!(#private::#holder<#port, #source>));
            signature.parameters.push(quote!(#ident: #input));
            signature.generics.extend([input, via]);
        }
        signature
    }
}

/// `None` for a parameter.
fn port_of(planned: &Planned<'_>, binding: &Binding) -> Option<(usize, Access)> {
    (0..planned.compiled.jobs[0].inputs.len()).find_map(|port| {
        let (table, access) = planned.access(0, port)?;
        (planned.sorted.tables[table].binding.ident == binding.ident).then_some((port, access))
    })
}

fn query(planned: &Planned<'_>) -> TokenStream {
    let (private, Signature { generics, parameters, bounds, mut inputs }) =
        (&planned.private, Signature::new(planned, false));
    // With `impl Inputs` in their place, an argument that does not fit would give two errors.
    let inputs = pairs(&Vec::from_iter((0..planned.compiled.jobs[0].inputs.len()).map(|port| {
        let (own, holder) = (source_type(port), planned.holder(0, port));
        inputs.remove(&port).unwrap_or_else(|| quote!(#private::#holder<#port, __query::#own>))
    })));
    let (values, query) =
        (planned.values(|_| true), expression::query(planned, quote!(__query::Rows<Self>)));
    quote! {
        /// The query over these inputs. It can also be bound as a table of another.
        pub fn query<'rows, #(#generics),*>(#(#parameters),*) -> #private::Query<#private::Bound<__query::Pipeline, #inputs, __query::Rows<Self>>>
        where #(#bounds),*
        {
            #values
            #query
        }
    }
}

fn by_hand(planned: &Planned<'_>, name: &Ident) -> TokenStream {
    let (private, Signature { generics, parameters, bounds, .. }) =
        (&planned.private, Signature::new(planned, true));
    let (mut inlets, mut takes, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..planned.compiled.jobs[0].inputs.len() {
        let port = Literal::usize_unsuffixed(number);
        let Some((table, _)) =
            planned.access(0, number).filter(|(_, access)| *access != Access::Lookup)
        else {
            let input = planned.input(0, number);
            inputs.push(quote!(.with_input::<#port>(#input)));
            continue;
        };
        let (binding, ty) =
            (planned.sorted.tables[table].binding, with_lifetime(planned.item_type(table, true)));
        let constant = Ident::new(&binding.name().to_uppercase(), binding.ident.span());
        let doc = format!("The input `{}`, for a query that is driven by hand.", binding.name());
        inlets.push(quote!(#[doc = #doc] pub const #constant: #private::Inlet<Self, #port> = #private::Inlet::NEW;));
        takes.push(quote!(impl<'rows> #private::Takes<#port, #ty> for #name {}));
        inputs.push(quote!(.with_pushed::<#port>()));
    }
    let values = planned.values(|binding| {
        port_of(planned, binding).is_none_or(|(_, access)| access == Access::Lookup)
    });
    let graph = planned.graph(0);
    quote! {
        impl #name {
            #(#inlets)*

            /// The query with no async: push rows into it, and take its changes.
            ///
            /// # Errors
            ///
            /// If a parameter does not fit its SQL type.
            pub fn by_hand<'rows, #(#generics),*>(#(#parameters),*) -> #private::Result<#private::ByHand<Self>>
            where #(#bounds),*
            {
                #values
                ::core::result::Result::Ok(#private::ByHand::new(#private::Manual::of(#graph?) #(#inputs)*))
            }
        }
        #(#takes)*
    }
}

/// A bound cannot leave a lifetime out, so each that is left out becomes `'rows`.
fn with_lifetime(ty: TokenStream) -> TokenStream {
    let is_mark = |token: &TokenTree, wanted| matches!(token, TokenTree::Punct(mark) if mark.as_char() == wanted);
    let (mut tokens, mut named) = (ty.into_iter().peekable(), TokenStream::new());
    while let Some(token) = tokens.next() {
        named.extend(match &token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), with_lifetime(group.stream())).into_token_stream()
            }
            _ if is_mark(&token, '&') && tokens.peek().is_some_and(|next| !is_mark(next, '\'')) => {
                quote!(&'rows)
            }
            _ if is_mark(&token, '\'')
                && tokens.next_if(|name| name.to_string() == "_").is_some() =>
            {
                quote!('rows)
            }
            _ => token.into(),
        });
    }
    named
}
