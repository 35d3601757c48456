//! What the operators of a job share: its processing time, its log of watermarks, and the ways out for
//! late and failed rows.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use table_planner::physical::Job;

/// Each is a variable while the pipeline is made, and then a field of it.
#[derive(Default)]
pub struct Shared {
    pub names: Vec<TokenStream>,
    pub types: Vec<TokenStream>,
    pub values: Vec<TokenStream>,
    /// The items of `Graph` that give access to them.
    pub items: TokenStream,
}

impl Shared {
    pub fn of(job: &Job) -> Self {
        let mut shared = Self::default();
        if job.reads_clock() {
            let ports = (0..job.inputs.len()).map(Literal::usize_unsuffixed);
            let timeout = job.idle_timeout.into_iter();
            let items = quote! {
                #(const IDLE_TIMEOUT: Option<i64> = Some(#timeout);)*

                #[inline]
                fn now(&self) -> Option<&time::Now> { Some(&self.processing_time) }

                fn tick(&mut self, output: &mut impl JobOutput<Self::Output>) -> Result<()> {
                    #(Port::<#ports>::accept(self, Signal::Tick(self.processing_time.millis()), output)?;)*
                    Ok(())
                }
            };
            shared.add(quote!(processing_time), quote!(time::Now), quote!(given.clock()), items);
        }
        if job.counts_late_rows || job.makes_watermarks() {
            let items = quote!(
                fn watermark_log(&self) -> Option<&time::WatermarkLog> {
                    Some(&self.watermark_log)
                }
            );
            let ty = quote!(time::WatermarkLog);
            shared.add(quote!(watermark_log), ty.clone(), quote!(#ty::default()), items);
        }
        if job.counts_late_rows {
            let items = quote!(
                #[inline]
                fn lateness(&self) -> Option<&Lateness> {
                    Some(&self.lateness)
                }
            );
            shared.add(
                quote!(lateness),
                quote!(Lateness),
                quote!(Lateness::new(&watermark_log)),
                items,
            );
        }
        if let Some(set_aside) = &job.set_aside {
            let (log, limit) = (quote!(failed::FailureLog), super::parts::option(set_aside.limit));
            let items = quote!(fn failures(&self) -> Option<&#log> { Some(&self.failure_log) });
            shared.add(quote!(failure_log), log.clone(), quote!(#log::new(#limit)), items);
        }
        shared
    }

    fn add(&mut self, name: TokenStream, ty: TokenStream, value: TokenStream, items: TokenStream) {
        self.names.push(name);
        self.types.push(ty);
        self.values.push(value);
        self.items.extend(items);
    }
}
