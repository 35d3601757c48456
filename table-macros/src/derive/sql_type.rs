//! `#[derive(SqlType)]`: a newtype, a unit enum, or a type with a stand-in, as the type of a column.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Member, Path, parse_quote};
use table_core::TypeKind;
use table_planner::bindings::RustValue;
use table_planner::diagnostic::quoted_list;
use table_planner::types::{Enum, Variants};

use super::variants::{VariantName, variant_names};
use super::{Derive, Subject};
use crate::attributes::Attributes;
use crate::checks::checked;
use crate::hand_over::HandOver;
use crate::typed::Typed;

pub enum ColumnType {
    /// It crosses as this member does or, with none, as its stand-in does.
    Like(Box<Typed>, Option<Member>),
    Names(Vec<VariantName>),
}

impl Derive for ColumnType {
    const FINISH: &str = "finish_sql_type";
    const KEYS: &[&str] = &["crate", "sql_type", "via", "rename_all"];

    fn read(input: &DeriveInput, attributes: Attributes) -> syn::Result<Self> {
        let has_names = matches!(input.data, Data::Enum(_)) && attributes.via.is_none();
        if let Some(case) = attributes.rename_all.as_ref().filter(|_| !has_names) {
            return Err(syn::Error::new(
                case.span(),
                "`rename_all` is for an enum that has no stand-in",
            ));
        }
        if let Some(stand_in) = &attributes.via {
            let (name, arguments) = (&input.ident, input.generics.split_for_impl().1);
            let whole = Typed::new(&parse_quote!(#name #arguments), attributes.sql_type)
                .via(Some(stand_in));
            return Ok(Self::Like(whole.into(), None));
        }
        let refuse = |message: &str| Err(syn::Error::new_spanned(&input.ident, message));
        match &input.data {
            Data::Enum(_) if attributes.sql_type.is_some() => refuse(
                "an enum is a STRING\n\nhelp: for another type, give it a stand-in with `#[table(via = …)]`",
            ),
            Data::Enum(data) if !data.variants.is_empty() => {
                variant_names(data, &input.attrs, attributes.rename_all.as_ref()).map(Self::Names)
            }
            Data::Struct(data) if data.fields.len() == 1 => {
                let field = data.fields.iter().next().expect("there is one");
                let own = Attributes::read(&field.attrs, &["sql_type", "via"])?;
                let inner = Typed::new(&field.ty, own.sql_type.or(attributes.sql_type))
                    .via(own.via.as_ref());
                Ok(Self::Like(inner.into(), data.fields.members().next()))
            }
            _ => refuse(
                "`SqlType` is for a struct of one field, or an enum without fields\n\n\
                 help: for a ROW, derive `Table`; for anything else, name a stand-in with `#[table(via = …)]`",
            ),
        }
    }

    fn named_types(&self) -> Vec<Path> {
        if let Self::Like(inner, _) = self { inner.named() } else { Vec::new() }
    }

    fn expand(
        &self,
        subject: &Subject<'_>,
        hand_overs: &[HandOver],
    ) -> syn::Result<Option<(HandOver, TokenStream)>> {
        Ok(match self {
            Self::Like(inner, member) => inner.value(&mut hand_overs.iter())?.map(|value| {
                let proof = inner.require(&subject.private, "require_to_sql", &value.data_type);
                let items = [
                    delegating(subject, inner, member.as_ref()),
                    checked(&subject.input.generics, &proof),
                ];
                (HandOver::Column(value), items.into_iter().collect())
            }),
            Self::Names(variants) => {
                let (data_type, rust_type) =
                    (TypeKind::STRING.not_null(), subject.input.ident.to_string());
                let known = Enum {
                    name: rust_type.clone(),
                    texts: variants.iter().map(|variant| variant.text.clone()).collect(),
                    is_renamed_by_serde: variants.iter().any(|variant| variant.is_renamed_by_serde),
                };
                let value = RustValue {
                    variants: Variants::Enum(known),
                    data_type,
                    rust_type,
                    takes_any_scale: true,
                    is_count: false,
                };
                Some((HandOver::Column(value), by_name(subject, variants)))
            }
        })
    }
}

/// Both bridges, for every SQL value that the inner type has them for.
fn delegating(subject: &Subject<'_>, inner: &Typed, member: Option<&Member>) -> TokenStream {
    let (private, sql) = (&subject.private, quote!(__Sql));
    let (held, made) = match member {
        Some(member) => (quote!(&self.#member), quote!(.map(|inner| Self { #member: inner }))),
        None => (quote!(self), quote!()),
    };
    let ((to_bound, to_sql), (from_bound, from_sql)) =
        (inner.to_sql(private, &sql, &held), inner.back_from_sql(private, &sql));
    let print = inner.print(private, &sql, &held);
    let print = quote!(fn print_field(&self, out: &mut dyn ::core::fmt::Write) -> ::core::fmt::Result { #print });
    let crossings = [quote!({ #to_sql } #print), quote!({ #from_sql(value) #made })];
    bridges(
        subject,
        &sql,
        &[quote!(#sql: #private::Value)],
        [vec![to_bound], vec![from_bound]],
        crossings,
    )
}

fn by_name(subject: &Subject<'_>, variants: &[VariantName]) -> TokenStream {
    let private = &subject.private;
    let (idents, names): (Vec<_>, Vec<_>) =
        variants.iter().map(|variant| (&variant.ident, variant.text.as_str())).unzip();
    let listed = quoted_list(names.iter().copied());
    let crossings = [
        quote!({ ::core::result::Result::Ok(match self { #(Self::#idents => #names),* }) }),
        quote!({
            match value {
                #(#names => ::core::result::Result::Ok(Self::#idents),)*
                _ => ::core::result::Result::Err(#private::unknown_variant(value, #listed)),
            }
        }),
    ];
    bridges(subject, &quote!(#private::String), &[], [Vec::new(), Vec::new()], crossings)
}

/// Each pair has the way to SQL, and then the way back from `value`.
fn bridges(
    subject: &Subject<'_>,
    sql: &TokenStream,
    parameters: &[TokenStream],
    [to_bounds, from_bounds]: [Vec<TokenStream>; 2],
    [to_sql, from_sql]: [TokenStream; 2],
) -> TokenStream {
    let (private, result) = (&subject.private, quote!(::core::result::Result));
    let to_sql = quote!(#[inline] fn to_sql(&self) -> #result<impl #private::Lend<Value = #sql>, #private::BridgeError> #to_sql);
    let from_sql = quote!(#[inline] fn from_sql(value: #private::Ref<'__row, #sql>) -> #result<Self, #private::BridgeError> #from_sql);
    let with_lifetime = [parameters, &[quote!('__row)]].concat();
    [
        subject.implement_for_all(parameters, &to_bounds, quote!(ToSql<#sql>), to_sql),
        subject.implement_for_all(
            &with_lifetime,
            &from_bounds,
            quote!(FromSql<'__row, #sql>),
            from_sql,
        ),
    ]
    .into_iter()
    .collect()
}
