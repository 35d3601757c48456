//! The structs of a query's result, its key, and the proofs that it has `.rows()` and `.upserts()`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use table_core::DataType;

use table_planner::diagnostic::Diagnostic;
use table_planner::physical::{ResultColumn, ResultRows};
use table_planner::rust::nested_path;
use table_planner::source::Source;

use super::names::Names;
use crate::spell::{Speller, is_copy, row};

/// The structs that a job's module defines for its rows.
#[derive(Clone, Copy, PartialEq)]
pub enum RowStructs {
    /// The rows are the user's type, or are printed.
    None,
    /// A named query has its owned struct outside.
    Lent,
    OwnedAndLent,
}

pub fn items(rows: &ResultRows, source: &Source, structs: RowStructs) -> TokenStream {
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
    if structs == RowStructs::None {
        return proofs;
    }
    let define = |name: Ident, lifetime: Option<TokenStream>| {
        let fields = row_fields(rows, &Speller::default(), lifetime.as_ref());
        let (generics, copy) =
            (lifetime.as_ref().map(|a| quote!(<#a>)), lifetime.is_some().then(|| quote!(Copy,)));
        let traits = row_traits(rows, &name, lifetime, cfg!(feature = "serde"));
        quote! {
            #[derive(Debug, Clone, #copy PartialEq)]
            pub struct #name #generics { #(#fields),* }
            #traits
        }
    };
    let owned = (structs == RowStructs::OwnedAndLent).then(|| {
        let row = define(format_ident!("Row"), None);
        quote!(#row impl Columns for Row { type Row = Self; type Lent<'a> = Self; })
    });
    if rows.columns.iter().all(|column| is_copy(&column.data_type.kind)) {
        return quote!(#owned pub type Rows<Owned> = Always<Owned>; #proofs);
    }
    let lent = define(format_ident!("LentRow"), Some(quote!('a)));
    quote! {
        #owned
        #lent

        impl Borrows for LentRow<'_> { type With<'a> = LentRow<'a>; }
        pub type Rows<Owned> = Generated<Owned, LentRow<'static>>;
        #proofs
    }
}

pub fn field_names(rows: &ResultRows) -> Vec<Ident> {
    let mut names = Names::default();
    rows.columns.iter().map(|column| names.field(&column.name)).collect()
}

/// The fields of a struct for the rows. With a lifetime, they borrow their strings.
pub fn row_fields(
    rows: &ResultRows,
    speller: &Speller,
    lifetime: Option<&TokenStream>,
) -> Vec<TokenStream> {
    let field = |(ResultColumn { data_type, .. }, name): (&ResultColumn, Ident)| {
        let ty = lifetime.map_or_else(
            || speller.owned(data_type),
            |lifetime| speller.borrowed(data_type, lifetime),
        );
        quote!(pub #name: #ty)
    };
    rows.columns.iter().zip(field_names(rows)).map(field).collect()
}

/// Lets a struct with [`row_fields`] be made and printed. `Pipeline` must be in scope.
pub fn row_traits(
    rows: &ResultRows,
    name: &Ident,
    lifetime: Option<TokenStream>,
    serializes: bool,
) -> TokenStream {
    let (fields, mut values, mut borrowed) = (field_names(rows), Vec::new(), Vec::new());
    // A field's own name could be that of a constant or a variant in scope.
    let variables: Vec<Ident> =
        (0..fields.len()).map(|index| format_ident!("column_{index}")).collect();
    for ((column, field), variable) in rows.columns.iter().zip(&fields).zip(&variables) {
        let (is_as_given, owned) = (
            lifetime.is_some() || is_copy(&column.data_type.kind),
            Speller::default().owned(&column.data_type),
        );
        values.push(if is_as_given {
            quote!(#field: #variable)
        } else {
            quote!(#field: <#owned>::own(#variable))
        });
        borrowed.push(if is_as_given {
            quote!(self.#field)
        } else {
            quote!(Lend::lend(&self.#field))
        });
    }
    let (pattern, borrowed, generics) =
        (row(&variables), row(borrowed), lifetime.as_ref().map(|a| quote!(<#a>)));
    let serialize = serializes.then(|| {
        quote! {
            impl #generics Serialize for #name #generics {
                fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                    serialize_row::<Pipeline, S>(#borrowed, out)
                }
            }
        }
    });
    quote! {
        impl<'a> FromRow<'a, <Pipeline as Graph>::Output> for #name #generics {
            #[inline]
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
    let (ty, value) = key_of(&Vec::from_iter(columns.iter().map(|own| &own.data_type)), key);
    quote!(type Key = #ty; #signature { #value })
}

/// The type of these columns of a row, and the expression that takes them from `row`.
pub fn key_of(columns: &[&DataType], key: &[usize]) -> (TokenStream, TokenStream) {
    let types = key.iter().map(|&at| Speller::default().owned(columns[at]));
    let values = key.iter().map(|&at| {
        let path = nested_path(at, columns.len()).into_iter().map(syn::Index::from);
        quote!(row #(.#path)*)
    });
    if key.len() == 1 { (types.collect(), values.collect()) } else { (row(types), row(values)) }
}
