//! What `#[table(…)]` can say.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, LitStr, Path};
use table_core::DataType;
use table_planner::diagnostic::{nearest, quoted_list};
use table_planner::syntax::{parse_duration, parse_type};

#[derive(Default)]
pub struct TypeAttributes {
    /// Where the facade is, if the dependency is renamed.
    facade: Option<Path>,
}

#[derive(Default)]
pub struct FieldAttributes {
    pub rename: Option<LitStr>,
    pub is_skipped: bool,
    pub sql_type: Option<DataType>,
    pub rowtime: Option<Span>,
    pub delay_millis: Option<(i64, Span)>,
}

impl TypeAttributes {
    pub fn read(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut read = Self::default();
        each_key(attributes, &["crate"], |_, meta| {
            read.facade = Some(text(meta)?.parse()?);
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

impl FieldAttributes {
    pub fn read(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut read = Self::default();
        each_key(attributes, &["rename", "skip", "sql_type", "rowtime", "delay"], |key, meta| {
            match key {
                "rename" => read.rename = Some(text(meta)?),
                "skip" => read.is_skipped = true,
                "sql_type" => read.sql_type = Some(sql_type(&text(meta)?)?),
                "rowtime" => read.rowtime = Some(meta.path.span()),
                _ => read.delay_millis = Some((delay(&text(meta)?)?, meta.path.span())),
            }
            Ok(())
        })?;
        match (read.rowtime, read.delay_millis) {
            (None, Some((_, span))) => Err(syn::Error::new(
                span,
                "a delay belongs to the event time\n\nhelp: write `#[table(rowtime, delay = \"…\")]`",
            )),
            (Some(span), _) if read.is_skipped => {
                Err(syn::Error::new(span, "a skipped field cannot be the event time"))
            }
            _ => Ok(read),
        }
    }
}

fn each_key(
    attributes: &[Attribute],
    keys: &[&'static str],
    mut read: impl FnMut(&str, &ParseNestedMeta<'_>) -> syn::Result<()>,
) -> syn::Result<()> {
    let mut seen = Vec::new();
    attributes.iter().filter(|attribute| attribute.path().is_ident("table")).try_for_each(
        |attribute| {
            attribute.parse_nested_meta(|meta| {
                let written = crate::shape::written(&meta.path);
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

fn text(meta: &ParseNestedMeta<'_>) -> syn::Result<LitStr> {
    meta.value()?.parse()
}

fn sql_type(written: &LitStr) -> syn::Result<DataType> {
    parse_type(&written.value()).map(|name| name.data_type).map_err(|error| {
        let helps: String = error.helps().iter().map(|help| format!("\n\nhelp: {help}")).collect();
        syn::Error::new(written.span(), format!("{}{helps}", error.message()))
    })
}

fn delay(written: &LitStr) -> syn::Result<i64> {
    parse_duration(&written.value()).ok_or_else(|| {
        syn::Error::new(written.span(), "this is no length of time\n\nhelp: write it like \"500ms\", \"5s\", \"10min\", \"1h\" or \"1d\"")
    })
}
