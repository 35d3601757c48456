//! What the runtime is told of a job's graph, and the context that its operators share.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use table_planner::bindings::Bindings;
use table_planner::physical::Job;

use super::parts::{self, option};
use crate::spell::Speller;

/// The items of `Graph` that describe the job and keep its time.
pub fn items(job: &Job, bindings: &Bindings) -> TokenStream {
    let (explain, outline) = (job.explain.trim_end(), parts::outline(job, bindings));
    let columns = job.result.iter().flat_map(|rows| &rows.columns);
    let schema =
        Speller::default().schema(columns.map(|c| (c.name.as_str(), &c.data_type, c.is_rowtime)));
    let schema = match &job.result {
        Some(_) => {
            quote!(|| { static SCHEMA: LazyLock<Schema> = LazyLock::new(|| #schema); &SCHEMA })
        }
        None => quote!(GraphSpec::no_columns),
    };
    let has_key = job.result.as_ref().is_some_and(|rows| rows.key.is_ok());
    let (reads_clock, counts_late_rows) = (job.reads_clock(), job.counts_late_rows);
    let idle_timeout = option(job.idle_timeout);
    let follow_clock_after = option(job.follow_clock_after);
    let failure_limit = option(job.set_aside.as_ref().map(|set_aside| option(set_aside.limit)));
    let ports = (0..job.inputs.len()).map(Literal::usize_unsuffixed);
    let tick = reads_clock.then(|| {
        quote! {
            fn tick(&mut self, output: &mut impl JobOutput<Self::Output>) -> Result<()> {
                #(Port::<#ports>::accept(self, Signal::Tick(self.context.processing_time.millis()), output)?;)*
                Ok(())
            }
        }
    });
    quote! {
        const SPEC: &'static GraphSpec = &GraphSpec {
            explain: #explain,
            outline: #outline,
            schema: #schema,
            has_key: #has_key,
            idle_timeout: #idle_timeout,
            follow_clock_after: #follow_clock_after,
            reads_clock: #reads_clock,
            counts_late_rows: #counts_late_rows,
            failure_limit: #failure_limit,
        };

        #tick
    }
}

/// For `Pipeline::new`. It makes the `context`, and a variable of each part that an operator may take.
pub fn context(parameters: &[Ident]) -> TokenStream {
    quote! {
        let context = JobContext::new(Self::SPEC, given.clock(), &[#(fingerprint_of(&#parameters)),*]);
        let JobContext { processing_time, watermark_log, lateness, failure_log, .. } = &context;
    }
}
