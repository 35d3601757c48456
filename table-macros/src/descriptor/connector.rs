//! The descriptor of another crate's connector.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{DeriveInput, LitStr, Token, Type};
use table_core::connector::{
    Boundedness, BoundednessRule, CONNECTOR, ChangelogMode, ConnectorDescriptor,
    DELIVERY_GUARANTEE, FORMAT, Guarantee, MetadataKey, Objection, RustItem, SinkDescriptor,
    SourceDescriptor, TableDefinition,
};

use super::options::{Declared, Fields};
use super::{
    CHANGELOGS, Derived, changelog_number, changelog_tokens, interned, leaked, read_attribute,
};
use crate::attributes::{in_parentheses, sql_type, text};
use crate::hand_over::HandOver;
use crate::wire::wire_structs;

#[derive(Debug, Clone, Default)]
pub struct Connector {
    pub name: String,
    options: Vec<Declared>,
    /// Its number in [`CHANGELOGS`].
    changelog: usize,
    has_format: bool,
    metadata: Vec<Metadata>,
    is_source: bool,
    is_bounded: bool,
    /// The option that takes the end away from a table that has one.
    endless_with: Option<String>,
    is_sink: bool,
    is_exactly_once: bool,
}

#[derive(Debug, Clone)]
struct Metadata {
    key: String,
    data_type: String,
}

wire_structs! {
    Connector { name, options, changelog, has_format, metadata, is_source, is_bounded, endless_with, is_sink, is_exactly_once }
    Metadata { key, data_type }
}

const KEYS: &[&str] =
    &["reader", "writer", "format", "metadata", "bounded", "bounded_unless", "exactly_once"];

pub(super) fn derive(input: &DeriveInput, private: &TokenStream) -> syn::Result<Derived> {
    let (mut own, mut reader, mut writer, mut unless) =
        (Connector::default(), None::<Type>, None::<Type>, None);
    let (name, changelog) = read_attribute(input, "connector", KEYS, |key, meta| {
        match key {
            "reader" => reader = Some(meta.value()?.parse()?),
            "writer" => writer = Some(meta.value()?.parse()?),
            "format" => own.has_format = true,
            "metadata" => own.metadata = in_parentheses(meta.input, metadata)?,
            "bounded" => own.is_bounded = true,
            "bounded_unless" => unless = Some(text(meta)?),
            _ => own.is_exactly_once = true,
        }
        Ok(())
    })?;
    let ident = &input.ident;
    if reader.is_none() && writer.is_none() {
        let message = "a connector needs code\n\nhelp: add `reader = MyReader` or `writer = MyWriter` to `#[connector(…)]`";
        return Err(syn::Error::new(ident.span(), message));
    }
    let fields = Fields::read(input, "", &[CONNECTOR.name, FORMAT.name, DELIVERY_GUARANTEE.name])?;
    own.options = fields.declared();
    if let Some(option) =
        unless.as_ref().filter(|option| own.options.iter().all(|own| own.name != option.value()))
    {
        return Err(syn::Error::new(
            option.span(),
            format!("this connector has no option '{}'", option.value()),
        ));
    }
    let own = Connector {
        name,
        changelog: changelog_number(changelog, CHANGELOGS.len())?,
        is_source: reader.is_some(),
        is_sink: writer.is_some(),
        endless_with: unless.as_ref().map(LitStr::value),
        ..own
    };
    let code = own.code(private, ident, reader, writer);
    Ok(Derived { hand_over: HandOver::Connector(own), fields, code })
}

/// `"key" = "TYPE"`.
fn metadata(stream: ParseStream<'_>) -> syn::Result<Metadata> {
    let (key, _, data_type): (LitStr, Token![=], LitStr) =
        (stream.parse()?, stream.parse()?, stream.parse()?);
    sql_type(&data_type).map(|_| Metadata { key: key.value(), data_type: data_type.value() })
}

impl Connector {
    fn code(
        &self,
        private: &TokenStream,
        ident: &syn::Ident,
        reader: Option<Type>,
        writer: Option<Type>,
    ) -> TokenStream {
        let (extension, descriptor) = (quote!(#private::extension), quote!(#private::descriptor));
        let (stored, endless) =
            (quote!(#descriptor::Boundedness::Stored), quote!(#descriptor::Boundedness::Endless));
        let rule = match (&self.endless_with, self.is_bounded) {
            (Some(option), _) => {
                quote!(IfSet { option: #option, then: #endless, otherwise: #stored })
            }
            (None, true) => quote!(Always(#stored)),
            (None, false) => quote!(Always(#endless)),
        };
        let guarantee =
            if self.is_exactly_once { quote!(exactly_once) } else { quote!(at_least_once) };
        let [source, sink] = [
            reader.map(|reader| quote!(#extension::SourceCode::new::<#ident, #reader>(#descriptor::BoundednessRule::#rule))),
            writer.map(|writer| quote!(#extension::SinkCode::#guarantee::<#ident, #writer>())),
        ]
        .map(|code| code.map_or(quote!(#private::None), |code| quote!(#private::Some(#code))));
        let (name, changelog) = (&self.name, changelog_tokens(self.changelog, private));
        quote! {
            static CODE: #extension::ConnectorCode =
                #extension::ConnectorCode { name: #name, changelog: #changelog, source: #source, sink: #sink };
            &CODE
        }
    }

    pub fn descriptor(&self) -> &'static ConnectorDescriptor {
        interned(self, || {
            let shared =
                [self.has_format.then_some(FORMAT), self.is_sink.then_some(DELIVERY_GUARANTEE)];
            let options =
                self.options.iter().map(Declared::key).chain(shared.into_iter().flatten());
            let key = |own: &Metadata| MetadataKey {
                key: leaked(&own.key),
                data_type: leaked(&own.data_type),
                is_writable: false,
            };
            let base = if self.has_format {
                ConnectorDescriptor::with_one_format
            } else {
                ConnectorDescriptor::named
            };
            let (base, changelog) = (base(leaked(&self.name)), CHANGELOGS[self.changelog].2);
            ConnectorDescriptor {
                options: vec![&*options.collect::<Vec<_>>().leak()].leak(),
                changelog,
                metadata: self.metadata.iter().map(key).collect::<Vec<_>>().leak(),
                source: self.is_source.then(|| self.source()),
                sink: self.is_sink.then(|| self.sink()),
                check: if changelog == ChangelogMode::Upsert { check_upserts } else { base.check },
                ..base
            }
        })
    }

    fn source(&self) -> SourceDescriptor {
        let option = self.endless_with.as_deref().map(leaked);
        let boundedness = match (option, self.is_bounded) {
            (Some(option), _) => BoundednessRule::IfSet {
                option,
                then: Boundedness::Endless,
                otherwise: Boundedness::Stored,
            },
            (None, true) => BoundednessRule::Always(Boundedness::Stored),
            (None, false) => BoundednessRule::Always(Boundedness::Endless),
        };
        SourceDescriptor {
            way_to_end: option.map(|option| leaked(&format!("leave out '{option}'"))),
            can_starve_other_inputs: option.is_some() || !self.is_bounded,
            ..SourceDescriptor::new(RustItem::Typed("extension::ExtensionSource"), boundedness)
        }
    }

    fn sink(&self) -> SinkDescriptor {
        if self.is_exactly_once {
            SinkDescriptor::new(
                RustItem::Dynamic("extension::ExactlyOnceSink"),
                Guarantee::ExactlyOnce,
            )
        } else {
            SinkDescriptor::new(
                RustItem::Dynamic("extension::AtLeastOnceSink"),
                Guarantee::AtLeastOnce,
            )
        }
    }
}

fn check_upserts(table: &TableDefinition) -> Vec<Objection> {
    let keyless = table.primary_key.is_empty().then(|| {
        let name = table.options.text(CONNECTOR).unwrap_or_default();
        Objection::new(CONNECTOR.name, format!("'{name}' needs a table with a primary key"))
    });
    keyless.into_iter().chain(table.check_format("", &table.columns).err()).collect()
}
