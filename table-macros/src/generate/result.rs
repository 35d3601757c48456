//! The structs of a query's result, its key, and the proofs that it has `.rows()` and `.upserts()`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use table_planner::bindings::{Bindings, Wanted};
use table_planner::diagnostic::Diagnostic;
use table_planner::physical::ResultRows;
use table_planner::rust::nested_path;
use table_planner::source::Source;

use super::names::Names;
use crate::spell::{Speller, is_copy, row};

pub fn items(rows: &ResultRows, source: &Source, bindings: &Bindings) -> TokenStream {
    let proofs = [
        proof(
            ["AppendOnly", "OnlyAddsRows"],
            "this needs rows that never change",
            rows.updates.as_ref(),
            source,
        ),
        proof(["HasKey", "RowsHaveKey"], "this needs a key", rows.key.as_ref().err(), source),
    ];
    let proofs: TokenStream = proofs.into_iter().collect();
    if !matches!(bindings.wanted, Wanted::Either) {
        return proofs;
    }
    let owned = row_struct(rows, &format_ident!("Row"), None);
    if rows.columns.iter().all(|column| is_copy(&column.data_type.kind)) {
        return quote! {
            #owned
            impl Columns for Row { type Row = Self; }
            pub type Rows = Always<Row>;
            #proofs
        };
    }
    let lent = row_struct(rows, &format_ident!("LentRow"), Some(quote!('a)));
    quote! {
        #owned
        #lent

        impl Borrows for LentRow<'_> { type With<'a> = LentRow<'a>; }
        pub type Rows = Generated<Row, LentRow<'static>>;
        #proofs
    }
}

/// With a lifetime, the struct borrows its strings.
fn row_struct(rows: &ResultRows, name: &Ident, lifetime: Option<TokenStream>) -> TokenStream {
    let (speller, mut names) = (Speller::default(), Names::default());
    let fields: Vec<Ident> = rows.columns.iter().map(|column| names.field(&column.name)).collect();
    let (mut types, mut values, mut borrowed) = (Vec::new(), Vec::new(), Vec::new());
    for (column, field) in rows.columns.iter().zip(&fields) {
        let (is_as_given, owned) = (
            lifetime.is_some() || is_copy(&column.data_type.kind),
            speller.owned(&column.data_type),
        );
        values.push(if is_as_given {
            quote!(#field)
        } else {
            quote!(#field: <#owned>::own(#field))
        });
        borrowed.push(if is_as_given { quote!(self.#field) } else { quote!(self.#field.lend()) });
        types.push(
            lifetime
                .as_ref()
                .map_or(owned, |lifetime| speller.borrowed(&column.data_type, lifetime)),
        );
    }
    let (pattern, borrowed, generics) =
        (row(&fields), row(borrowed), lifetime.as_ref().map(|a| quote!(<#a>)));
    let copy = lifetime.is_some().then(|| quote!(Copy,));
    let is_snake_case = |field: &Ident| {
        !field.to_string().contains(char::is_uppercase) && !field.to_string().contains("__")
    };
    let allow = (!fields.iter().all(is_snake_case)).then(|| quote!(#[allow(non_snake_case)]));
    let serialize = cfg!(feature = "serde").then(|| {
        quote! {
            impl #generics Serialize for #name #generics {
                fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                    serialize_row::<Pipeline, S>(#borrowed, out)
                }
            }
        }
    });
    quote! {
        #[derive(Debug, Clone, #copy PartialEq)]
        #allow
        pub struct #name #generics { #(pub #fields: #types),* }

        impl<'a> FromRow<'a, <Pipeline as Graph>::Output> for #name #generics {
            #[inline]
            #allow
            fn from_row(#pattern: Ref<'a, <Pipeline as Graph>::Output>) -> ColumnResult<Self> {
                Ok(Self { #(#values),* })
            }
        }

        impl #generics PrintRow for #name #generics {
            fn print_row(&self, out: &mut dyn fmt::Write) -> fmt::Result {
                <<Pipeline as Graph>::Output>::print(#borrowed, out)
            }
        }

        #serialize
    }
}

/// Gives the pipeline the trait `name`. The reason why it lacks it belongs to this query, so that is
/// put on a trait of its own, `witness`.
fn proof(
    [name, witness]: [&str; 2],
    label: &str,
    objection: Option<&Diagnostic>,
    source: &Source,
) -> TokenStream {
    let [name, witness] = [name, witness].map(|name| format_ident!("{name}"));
    let Some(reason) = objection else { return quote!(impl #name for Pipeline {}) };
    let message = source.render(reason).replace('{', "{{").replace('}', "}}");
    quote! {
        #[diagnostic::on_unimplemented(message = #message, label = #label)]
        pub trait #witness {}
        impl<Proof: #witness> #name<Proof> for Pipeline {}
    }
}

/// The items of `Graph` that say what identifies a row.
pub fn key(rows: Option<&ResultRows>) -> TokenStream {
    let signature = quote!(#[inline] fn key(row: Ref<'_, Self::Output>) -> Ref<'_, Self::Key>);
    let Some(ResultRows { columns, key: Ok(key), .. }) = rows else {
        return quote!(type Key = Self::Output; #signature { row });
    };
    let types = key.iter().map(|&at| Speller::default().owned(&columns[at].data_type));
    let values = key.iter().map(|&at| {
        let path = nested_path(at, columns.len()).into_iter().map(syn::Index::from);
        quote!(row #(.#path)*)
    });
    let (ty, value) = if key.len() == 1 {
        (types.collect(), values.collect())
    } else {
        (row(types), row(values))
    };
    quote!(type Key = #ty; const HAS_KEY: bool = true; #signature { #value })
}
