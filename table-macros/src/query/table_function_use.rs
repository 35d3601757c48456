//! Joins a job's generated code to a user's function that returns an iterator.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Path;
use syn::spanned::Spanned;
use table_planner::bindings::FunctionUse;

use super::function_use::{arguments, skip_nulls, values};
use crate::checks::respan;
use crate::hand_over::Function;
use crate::spell::{Speller, row};

/// Makes `caller`, a type of the job's module, a `TableFunction` of the runtime.
pub fn implement(
    private: &TokenStream,
    caller: &TokenStream,
    used: &FunctionUse,
    path: &Path,
    function: &Function,
) -> TokenStream {
    let speller = Speller::under(private);
    let [site, emit, item] = ["site", "emit", "item"].map(|n| Ident::new(n, Span::mixed_site()));
    let located = quote!(.map_err(|fault| #private::user::located(fault, #site))?);
    let (values, (passed, guards)) = (values(used), skip_nulls(used, function));
    let arguments = arguments(private, &passed, function, &located);

    let at_path = respan(private, path.span());
    let unwrap = quote_spanned!(path.span()=> .map_err(#at_path::user::failed) #located);
    let unwrap_all = function.returns_result.then_some(&unwrap);
    let unwrap_item = function.yields_results.then(|| quote!(let #item = #item #unwrap;));
    let types = row(used.arguments.iter().map(|data_type| speller.owned(data_type)));
    let (pattern, sql) = (row(values.iter()), speller.owned(&function.signature.result));
    quote! {
        #[allow(clippy::all, clippy::pedantic, non_local_definitions)]
        impl #private::operator::TableFunction for #caller {
            type Arguments = #types;
            type Item = #sql;

            #[inline]
            fn call(
                #pattern: #private::Ref<'_, Self::Arguments>,
                #site: #private::CallSite,
                mut #emit: impl ::core::ops::FnMut(#private::Ref<'_, Self::Item>) -> #private::Result<()>,
            ) -> #private::Result<()> {
                #(#guards)*
                for #item in #path(#(#arguments),*) #unwrap_all {
                    #unwrap_item
                    #emit(#private::Lend::lend(&#private::user::yielded::<#sql, _>(&#item) #located))?;
                }
                ::core::result::Result::Ok(())
            }
        }
    }
}
