//! The items of `AnyGraph` through which checkpoints and statistics reach a job's parts.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use table_planner::OnChange;
use table_planner::bindings::{Bindings, FunctionKind};
use table_planner::physical::operator::StateKind;
use table_planner::physical::{Identity, Job, Member, PartKind, PartOutline, StateIdentity};

use super::function_type;
use super::migration::migration;

pub fn outline(job: &Job, bindings: &Bindings) -> TokenStream {
    let parts = job.parts.iter().enumerate().map(|(at, own)| part(own, job.key_mask(at)));
    let number = job.number;
    let sinks = job.sinks.iter().zip(job.sink_parts()).map(|((table, edge), part)| {
        let updates = job.incoming(*edge).updates;
        let part = job.part_number(part);
        quote!((#table, #part, #updates))
    });
    let (directory, interval) =
        (option(job.checkpoints.directory.as_ref()), option(job.checkpoints.interval));
    let (dropped, first_input) = (&job.checkpoints.dropped, job.nodes.len());
    let watermark_reset = option(job.checkpoints.watermark_reset);
    let retained = option(job.checkpoints.retained);
    let resume_from = option(job.checkpoints.resume_from.as_ref());
    let state_is_on_disk = job.state_storage.is_on_disk;
    let memory_limit = option(job.state_storage.memory_limit);
    let state_directory = option(job.state_storage.directory.as_ref());
    let parameters = job.parameters();
    let gives_unheld_windows = job.gives_unheld_windows();
    let migration = migration(job);
    let outputs = job.sinks.iter().zip(job.sink_parts()).map(|((_, edge), part)| {
        let key = option(job.key_of_output(*edge).map(|key| quote!(&[#(#key),*])));
        let (is_recorded, is_restatable) = (job.is_recorded(*edge), job.is_restatable(*edge));
        let own = job.parts[job.part_number(part)].identity.as_ref();
        let history = own.map(|own| own.history.clone()).unwrap_or_default();
        let (timing, filters) = (hash(&history.timing), hash(&history.filters));
        let rows = hash(&own.map(|own| own.rows.clone()).unwrap_or_default());
        quote! {
            OutputOutline {
                key: #key, is_recorded: #is_recorded, is_restatable: #is_restatable, timing: #timing, filters: #filters,
                rows: #rows,
            }
        }
    });
    let replays = job.checkpoints.on_change == OnChange::Replay;
    let replay_obstacle = option(job.replay_obstacle());
    let aggregates = job.function_uses.iter().enumerate();
    let aggregates = aggregates
        .filter(|(_, used)| {
            matches!(bindings.functions[used.function].kind, FunctionKind::Aggregate(_))
        })
        .map(|(number, _)| function_type(number));
    quote! {
        Outline {
            parts: &[#(#parts),*],
            first_input: #first_input,
            sinks: &[#(#sinks),*],
            outputs: &[#(#outputs),*],
            replays: #replays,
            replay_obstacle: #replay_obstacle,
            parameters: &[#(#parameters),*],
            gives_unheld_windows: #gives_unheld_windows,
            number: #number,
            directory: #directory,
            interval: #interval,
            dropped: #dropped,
            watermark_reset: #watermark_reset,
            retained: #retained,
            resume_from: #resume_from,
            state_is_on_disk: #state_is_on_disk,
            memory_limit: #memory_limit,
            state_directory: #state_directory,
            unsaved: &[#(aggregate::User::<#aggregates>::unsaved),*],
            migration: #migration,
        }
    }
}

/// The number and the field of each operator that has state.
pub fn with_state<'a>(job: &Job, fields: &'a [Ident]) -> impl Iterator<Item = (usize, &'a Ident)> {
    fields.iter().enumerate().filter(|(at, _)| job.parts[*at].kind.is_operator_with_state())
}

pub fn items(job: &Job, fields: &[Ident]) -> TokenStream {
    let operators =
        with_state(job, fields).map(|(at, field)| quote!(#at => Some(&mut self.#field),));
    quote! {
        #[inline]
        fn context(&self) -> &JobContext { &self.context }
        fn gauges(&self) -> &[Gauge] { &self.gauges }
        fn operator(&mut self, part: usize) -> Option<&mut dyn OperatorState> {
            match part { #(#operators)* _ => None }
        }
    }
}

fn part(
    PartOutline { label, kind, inputs, sink, identity }: &PartOutline,
    key_mask: u64,
) -> TokenStream {
    let kind = match kind {
        PartKind::Hidden => quote!(Hidden),
        PartKind::Operator(StateKind::Stateless) => quote!(Stateless),
        PartKind::Operator(StateKind::Auxiliary) => quote!(Auxiliary),
        PartKind::Operator(StateKind::Essential) => quote!(Essential),
        PartKind::Operator(StateKind::Retractions) => quote!(Retractions),
        PartKind::Source => quote!(Source),
        PartKind::Result => quote!(Result),
    };
    let (sink, state) = (option(*sink), option(identity.as_ref().map(state)));
    quote! {
        PartOutline { label: #label, kind: PartKind::#kind, inputs: &[#(#inputs),*], sink: #sink, state: #state, key_mask: #key_mask }
    }
}

fn state(
    StateIdentity {
        tag,
        exact,
        loose,
        parameters,
        branch,
        carried,
        aggregates,
        columns,
        filters,
        ..
    }: &StateIdentity,
) -> TokenStream {
    let identity = identity([*exact, *loose], parameters, *branch);
    let carried = carried.iter().map(|(input, own)| (input, member(own)));
    let carried = carried.map(|(input, own)| quote!((#input, #own)));
    let aggregates = aggregates.iter().map(|(start, own)| {
        let (start, own) = (format_ident!("{start:?}"), member(own));
        quote!((LateStart::#start, #own))
    });
    let (columns, filters) = (columns.iter().map(member), filters.iter().map(hash));
    quote! {
        StateOutline {
            tag: #tag, identity: #identity, carried: &[#(#carried),*], aggregates: &[#(#aggregates),*], columns: &[#(#columns),*],
            filters: &[#(#filters),*],
        }
    }
}

fn member(Member { name, identity }: &Member) -> TokenStream {
    let identity = hash(identity);
    quote!((#name, #identity))
}

fn hash(Identity { hash, parameters }: &Identity) -> TokenStream {
    quote!((#hash, &[#(#parameters),*]))
}

pub(super) fn identity([exact, loose]: [u64; 2], parameters: &[usize], branch: u64) -> TokenStream {
    quote!(Identity { hashes: [#exact, #loose], parameters: &[#(#parameters),*], branch: #branch })
}

pub(super) fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}
