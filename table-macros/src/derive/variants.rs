//! The text of each variant of an enum. Unless `#[table(…)]` names it, it is the one that serde uses.

use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, DataEnum, Expr, ExprLit, Fields, Ident, Lit, LitStr, Meta, MetaList, Token, Variant,
};
use table_planner::diagnostic::quoted_list;

use crate::all;
use crate::attributes::Attributes;

/// Respells a name that is written as Rust's variants are.
type Case = fn(&str) -> String;

const CASES: [(&str, Case); 8] = [
    ("lowercase", str::to_ascii_lowercase),
    ("UPPERCASE", str::to_ascii_uppercase),
    ("PascalCase", str::to_owned),
    ("camelCase", with_small_initial),
    ("snake_case", |name| separated(name, '_').to_ascii_lowercase()),
    ("SCREAMING_SNAKE_CASE", |name| separated(name, '_').to_ascii_uppercase()),
    ("kebab-case", |name| separated(name, '-').to_ascii_lowercase()),
    ("SCREAMING-KEBAB-CASE", |name| separated(name, '-').to_ascii_uppercase()),
];

pub struct VariantName {
    pub ident: Ident,
    pub text: String,
    /// Whether the text would be another without serde's attributes.
    pub is_renamed_by_serde: bool,
}

/// `attributes` are those of the enum, and `rename_all` is from its `#[table(…)]`.
pub fn variant_names(
    data: &DataEnum,
    attributes: &[Attribute],
    rename_all: Option<&LitStr>,
) -> syn::Result<Vec<VariantName>> {
    let own_case = rename_all.map(case).transpose()?;
    let serde_case = serde_name(attributes, "rename_all").as_ref().map(case).transpose()?;
    let mut seen = Vec::new();
    all(data.variants.iter().map(|Variant { attrs, ident, fields, .. }| {
        if !matches!(fields, Fields::Unit) {
            let message = "only an enum without fields is a STRING\n\n\
                           help: implement `Display` and `FromStr`, and give the enum `#[table(via = typed_table::AsText)]`";
            return Err(syn::Error::new_spanned(fields, message));
        }
        let written = ident.unraw().to_string();
        let own = Attributes::read(attrs, &["rename"])?.rename.map(|name| name.value());
        let (text, is_renamed_by_serde) = match own.or_else(|| own_case.map(|case| case(&written))) {
            Some(text) => (text, false),
            None => {
                let renamed = serde_name(attrs, "rename").map(|name| name.value());
                let text = renamed.unwrap_or_else(|| serde_case.unwrap_or(str::to_owned)(&written));
                let differs = text != written;
                (text, differs)
            }
        };
        if seen.contains(&text) {
            return Err(syn::Error::new_spanned(ident, format!("two variants are named `{text}`")));
        }
        seen.push(text.clone());
        Ok(VariantName { ident: ident.clone(), text, is_renamed_by_serde })
    }))
}

fn case(written: &LitStr) -> syn::Result<Case> {
    let found = CASES.iter().find(|(name, _)| *name == written.value());
    found.map(|(_, case)| *case).ok_or_else(|| {
        let names = quoted_list(CASES.map(|(name, _)| name));
        syn::Error::new(written.span(), format!("unknown case\n\nnote: the cases are {names}"))
    })
}

fn with_small_initial(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().map(|initial| initial.to_ascii_lowercase()).into_iter().chain(letters).collect()
}

/// Each capital starts a word.
fn separated(name: &str, separator: char) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        words.extend((letter.is_uppercase() && !words.is_empty()).then_some(separator));
        words.push(if letter == '_' { separator } else { letter });
    }
    words
}

/// The value of `#[serde(key = "…")]`. Of `key(serialize = "…", deserialize = "…")`, it is the first
/// that there is. Serde reports what is malformed.
fn serde_name(attributes: &[Attribute], key: &str) -> Option<LitStr> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("serde"));
    let found = lists.filter_map(|list| entry(list.meta.require_list().ok()?, key)).next()?;
    let named = match &found {
        Meta::List(both) => entry(both, "serialize").or_else(|| entry(both, "deserialize"))?,
        _ => found,
    };
    let mut value = &named.require_name_value().ok()?.value;
    // A literal that comes through a `macro_rules!` is in an invisible group.
    while let Expr::Group(group) = value {
        value = &group.expr;
    }
    match value {
        Expr::Lit(ExprLit { lit: Lit::Str(name), .. }) => Some(name.clone()),
        _ => None,
    }
}

fn entry(list: &MetaList, key: &str) -> Option<Meta> {
    let entries = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
    entries.into_iter().find(|entry| entry.path().is_ident(key))
}
