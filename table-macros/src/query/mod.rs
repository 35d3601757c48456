//! `sql!` and `sql_file!`.

mod bindings;
mod input;

use bindings::Sorted;
use input::Input;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use table_planner::Compiled;
use table_planner::physical::{InputOrigin, Job};

use crate::generate;
use crate::hand_over::{Arrival, HandOver, chain, respan};
use crate::spell::row;

pub fn begin(tokens: TokenStream) -> syn::Result<TokenStream> {
    let input: Input = syn::parse2(tokens.clone())?;
    let (private, source) = (input.private(), input.source()?);
    let sorted = Sorted::new(&input, &source)?;
    let checks = sorted.checks(&private);
    let chain = chain(&sorted.named_types(), &quote!(#private::finish_query), &tokens);
    Ok(quote!({ #(#checks)* #chain }))
}

pub fn finish(tokens: TokenStream) -> syn::Result<TokenStream> {
    let Arrival::<Input> { input, hand_overs } = syn::parse2(tokens)?;
    let (private, source) = (input.private(), input.source()?);
    let sorted = Sorted::new(&input, &source)?;
    let Some(bindings) = sorted.resolve(&hand_overs)? else {
        return Ok(broken(&hand_overs, &input));
    };
    let compiled = table_planner::compile(&source, &bindings).or_else(|errors| {
        let errors = errors
            .iter()
            .map(|error| Err(syn::Error::new(input.error_span(), source.render(error))));
        crate::all::<Compiled>(errors).map(|mut none| none.remove(0))
    })?;
    let jobs = match &compiled {
        Compiled::Query(job) => std::slice::from_ref(job),
        Compiled::Program(jobs) => jobs,
    };
    sorted.refuse_unused(jobs)?;
    let mut modules = Vec::new();
    let mut starts = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        let module = if jobs.len() == 1 {
            format_ident!("__query")
        } else {
            format_ident!("__job{}", index + 1)
        };
        let items = generate::job(job, &source, &bindings);
        modules.push(quote!(mod #module { use #private::*; #items }));
        starts.push(start(&private, &module, job, &sorted, &bindings));
    }
    let value = match compiled {
        Compiled::Query(_) => {
            let shape = input
                .target
                .as_ref()
                .map_or_else(|| quote!(__query::Rows), |target| quote!(#private::Always<#target>));
            quote!(#private::Query::<#private::Bound<_, _, #shape>>::new(#(#starts)*))
        }
        Compiled::Program(ref jobs) => {
            let methods = jobs.iter().map(|job| {
                if job.result.is_some() { quote!(with_printed_job) } else { quote!(with_job) }
            });
            quote!(#private::Program::empty() #(.#methods(#starts))*)
        }
    };
    let (dependency, proofs, values) =
        (input.dependency(), sorted.proofs(&private, &hand_overs), sorted.values());
    Ok(quote!({ #dependency #(#modules)* #(#proofs)* #(#values)* #value }))
}

/// The two arguments that start a job: its graph and its inputs.
fn start(
    private: &TokenStream,
    module: &syn::Ident,
    job: &Job,
    sorted: &Sorted<'_>,
    bindings: &table_planner::bindings::Bindings,
) -> TokenStream {
    let parameters =
        sorted.parameters.iter().zip(&bindings.parameters).map(|(binding, parameter)| {
            let (value, name) = (bindings::variable(binding), format!(":{}", parameter.name));
            let sql = crate::spell::Speller::from(private).owned(&parameter.data_type);
            let (private, ty) = (respan(private, binding.ty.span()), &binding.ty);
            quote_spanned!(ty.span()=> #private::parameter::<#sql, #ty>(#name, &#value))
        });
    let inputs = job.inputs.iter().enumerate().map(|(port, input)| {
        let (made, port) = (generate::input_function(port), proc_macro2::Literal::usize_unsuffixed(port));
        let source = match input.origin {
            InputOrigin::Source(_) => quote!(#module::#made()),
            InputOrigin::Binding { index, .. } => {
                let binding = sorted.tables[index];
                let (span, ty) = (binding.value.span(), &binding.ty);
                let (private, mut value) = (respan(private, span), bindings::variable(binding));
                value.set_span(value.span().located_at(span));
                quote_spanned! {span=>
                    #private::bind::<#ty, <#module::Pipeline as #private::Port<#port>>::Columns, _, _>(#value, #module::#made())
                }
            }
        };
        quote!(#private::Input::<#port, _>::new(#source))
    });
    let inputs = row(inputs);
    quote!(#module::Pipeline::new(#(#parameters),*), #inputs)
}

/// What a query expands to if one of its types has had an error reported: a value of no type, so
/// that nothing which uses it gives another.
fn broken(hand_overs: &[HandOver], input: &Input) -> TokenStream {
    debug_assert!(hand_overs.iter().any(|hand_over| matches!(hand_over, HandOver::Broken)));
    let message = "this query cannot be checked until the error in its `#[derive(Table)]` is fixed";
    quote_spanned!(input.error_span()=> ::core::compile_error!(#message))
}
