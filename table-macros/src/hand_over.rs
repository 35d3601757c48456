//! How one macro learns what another has seen.
//!
//! A macro cannot see types. So the derive also defines a macro of the type's own name, which adds
//! the type's schema to its input and calls the next macro named there. Macros have a namespace of
//! their own, so whatever imports the type imports its macro too.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Ident, LitBool, LitInt, LitStr, Path, Visibility, braced, bracketed, parenthesized};
use table_core::{DataType, Field, TypeKind};
use table_planner::bindings::{Rowtime, RustColumn, RustTable};
use table_planner::syntax::parse_type;

/// What a derived type says about itself.
#[derive(Debug, Clone)]
pub enum HandOver {
    Table(RustTable),
    /// Its derive has reported a mistake, so its users say nothing.
    Broken,
}

impl HandOver {
    /// The SQL type of a column of this Rust type.
    pub fn column_type(&self) -> Option<TypeKind> {
        let field = |column: &RustColumn| Field {
            name: column.name.clone(),
            data_type: column.data_type.clone(),
        };
        match self {
            Self::Table(table) => Some(TypeKind::Row(table.columns.iter().map(field).collect())),
            Self::Broken => None,
        }
    }

    /// Identifies the schema, for `HasSchema`.
    pub fn hash(&self) -> Literal {
        Literal::u64_unsuffixed(hash(format!("{self:?}")))
    }

    /// The macro that hands this over under `name`.
    pub fn define(&self, name: &Ident, visibility: &Visibility) -> TokenStream {
        let hidden = format_ident!("__typed_table_{}", unique_suffix(name, self));
        let is_public = matches!(visibility, Visibility::Public(_));
        let export = is_public.then(|| quote!(#[macro_export] #[allow(non_local_definitions)]));
        quote! {
            #[doc(hidden)]
            #[allow(unused_macros)]
            #export
            macro_rules! #hidden {
                ([$($next:tt)*] $($rest:tt)*) => { $($next)*! { $($rest)* { #self } } };
            }
            #[doc(hidden)]
            #[allow(unused_imports)]
            #visibility use #hidden as #name;
        }
    }
}

/// Exported macros share the crate's root, and a user's macro can stamp out one struct twice.
fn unique_suffix(name: &Ident, hand_over: &HandOver) -> String {
    static SEEN: Mutex<BTreeMap<u64, u32>> = Mutex::new(BTreeMap::new());
    let place = name.span().unwrap();
    let hash = hash((
        name.to_string(),
        format!("{hand_over:?}"),
        place.file(),
        place.line(),
        place.column(),
    ));
    let mut seen = SEEN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let count = seen.entry(hash).or_default();
    *count += 1;
    format!("{hash:x}_{count}")
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Calls the macro of each type in turn, and then `last` with `{ input } { hand-over }…`.
pub fn chain(types: &[Path], last: &TokenStream, input: &TokenStream) -> TokenStream {
    let mut hops = types.iter().map(macro_path).chain([last.clone()]);
    let first = hops.next();
    quote!(#first! { #([#hops])* { #input } })
}

/// The first of the types that has had a mistake reported.
pub fn first_broken<'a>(types: &'a [Path], hand_overs: &[HandOver]) -> Option<&'a Path> {
    types
        .iter()
        .zip(hand_overs)
        .find(|(_, its)| matches!(its, HandOver::Broken))
        .map(|(path, _)| path)
}

fn macro_path(path: &Path) -> TokenStream {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    path.into_token_stream()
}

/// A statement that compiles only if `path` has the trait `bound`.
pub fn require(
    private: &TokenStream,
    path: &impl ToTokens,
    check: &str,
    hash: Option<Literal>,
) -> TokenStream {
    let span = path.span();
    let (private, check) = (respan(private, span), Ident::new(check, span));
    let hash = hash.map(|hash| quote!(, #hash));
    quote_spanned!(span=> #private::#check::<#path #hash>();)
}

/// Makes errors in these tokens point at `span`.
pub fn respan(tokens: &TokenStream, span: Span) -> TokenStream {
    let moved = |mut token: proc_macro2::TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    tokens.clone().into_iter().map(moved).collect()
}

/// The input of a chain's last macro.
pub struct Arrival<T> {
    pub input: T,
    pub hand_overs: Vec<HandOver>,
}

impl<T: Parse> Parse for Arrival<T> {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Self> {
        let (input, mut hand_overs) = (in_braces(stream)?, Vec::new());
        while !stream.is_empty() {
            hand_overs.push(in_braces(stream)?);
        }
        Ok(Self { input, hand_overs })
    }
}

fn in_braces<T: Parse>(stream: ParseStream<'_>) -> syn::Result<T> {
    let content;
    braced!(content in stream);
    content.parse()
}

impl ToTokens for HandOver {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Broken => quote!(broken),
            Self::Table(RustTable { name, columns, rowtime }) => {
                let columns =
                    columns.iter().map(|RustColumn { name, data_type, rust_type, is_inferred }| {
                        let data_type = data_type.to_string();
                        quote!(#name #data_type #rust_type #is_inferred)
                    });
                let rowtime =
                    rowtime.map(|Rowtime { column, delay_millis }| quote!(#column #delay_millis));
                quote!(table #name [#(#columns)*] (#rowtime))
            }
        });
    }
}

impl Parse for HandOver {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Self> {
        if stream.parse::<Ident>()? == "broken" {
            return Ok(Self::Broken);
        }
        let (name, mut columns) = (text(stream)?, Vec::new());
        let (listed, time);
        bracketed!(listed in stream);
        while !listed.is_empty() {
            columns.push(RustColumn {
                name: text(&listed)?,
                data_type: data_type(&listed)?,
                rust_type: text(&listed)?,
                is_inferred: listed.parse::<LitBool>()?.value,
            });
        }
        parenthesized!(time in stream);
        let rowtime = match time.parse::<Option<LitInt>>()? {
            Some(column) => Some(Rowtime {
                column: column.base10_parse()?,
                delay_millis: time.parse::<LitInt>()?.base10_parse()?,
            }),
            None => None,
        };
        Ok(Self::Table(RustTable { name, columns, rowtime }))
    }
}

fn text(stream: ParseStream<'_>) -> syn::Result<String> {
    Ok(stream.parse::<LitStr>()?.value())
}

fn data_type(stream: ParseStream<'_>) -> syn::Result<DataType> {
    let parsed = parse_type(&text(stream)?);
    parsed.map(|name| name.data_type).map_err(|error| stream.error(error.message()))
}
