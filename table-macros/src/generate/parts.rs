//! The items of `Graph` through which checkpoints and statistics reach a job's parts.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use table_planner::bindings::{Bindings, FunctionKind};
use table_planner::physical::{Edge, Job, Part};

use super::function_type;
use super::migration::migration;

pub fn items(job: &Job, bindings: &Bindings, fields: &[Ident]) -> TokenStream {
    let (parts, number) = (job.parts.iter().map(part), job.number);
    let sinks = job.sinks.iter().map(|(table, edge)| {
        let updates = job.incoming(*edge).updates;
        let part = if let Edge::Node(node, _) = edge { *node } else { job.parts.len() - 1 };
        quote!((#table, #part, #updates))
    });
    let (directory, interval) =
        (option(job.checkpoints.directory.as_ref()), option(job.checkpoints.interval));
    let (dropped, first_input) = (&job.checkpoints.dropped, job.nodes.len());
    let watermark_reset = option(job.checkpoints.watermark_reset);
    let parameters = job.parameters();
    let migration = option(job.migration.as_ref().map(migration));
    let with_state =
        fields.iter().zip(&job.parts).enumerate().filter(|(_, (_, part))| part.role.has_state());
    let operators = with_state.map(|(at, (field, _))| quote!(#at => Some(&mut self.#field),));
    let aggregates = job.function_uses.iter().enumerate();
    let aggregates = aggregates
        .filter(|(_, used)| {
            matches!(bindings.functions[used.function].kind, FunctionKind::Aggregate(_))
        })
        .map(|(number, _)| function_type(number));
    quote! {
        const OUTLINE: &'static Outline = &Outline {
            parts: &[#(#parts),*],
            first_input: #first_input,
            sinks: &[#(#sinks),*],
            parameters: &[#(#parameters),*],
            number: #number,
            directory: #directory,
            interval: #interval,
            dropped: #dropped,
            watermark_reset: #watermark_reset,
            unsaved: &[#(aggregate::User::<#aggregates>::unsaved),*],
            migration: #migration,
        };
        fn gauges(&self) -> &[Gauge] { &self.gauges }
        fn parameters(&self) -> &[u64] { &self.parameters }
        fn operator(&mut self, part: usize) -> Option<&mut dyn Stateful> {
            match part { #(#operators)* _ => None }
        }
    }
}

fn part(
    Part { label, role, exact, loose, parameters, inputs, sink, branch }: &Part,
) -> TokenStream {
    let (role, sink) = (format_ident!("{role:?}"), option(*sink));
    let [exact, loose, branch] = [exact, loose, branch].map(|hash| Literal::u64_unsuffixed(*hash));
    quote! {
        Part {
            label: #label,
            role: PartRole::#role,
            meaning: [#exact, #loose],
            parameters: &[#(#parameters),*],
            inputs: &[#(#inputs),*],
            sink: #sink,
            branch: #branch,
        }
    }
}

pub(super) fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}
