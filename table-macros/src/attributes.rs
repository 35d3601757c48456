//! What `#[table(…)]` can say.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Ident, LitStr, Path, Token, Type, parenthesized};
use table_core::DataType;
use table_core::connector::parse_duration;
use table_planner::diagnostic::{nearest, quoted_list};
use table_planner::syntax::parse_type;

/// All that can be said anywhere. Each place takes only some of the keys.
#[derive(Default)]
pub struct Attributes {
    /// Where the facade is, if the dependency is renamed.
    facade: Option<Path>,
    pub remote: Option<Path>,
    pub partial: Option<Span>,
    pub getter: Option<Path>,
    pub rename: Option<LitStr>,
    pub rename_all: Option<LitStr>,
    pub is_skipped: bool,
    pub via: Option<Type>,
    pub sql_type: Option<DataType>,
    pub rowtime: Option<Span>,
    pub proctime: Option<ColumnName>,
    pub delay_millis: Option<(i64, Span)>,
    pub primary_key: Option<Span>,
    pub is_volatile: bool,
}

/// What stands before the binding of a table.
#[derive(Default)]
pub struct BindingAttributes {
    pub rowtime: Option<ColumnName>,
    pub proctime: Option<ColumnName>,
    /// It is 0 if the delay is a parameter.
    pub delay_millis: Option<(i64, Span)>,
    pub delay_parameter: Option<syn::Ident>,
    pub primary_key: Option<Vec<ColumnName>>,
    pub sql_types: Vec<(ColumnName, DataType)>,
}

/// An identifier, or a string for a name that is none.
pub struct ColumnName {
    pub name: String,
    pub span: Span,
}

impl Attributes {
    pub fn read(attributes: &[Attribute], keys: &[&'static str]) -> syn::Result<Self> {
        let mut read = Self::default();
        each_key(attributes, keys, |key, meta| {
            match key {
                "crate" => read.facade = Some(quoted_or_not(meta)?),
                "remote" => read.remote = Some(quoted_or_not(meta)?),
                "partial" => read.partial = Some(meta.path.span()),
                "getter" => read.getter = Some(quoted_or_not(meta)?),
                "rename" => read.rename = Some(text(meta)?),
                "rename_all" => read.rename_all = Some(text(meta)?),
                "skip" => read.is_skipped = true,
                "via" => read.via = Some(quoted_or_not(meta)?),
                "sql_type" => read.sql_type = Some(sql_type(&text(meta)?)?),
                "rowtime" => read.rowtime = Some(meta.path.span()),
                "proctime" => read.proctime = Some(proctime(meta)?),
                "delay" => read.delay_millis = Some((delay(&text(meta)?)?, meta.path.span())),
                "primary_key" => read.primary_key = Some(meta.path.span()),
                _ => read.is_volatile = true,
            }
            Ok(())
        })?;
        Ok(read)
    }

    /// The path of the facade's hidden module.
    pub fn private(&self) -> TokenStream {
        match &self.facade {
            Some(facade) => quote!(#facade::__private),
            None => quote!(::typed_table::__private),
        }
    }
}

impl BindingAttributes {
    pub fn read(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut read = Self::default();
        each_key(
            attributes,
            &["rowtime", "delay", "proctime", "primary_key", "sql_type"],
            |key, meta| {
                match key {
                    "rowtime" => read.rowtime = Some(meta.value()?.parse()?),
                    "proctime" => read.proctime = Some(proctime(meta)?),
                    "delay" if meta.input.peek2(syn::Ident) => {
                        read.delay_parameter = Some(meta.value()?.parse()?);
                        read.delay_millis = Some((0, meta.path.span()));
                    }
                    "delay" => read.delay_millis = Some((delay(&text(meta)?)?, meta.path.span())),
                    "primary_key" => {
                        read.primary_key = Some(in_parentheses(meta.input, ColumnName::parse)?)
                    }
                    _ => {
                        read.sql_types = in_parentheses(meta.input, |stream| {
                            let (column, _) = (stream.parse()?, stream.parse::<Token![=]>()?);
                            Ok((column, sql_type(&stream.parse()?)?))
                        })?;
                    }
                }
                Ok(())
            },
        )?;
        Ok(read)
    }
}

impl Parse for ColumnName {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Self> {
        let span = stream.span();
        let name = match stream.parse::<Option<LitStr>>()? {
            Some(text) => text.value(),
            None => Ident::parse_any(stream)?.unraw().to_string(),
        };
        Ok(Self { name, span })
    }
}

pub fn in_parentheses<T>(
    stream: ParseStream<'_>,
    item: fn(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let listed;
    parenthesized!(listed in stream);
    Ok(listed.parse_terminated(item, Token![,])?.into_iter().collect())
}

/// `proctime = name`, or `proctime` for a column of that very name.
fn proctime(meta: &ParseNestedMeta<'_>) -> syn::Result<ColumnName> {
    match meta.input.parse::<Option<Token![=]>>()? {
        Some(_) => meta.input.parse(),
        None => Ok(ColumnName { name: "proctime".to_owned(), span: meta.path.span() }),
    }
}

/// The path of the facade's hidden module, by the `crate` among the keys of the attributes of this name.
pub fn facade_of(attributes: &[Attribute], name: &str) -> TokenStream {
    let mut read = Attributes::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident(name)) {
        // Whoever reads the other keys reports a mistake.
        let _ = attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("crate") {
                read.facade = Some(quoted_or_not(&meta)?);
            }
            while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
                meta.input.parse::<proc_macro2::TokenTree>()?;
            }
            Ok(())
        });
    }
    read.private()
}

/// Those who know serde will write a path in quotes.
fn quoted_or_not<T: Parse>(meta: &ParseNestedMeta<'_>) -> syn::Result<T> {
    let value = meta.value()?;
    value.parse::<Option<LitStr>>()?.map_or_else(|| value.parse(), |text| text.parse())
}

fn each_key(
    attributes: &[Attribute],
    keys: &[&'static str],
    read: impl FnMut(&str, &ParseNestedMeta<'_>) -> syn::Result<()>,
) -> syn::Result<()> {
    each_key_of("table", attributes, keys, read)
}

/// Reads the attributes of this name, which may have only these keys, and each only once.
pub fn each_key_of(
    name: &str,
    attributes: &[Attribute],
    keys: &[&'static str],
    mut read: impl FnMut(&str, &ParseNestedMeta<'_>) -> syn::Result<()>,
) -> syn::Result<()> {
    let mut seen = Vec::new();
    attributes.iter().filter(|attribute| attribute.path().is_ident(name)).try_for_each(
        |attribute| {
            attribute.parse_nested_meta(|meta| {
                let written = crate::type_syntax::written(&meta.path);
                let Some(key) = keys.iter().find(|key| **key == written) else {
                    return Err(meta.error(match nearest(&written, keys.iter().copied()) {
                        Some(near) => {
                            format!("unknown attribute `{written}`\n\nhelp: did you mean `{near}`?")
                        }
                        None => format!(
                            "unknown attribute `{written}`\n\nnote: this place takes {}",
                            quoted_list(keys.iter().copied())
                        ),
                    }));
                };
                if seen.contains(key) {
                    return Err(meta.error(format!("`{key}` is given twice")));
                }
                seen.push(key);
                read(key, &meta)
            })
        },
    )
}

pub fn text(meta: &ParseNestedMeta<'_>) -> syn::Result<LitStr> {
    meta.value()?.parse()
}

pub fn sql_type(written: &LitStr) -> syn::Result<DataType> {
    parse_type(&written.value())
        .map(|name| name.data_type)
        .map_err(|error| syn::Error::new(written.span(), error.without_snippet()))
}

fn delay(written: &LitStr) -> syn::Result<i64> {
    parse_duration(&written.value()).ok_or_else(|| {
        syn::Error::new(written.span(), "this is no length of time\n\nhelp: write it like \"500ms\", \"5s\", \"10min\", \"1h\" or \"1d\"")
    })
}
