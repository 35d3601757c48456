//! The connectors and formats of other crates, which a query names with `use`.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::Path;
use syn::spanned::Spanned;
use table_core::connector::{Provider, Registered, Registry};

use crate::all;
use crate::checks::respan;
use crate::hand_over::HandOver;
use crate::type_syntax::written;

/// The library's descriptors, and then those that the paths have handed over. `None` if one of them
/// has had an error reported.
pub fn registry(paths: &[Path], hand_overs: &[HandOver]) -> syn::Result<Option<Registry>> {
    if hand_overs.iter().any(|its| matches!(its, HandOver::Broken)) {
        return Ok(None);
    }
    let (mut registry, mut names) = (table_connectors::registry(), Vec::new());
    all(paths.iter().zip(hand_overs).enumerate().map(|(number, (path, hand_over))| {
        let (provider, refuse) =
            (Provider::Extension(number), |message| Err(syn::Error::new_spanned(path, message)));
        let name = match hand_over {
            HandOver::Connector(own) => {
                registry.connectors.push(Registered { descriptor: own.descriptor(), provider });
                format!("connector '{}'", own.name)
            }
            HandOver::Format(own) => {
                registry.formats.push(Registered { descriptor: own.descriptor(), provider });
                format!("format '{}'", own.name)
            }
            _ => return refuse(format!("`{}` is no connector or format", written(path))),
        };
        if names.contains(&name) {
            return refuse(format!("an earlier `use` also has the {name}"));
        }
        names.push(name);
        Ok(())
    }))?;
    Ok(Some(registry))
}

/// The expression for a descriptor's code. It compiles only if the path names a descriptor.
pub fn code(private: &TokenStream, path: &Path) -> TokenStream {
    let private = respan(private, path.span());
    quote_spanned!(path.span()=> <#path as #private::extension::IsDescriptor>::code())
}
