//! What a job needs to resume from a checkpoint of format 1.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use table_planner::physical::Job;
use table_planner::physical::format_1::{OperatorLayout, ReleasedPart, Rescaling, TupleField};

use super::parts::{identity, option};
use crate::spell::Speller;

pub fn migration(job: &Job) -> TokenStream {
    let parts = job.migration.parts(job).map(|(part, released)| {
        let ReleasedPart { meaning, parameters, branch, rescaling: own } = released;
        let (meaning, own) =
            (identity(*meaning, parameters, *branch), option(own.as_ref().map(rescaling)));
        let layout = layout(job.nodes.get(part).map(|node| OperatorLayout::of(&node.operator)).unwrap_or_default());
        quote!(migration::ReleasedPart { part: #part, meaning: #meaning, layout: migration::OperatorLayout::#layout, rescaling: #own })
    });
    let is_refused = job.migration.is_refused;
    quote!(migration::Migration { parts: &[#(#parts),*], is_refused: #is_refused })
}

fn layout(layout: OperatorLayout) -> TokenStream {
    match layout {
        OperatorLayout::Sessions { gap, zone } => quote!(Sessions { gap: #gap, zone: #zone }),
        other => format_ident!("{other:?}").into_token_stream(),
    }
}

fn rescaling(Rescaling { fields, elsewhere }: &Rescaling) -> TokenStream {
    let fields = fields.iter().map(|TupleField { tuple, index, side, gain }| {
        let (tuple, side, gain) =
            (Speller::default().rust_type(tuple), option(*side), option(*gain));
        quote! {
            migration::TupleField {
                tuple: migration::shape_of::<#tuple>(),
                index: #index,
                side: #side,
                gain: #gain,
            }
        }
    });
    let elsewhere = option(*elsewhere);
    quote!(migration::Rescaling { fields: &[#(#fields),*], elsewhere: #elsewhere })
}
