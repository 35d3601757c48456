//! What a job needs for the errors of its sums, and to set aside the rows on which it fails.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use table_planner::physical::{Guarded, Job};
use table_planner::source::Source;

use crate::spell::Speller;

fn sums_constant(node: usize) -> Ident {
    format_ident!("SUMS_{}", node + 1)
}

/// The constant that says where a node's sums are written, if any of them can fail.
pub fn sums(job: &Job, node: usize, source: &Source) -> Option<TokenStream> {
    let sums = Some(job.checked_sums(node)).filter(|sums| !sums.is_empty())?;
    let calls = sums.into_iter().map(|span| {
        let (sql, location) = (source.excerpt(span), source.location(span));
        quote!((#sql, #location))
    });
    let name = sums_constant(node);
    Some(quote!(const #name: &[CallSite] = &[#(#calls),*];))
}

/// The receiver `next` of a node, with that constant.
pub fn located(job: &Job, node: usize, next: TokenStream) -> TokenStream {
    let name = sums_constant(node);
    if job.checked_sums(node).is_empty() { next } else { quote!(Located(#name, #next)) }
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
