//! The descriptor of another crate's format.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Type};
use table_core::connector::{Direction, FORMAT, FormatDescriptor, Objection};

use super::options::{Declared, Fields};
use super::{
    CHANGELOGS, Derived, changelog_number, changelog_tokens, interned, leaked, read_attribute,
};
use crate::hand_over::HandOver;
use crate::wire::wire_structs;

#[derive(Debug, Clone)]
pub struct Format {
    pub name: String,
    options: Vec<Declared>,
    /// Its number in [`CHANGELOGS`].
    changelog: usize,
    is_binary: bool,
    is_read: bool,
    is_written: bool,
}

wire_structs! {
    Format { name, options, changelog, is_binary, is_read, is_written }
}

pub(super) fn derive(input: &DeriveInput, private: &TokenStream) -> syn::Result<Derived> {
    let (mut decoder, mut encoder, mut is_binary) = (None::<Type>, None::<Type>, false);
    let (name, changelog) =
        read_attribute(input, "format", &["decoder", "encoder", "binary"], |key, meta| {
            match key {
                "decoder" => decoder = Some(meta.value()?.parse()?),
                "encoder" => encoder = Some(meta.value()?.parse()?),
                _ => is_binary = true,
            }
            Ok(())
        })?;
    let (is_read, is_written, ident) = (decoder.is_some(), encoder.is_some(), &input.ident);
    if !is_read && !is_written {
        let message = "a format needs code\n\nhelp: add `decoder = MyDecoder` or `encoder = MyEncoder` to `#[format(…)]`";
        return Err(syn::Error::new(ident.span(), message));
    }
    let (fields, changelog) =
        (Fields::read(input, &format!("{name}."), &[])?, changelog_number(changelog, 2)?);
    let (decoder, encoder, mode) =
        (decoder.iter(), encoder.iter(), changelog_tokens(changelog, private));
    let (descriptor, code) =
        (quote!(#private::descriptor::FormatDescriptor), quote!(#private::extension::FormatCode));
    let path = decoder_path(is_binary);
    let code = quote! {
        static DESCRIPTOR: #descriptor = #descriptor { changelog: #mode, ..#descriptor::new(#name, #path) };
        static CODE: #code = #code::EMPTY #(.with_decoder::<#ident, #decoder>())* #(.with_encoder::<#ident, #encoder>())*;
        static CODEC: #private::Codec = CODE.codec(&DESCRIPTOR, #is_binary);
        &CODEC
    };
    let format =
        Format { name, options: fields.declared(), changelog, is_binary, is_read, is_written };
    Ok(Derived { hand_over: HandOver::Format(format), fields, code })
}

impl Format {
    pub fn descriptor(&self) -> &'static FormatDescriptor {
        interned(self, || FormatDescriptor {
            options: self.options.iter().map(Declared::key).collect::<Vec<_>>().leak(),
            changelog: CHANGELOGS[self.changelog].2,
            check_options: match (self.is_read, self.is_written) {
                (true, true) => |_, _, _| Ok(()),
                (true, false) => |_, _, direction| only(direction == Direction::Read, "read"),
                (false, _) => |_, _, direction| only(direction == Direction::Write, "written"),
            },
            ..FormatDescriptor::new(leaked(&self.name), decoder_path(self.is_binary))
        })
    }
}

/// The adapter through which a source reads the format.
fn decoder_path(is_binary: bool) -> &'static str {
    if is_binary { "extension::BinaryDecoder" } else { "extension::LineDecoder" }
}

fn only(is_used_so: bool, verb: &str) -> Result<(), Objection> {
    is_used_so
        .then_some(())
        .ok_or_else(|| Objection::new(FORMAT.name, format!("this format can only be {verb}")))
}
