//! What a job needs to resume from a checkpoint of format 1.

use proc_macro2::TokenStream;
use quote::quote;
use table_planner::physical::format_1::{FormerPart, Migration, Rescaling, TupleField};

use super::parts::option;
use crate::spell::Speller;

pub fn migration(Migration { parts, is_refused }: &Migration) -> TokenStream {
    let parts = parts.iter().map(|FormerPart { part, meaning: [exact, loose], rescaling: own }| {
        let own = option(own.as_ref().map(rescaling));
        quote!(migration::FormerPart { part: #part, meaning: [#exact, #loose], rescaling: #own })
    });
    quote!(&migration::Migration { parts: &[#(#parts),*], is_refused: #is_refused })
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
