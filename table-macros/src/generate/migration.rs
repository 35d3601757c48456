//! What a job needs to resume from a checkpoint of format 1.

use proc_macro2::TokenStream;
use quote::quote;
use table_planner::physical::Job;
use table_planner::physical::format_1::{ReleasedPart, Rescaling, TupleField};

use super::parts::{identity, option};
use crate::spell::Speller;

pub fn migration(job: &Job) -> TokenStream {
    let parts = job.migration.parts(job).map(|(part, released)| {
        let ReleasedPart { meaning, parameters, branch, rescaling: own } = released;
        let (meaning, own) =
            (identity(*meaning, parameters, *branch), option(own.as_ref().map(rescaling)));
        quote!(migration::ReleasedPart { part: #part, meaning: #meaning, rescaling: #own })
    });
    let is_refused = job.migration.is_refused;
    quote!(migration::Migration { parts: &[#(#parts),*], is_refused: #is_refused })
}

fn rescaling(Rescaling { fields, elsewhere }: &Rescaling) -> TokenStream {
    let fields = fields.iter().map(|TupleField { tuple, index, side, gain }| {
        let (tuple, side, gain) =
            (Speller::default().rust_type(tuple), option(*side), option(*gain));
        quote! {
            migration::TupleField {
                tuple: migration::type_name::<#tuple>,
                index: #index,
                side: #side,
                gain: #gain,
            }
        }
    });
    let elsewhere = option(*elsewhere);
    quote!(migration::Rescaling { fields: &[#(#fields),*], elsewhere: #elsewhere })
}
