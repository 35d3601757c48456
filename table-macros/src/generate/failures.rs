//! What a job needs for the errors of its sums, and to set aside the rows on which it fails.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use table_planner::diagnostic::Span;
use table_planner::physical::{Guarded, Job};
use table_planner::source::Source;

use crate::spell::Speller;

/// The type that tells a sum where it is written.
pub fn site_type(Span { start, end }: Span) -> Ident {
    format_ident!("Site{start}To{end}")
}

/// The definitions of those types.
pub fn sites(job: &Job, source: &Source) -> TokenStream {
    let site = |&span: &Span| {
        let (name, sql, location) = (site_type(span), source.excerpt(span), source.location(span));
        quote! {
            struct #name;
            impl aggregate::OnOverflow for #name {
                const CALL: Option<CallSite> = Some((#sql, #location));
            }
        }
    };
    job.sum_sites.iter().map(site).collect()
}

/// The type of a node or of a part of it, and the expression that makes it, within any guard that it has.
pub fn guarded(
    job: &Job,
    node: usize,
    part: Guarded,
    (ty, value): (TokenStream, TokenStream),
) -> (TokenStream, TokenStream) {
    let mut guards = job.set_aside.iter().flat_map(|set_aside| &set_aside.guards);
    let Some(guard) = guards.find(|guard| (guard.node, guard.part) == (node, part)) else {
        return (ty, value);
    };
    let arguments = guard.arguments().map(|setup| Speller::default().setup(&setup));
    (quote!(operator::Guarded<#ty>), quote!(operator::Guarded::new(#value, #(#arguments),*)))
}
