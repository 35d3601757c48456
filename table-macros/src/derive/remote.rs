//! `#[table(remote = …)]`: a struct that describes another, which cannot have the derive itself.

use proc_macro2::TokenStream;
use quote::quote;

use super::Subject;
use super::model::Model;

/// The way back to the remote struct, and with it the bridge that `via` needs.
pub fn conversions(subject: &Subject<'_>, model: &Model) -> TokenStream {
    let Some(remote) = model.attributes.remote.as_ref().filter(|_| !model.is_only_read()) else {
        return quote!();
    };
    let (private, ty, (generics, _, bounds)) =
        (&subject.private, subject.ty(), subject.input.generics.split_for_impl());
    let members: Vec<_> = model.fields.iter().map(|field| &field.member).collect();
    let types = model.fields.iter().map(|field| &field.typed.ty);
    // The binder puts off the check until the bridge is used.
    let cloned: Vec<_> = types.map(|ty| quote!(for<'__any> #ty: ::core::clone::Clone)).collect();
    let bridge = subject.implement_for_all(
        &[],
        &cloned,
        quote!(Bridge<#remote>),
        quote! {
            fn from_rust(value: &#remote) -> ::core::result::Result<Self, #private::BridgeError> {
                ::core::result::Result::Ok(Self { #(#members: ::core::clone::Clone::clone(&value.#members)),* })
            }

            fn into_rust(self) -> ::core::result::Result<#remote, #private::BridgeError> {
                ::core::result::Result::Ok(::core::convert::Into::into(self))
            }
        },
    );
    quote! {
        #[automatically_derived]
        impl #generics ::core::convert::From<#ty> for #remote #bounds {
            fn from(value: #ty) -> Self {
                Self { #(#members: value.#members),* }
            }
        }
        #bridge
    }
}
