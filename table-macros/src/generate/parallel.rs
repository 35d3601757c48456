//! What a job needs to run on several workers.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use table_planner::physical::{Edge, Exchange, Job, Placement, Route, Site};

use super::port::receiver_behind;
use crate::spell::Speller;

/// It is all empty without the `parallel` feature.
#[derive(Default)]
pub struct Parallel {
    pub fields: TokenStream,
    /// For the start of `Pipeline::new`.
    pub statements: TokenStream,
    pub values: TokenStream,
    /// The writers of its exchanges, and its implementations of `Replica` and `Distributed`.
    pub items: TokenStream,
}

fn field(number: usize) -> Ident {
    format_ident!("exchange_{}", number + 1)
}

/// The `Receiver` that sends rows into an exchange.
pub fn sender(number: usize, Exchange { route, .. }: &Exchange) -> TokenStream {
    let (field, mask) = (
        field(number),
        Literal::u64_unsuffixed(if let Route::Hashed(mask) = route { *mask } else { 0 }),
    );
    quote!(self.exchanges.writers.#field.sender::<#mask>(&self.exchanges))
}

/// `fields` and `types` are those of the nodes.
pub fn parallel(
    job: &Job,
    placement: &Placement,
    (fields, types): (&[Ident], &[TokenStream]),
    parameters: &[Ident],
    output: &TokenStream,
) -> Parallel {
    let exchanges = &placement.exchanges;
    let (numbers, names): (Vec<_>, Vec<_>) =
        (0..exchanges.len()).map(|number| (number, field(number))).unzip();
    let (mut held, mut made, mut on_workers, mut with_caller) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (number, Exchange { edge, row, route, combines, .. }) in exchanges.iter().enumerate() {
        let (row, receiver) =
            (Speller::default().rust_type(row), receiver_behind(job, *edge, fields, exchanges));
        let (ty, value, delivery) = match (combines, edge) {
            (Some(periods), Edge::Node(node, _)) => {
                let [length, offset] =
                    periods.each_ref().map(|own| Speller::default().setup(&own.setup()));
                let operator = &types[*node];
                (
                    quote!(parallel::Combiner<#operator>),
                    quote!(parallel::Combiner::new(#length, #offset)),
                    quote!(run.deliver_sums(&self.exchanges, #receiver)),
                )
            }
            _ => (
                quote!(parallel::Exchange<#row>),
                quote!(Default::default()),
                quote!(run.deliver::<#row>(&self.exchanges, #receiver)),
            ),
        };
        held.push(ty);
        made.push(value);
        if *route == Route::Caller { &mut with_caller } else { &mut on_workers }
            .push(quote!(#number => #delivery,));
    }
    let layout = layout(placement);
    Parallel {
        fields: quote!(exchanges: parallel::Exchanges<Writers>, factory: parallel::GraphFactory<Self>,),
        statements: quote! {
            let factory = {
                let (given, #(#parameters,)*) = (given.clone(), #(#parameters.clone(),)*);
                parallel::GraphFactory::new(move |start| Self::new(&given.started_at(start), #(Ok(#parameters.clone())),*))
            };
        },
        values: quote!(exchanges: parallel::Exchanges::new(Writers { #(#names: #made,)* }), factory,),
        items: quote! {
            struct Writers { #(#names: #held,)* }
            impl parallel::Writers for Writers {
                fn each(&self, visit: &mut dyn FnMut(usize, &dyn parallel::Writer)) {
                    #(visit(#numbers, &self.#names);)*
                }
            }

            impl parallel::Replica for Pipeline {
                fn layout(&self) -> &'static parallel::Layout { <Self as parallel::Distributed<#output>>::LAYOUT }
                fn exchanges(&self) -> &parallel::Exchanges { &self.exchanges }
                fn receive(&mut self, run: parallel::Run<'_>) -> Result<()> {
                    match run.exchange() { #(#on_workers)* _ => Ok(()) }
                }
            }

            impl parallel::Distributed<#output> for Pipeline {
                const LAYOUT: &'static parallel::Layout = &#layout;
                fn factory(&self) -> &parallel::GraphFactory<Self> { &self.factory }
                fn receive_results(&mut self, run: parallel::Run<'_>, output: &mut impl Receiver<#output>) -> Result<()> {
                    match run.exchange() { #(#with_caller)* _ => Ok(()) }
                }
            }
        },
    }
}

fn layout(
    Placement { parallelism, obstacle, exchanges, sites, stages, levels, has_subsplits, explain }: &Placement,
) -> TokenStream {
    let caller_level = levels.iter().max().map_or(1, |highest| highest + 1);
    let exchanges = exchanges.iter().map(|Exchange { route, stage, has_held_rows, needs_each_watermark, .. }| {
        let level = if *route == Route::Caller { caller_level } else { levels[*stage] };
        let route = if let Route::Hashed(_) = route { format_ident!("Hashed") } else { format_ident!("{route:?}") };
        quote!(parallel::ExchangeSpec { route: parallel::Route::#route, level: #level, has_held_rows: #has_held_rows, needs_each_watermark: #needs_each_watermark })
    });
    let nodes = sites.iter().zip(stages).map(|(site, stage)| {
        let site = if let Site::Hashed(_) = site {
            format_ident!("Hashed")
        } else {
            format_ident!("{site:?}")
        };
        let level = levels[*stage];
        quote!(parallel::NodeSpec { site: parallel::Site::#site, level: #level })
    });
    let (obstacle, explain) = (super::parts::option(*obstacle), explain.trim_end());
    quote! {
        parallel::Layout {
            parallelism: #parallelism,
            obstacle: #obstacle,
            exchanges: &[#(#exchanges),*],
            nodes: &[#(#nodes),*],
            caller_level: #caller_level,
            has_subsplits: &[#(#has_subsplits),*],
            explain: #explain,
        }
    }
}
