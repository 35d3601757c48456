//! How strongly the generated steps ask to be inlined.

use proc_macro2::TokenStream;
use quote::quote;
use table_planner::physical::Job;

/// The attribute for a step of the rows' way. With workers it has several callers, and would be
/// inlined into none of their loops.
pub fn of_any_step(job: &Job) -> TokenStream {
    match job.placement {
        Some(_) => always(),
        None => quote!(#[inline]),
    }
}

/// The same for one node. A step that follows an input belongs in that input's loop, and the
/// compiler would leave it out once it is large. Later steps have many callers, and would multiply.
pub fn of_node(job: &Job, node: usize) -> TokenStream {
    if job.directly_follows_input(node) { always() } else { of_any_step(job) }
}

fn always() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}
