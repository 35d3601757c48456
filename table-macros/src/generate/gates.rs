//! The gate before each output, through which a job that has changed puts that output right.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use table_planner::physical::{Edge, Job};

use super::port::{following, output};
use super::result::key_of;
use crate::spell::Speller;

pub struct Gates {
    /// The `RowKey` of each output that updates.
    pub items: TokenStream,
    pub fields: TokenStream,
    pub values: TokenStream,
    /// For the implementations of `AnyGraph` and of `Graph`.
    pub any_graph: TokenStream,
    pub graph: TokenStream,
}

fn field(sink: usize) -> Ident {
    format_ident!("gate_{}", sink + 1)
}

fn key_type(sink: usize) -> Ident {
    format_ident!("OutputKey{}", sink + 1)
}

/// The `Receiver` of the output at the end of this edge.
pub fn before(job: &Job, edge: Edge, output: TokenStream) -> TokenStream {
    let Some(sink) = job.sinks.iter().position(|(_, own)| *own == edge) else { return output };
    let (gate, key) = (field(sink), key_type(sink));
    match job.incoming(edge).updates {
        true => quote!(self.#gate.before_table::<#key, _>(#output)),
        false => quote!(self.#gate.before(#output)),
    }
}

/// `nodes` are the fields of the nodes.
pub fn gates(job: &Job, nodes: &[Ident]) -> Gates {
    let (mut items, mut values, mut releases) = (Vec::new(), Vec::new(), Vec::new());
    for (sink, (_, edge)) in job.sinks.iter().enumerate() {
        if !job.incoming(*edge).updates {
            values.push(quote!(Gate::default()));
            continue;
        }
        let (gate, name, key) = (field(sink), key_type(sink), job.key_of_output(*edge));
        let types = job.incoming(*edge).column_types();
        let row = Speller::default().rust_type(&job.incoming(*edge).row_type());
        let (ty, value) = key.map_or((quote!(Self::Row), quote!(row)), |key| key_of(&types, key));
        let is_unique = key.is_some();
        items.push(quote! {
            struct #name;
            impl RowKey for #name {
                type Row = #row;
                type Key = #ty;
                const IS_UNIQUE: bool = #is_unique;
                #[inline] fn key(row: Ref<'_, Self::Row>) -> Ref<'_, Self::Key> { #value }
            }
        });
        values.push(quote!(Gate::of_table::<#name>()));
        let output = output(*edge, nodes);
        releases.push(quote!(self.#gate.release::<#name>(#output)?;));
    }
    let restated = job.restating_nodes().into_iter().map(|node| {
        let (field, next) = (&nodes[node], following(job, node, nodes, &[]));
        quote!(self.#field.restate(#next)?;)
    });
    let (numbers, fields): (Vec<_>, Vec<_>) =
        (0..job.sinks.len()).map(|sink| (sink, field(sink))).unzip();
    let restated: Vec<_> = restated.collect();
    let restate = (!restated.is_empty()).then(|| {
        quote!(fn restate(&mut self) -> Result<()> { let output = &mut Discard; #(#restated)* Ok(()) })
    });
    Gates {
        items: quote!(#(#items)*),
        fields: quote!(#(#fields: Gate,)*),
        values: quote!(#(#fields: #values,)*),
        any_graph: quote! {
            fn gate(&mut self, sink: usize) -> Option<&mut Gate> {
                match sink { #(#numbers => Some(&mut self.#fields),)* _ => None }
            }
            #restate
        },
        graph: match releases.is_empty() {
            true => TokenStream::new(),
            false => quote! {
                fn release(&mut self, output: &mut impl Receiver<Self::Output>) -> Result<()> { #(#releases)* Ok(()) }
            },
        },
    }
}
