//! The fields of a descriptor, each of which is an option.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Data, DeriveInput, Ident, LitInt, LitStr, Token, Type};
use table_core::connector::{Key, Kind};

use super::leaked;
use crate::all;
use crate::attributes::{each_key_of, in_parentheses, text};
use crate::type_syntax::{first_type_argument, is_one_of, written};
use crate::wire::wire_structs;

/// A [`Key`] that owns its texts.
#[derive(Debug, Clone)]
pub struct Declared {
    pub name: String,
    /// The name of its variant of [`Kind`].
    kind: String,
    /// Those of an integer.
    bounds: Vec<i64>,
    /// Those of a choice.
    words: Vec<String>,
    is_required: bool,
}

wire_structs! {
    Declared { name, kind, bounds, words, is_required }
}

impl Declared {
    fn kind(&self) -> Kind {
        match self.kind.as_str() {
            "Flag" => Kind::Flag,
            "Character" => Kind::Character,
            "Integer" => Kind::Integer(self.bounds[0], self.bounds[1]),
            "Number" => Kind::Number,
            "Duration" => Kind::Duration,
            "Size" => Kind::Size,
            "Choice" => {
                Kind::Choice(self.words.iter().map(|word| leaked(word)).collect::<Vec<_>>().leak())
            }
            _ => Kind::Text,
        }
    }

    pub fn key(&self) -> Key {
        let key = if self.is_required { Key::required } else { Key::optional };
        key(leaked(&self.name), self.kind())
    }
}

pub struct Fields(Vec<OptionField>);

struct OptionField {
    ident: Ident,
    declared: Declared,
    default: Option<String>,
    is_optional: bool,
}

impl Fields {
    /// The name of each option starts with `prefix`, and is none of those that are `taken`.
    pub fn read(input: &DeriveInput, prefix: &str, taken: &[&str]) -> syn::Result<Self> {
        let fields = match &input.data {
            Data::Struct(data) if !matches!(data.fields, syn::Fields::Unnamed(_)) => &data.fields,
            _ => {
                let message = "a descriptor is a struct whose named fields are its options";
                return Err(syn::Error::new(input.ident.span(), message));
            }
        };
        let mut names: Vec<String> = taken.iter().map(|name| name.to_string()).collect();
        all(fields.iter().map(|field| {
            let own = OptionField::read(field, prefix)?;
            let name = &own.declared.name;
            if names.contains(name) {
                let message = format!("there is already an option '{name}'\n\nhelp: give this one another name with `#[option(rename = \"…\")]`");
                return Err(syn::Error::new(own.ident.span(), message));
            }
            names.push(name.clone());
            Ok(own)
        }))
        .map(Self)
    }

    pub fn declared(&self) -> Vec<Declared> {
        self.0.iter().map(|field| field.declared.clone()).collect()
    }

    /// The expression that makes the struct from `options`.
    pub fn constructor(&self, private: &TokenStream) -> TokenStream {
        let fields = self.0.iter().map(|OptionField { ident, declared, default, is_optional }| {
            let Declared { name, bounds, words, .. } = declared;
            let (variant, key) =
                (format_ident!("{}", declared.kind), quote!(#private::descriptor::Key));
            let arguments = match (&bounds[..], &words[..]) {
                ([], []) => quote!(),
                ([], _) => quote!((&[#(#words),*])),
                _ => quote!((#(#bounds),*)),
            };
            let kind = quote!(#private::OptionKind::#variant #arguments);
            let key = match default {
                Some(default) => quote!(#key::with_default(#name, #kind, #default)),
                None => quote!(#key::optional(#name, #kind)),
            };
            let value = match declared.kind.as_str() {
                "Size" => quote!(options.size(#key)),
                _ => quote!(#private::extension::FromOption::read(options, #key)),
            };
            if *is_optional {
                quote!(#ident: #value)
            } else {
                quote!(#ident: #private::extension::required(#value, #name)?)
            }
        });
        quote!(::core::result::Result::Ok(Self { #(#fields),* }))
    }
}

impl OptionField {
    fn read(field: &syn::Field, prefix: &str) -> syn::Result<Self> {
        let ident = field.ident.clone().expect("its fields are named");
        let inner = first_type_argument(&field.ty, |name| name == "Option");
        let (ty, mut default) = (inner.unwrap_or(&field.ty), None::<LitStr>);
        let (kind, bounds) = kind_of(ty)?;
        let name = format!("{prefix}{}", ident.unraw().to_string().replace('_', "-"));
        let mut declared =
            Declared { name, kind: kind.to_owned(), bounds, words: Vec::new(), is_required: false };
        each_key_of(
            "option",
            &field.attrs,
            &["rename", "default", "one_of", "size", "min", "max"],
            |key, meta| {
                let only_for = |fits: bool, what: &str| {
                    fits.then_some(())
                        .ok_or_else(|| meta.error(format!("`{key}` is only for {what}")))
                };
                match key {
                    "rename" => declared.name = format!("{prefix}{}", text(meta)?.value()),
                    "default" => {
                        only_for(inner.is_none(), "a field that is no `Option`")?;
                        default = Some(text(meta)?);
                    }
                    "one_of" => {
                        only_for(is_one_of(ty, &["String"]), "a `String`")?;
                        let words = in_parentheses(meta.input, <LitStr as Parse>::parse)?;
                        only_for(!words.is_empty(), "a list with at least one word")?;
                        (declared.kind, declared.words) =
                            ("Choice".into(), words.iter().map(LitStr::value).collect());
                    }
                    "size" => {
                        only_for(
                            is_one_of(ty, &["u64"]) && declared.bounds == [0, i64::MAX],
                            "a `u64` without `min` or `max`",
                        )?;
                        (declared.kind, declared.bounds) = ("Size".into(), Vec::new());
                    }
                    _ => {
                        only_for(declared.kind == "Integer", "an integer")?;
                        let bound = integer(meta.value()?)?;
                        only_for(
                            (declared.bounds[0]..=declared.bounds[1]).contains(&bound),
                            "a number that the field can have",
                        )?;
                        declared.bounds[usize::from(key == "max")] = bound;
                    }
                }
                Ok(())
            },
        )?;
        if let Some(default) = &default
            && let Some(wanted) = declared.kind().objection(&default.value())
        {
            return Err(syn::Error::new(
                default.span(),
                format!("'{}' takes {wanted}", declared.name),
            ));
        }
        let is_flag = kind == "Flag" && inner.is_none();
        let default = default.map(|default| default.value()).or(is_flag.then(|| "false".into()));
        declared.is_required = inner.is_none() && default.is_none();
        Ok(Self { ident, declared, default, is_optional: inner.is_some() })
    }
}

fn integer(stream: ParseStream<'_>) -> syn::Result<i64> {
    let is_negative = stream.parse::<Option<Token![-]>>()?.is_some();
    let number: i64 = stream.parse::<LitInt>()?.base10_parse()?;
    Ok(if is_negative { -number } else { number })
}

/// The variant of [`Kind`] for a field's type, and the bounds of an integer.
fn kind_of(ty: &Type) -> syn::Result<(&'static str, Vec<i64>)> {
    const INTEGERS: [(&str, i64, i64); 9] = [
        ("u8", 0, u8::MAX as i64),
        ("u16", 0, u16::MAX as i64),
        ("u32", 0, u32::MAX as i64),
        ("u64", 0, i64::MAX),
        ("usize", 0, i64::MAX),
        ("i8", i8::MIN as i64, i8::MAX as i64),
        ("i16", i16::MIN as i64, i16::MAX as i64),
        ("i32", i32::MIN as i64, i32::MAX as i64),
        ("i64", i64::MIN, i64::MAX),
    ];
    const OTHERS: [(&str, &str); 6] = [
        ("String", "Text"),
        ("PathBuf", "Text"),
        ("bool", "Flag"),
        ("char", "Character"),
        ("f64", "Number"),
        ("Duration", "Duration"),
    ];
    let integers = INTEGERS.map(|(name, low, high)| (name, ("Integer", vec![low, high])));
    let mut all = integers.into_iter().chain(OTHERS.map(|(name, kind)| (name, (kind, Vec::new()))));
    all.find(|(name, _)| is_one_of(ty, &[name])).map(|(_, kind)| kind).ok_or_else(|| {
        let message = format!(
            "an option cannot be a `{}`\n\n\
             note: it can be a `String`, `PathBuf`, `bool`, `char`, integer, `f64` or `Duration`, or an `Option` of one",
            written(ty)
        );
        syn::Error::new_spanned(ty, message)
    })
}
