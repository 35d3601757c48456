//! The outputs that are streams of owned rows.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;
use table_core::Change;

use super::acknowledged::{self, Acknowledged};
use super::queue::{Drain, Queue};
use super::upserts::UpsertQueue;
use crate::api::plan::Plan;
use crate::api::{Job, Task};
use crate::{Result, Summary};

/// Defines a stream over the changes in a `$queue`, each of which `$convert` makes an item of.
macro_rules! result_stream {
    ($(#[$doc:meta])* $name:ident of $item:ty, $queue:ident, $convert:expr) => {
        $(#[$doc])*
        ///
        /// An error is its last item. It reads its inputs only as far as its next item needs, and
        /// dropping it stops the query.
        #[must_use = "a stream does nothing until it is polled"]
        pub struct $name<P: Plan>(Drain<P, $queue<P>>);

        impl<P: Plan> $name<P> {
            pub(crate) fn new(plan: Result<P>) -> Self {
                Self(Drain::new(plan))
            }

            /// The same items, each with an [`Ack`](crate::io::sink::Ack) by which the consumer says that
            /// it has stored the item, and the job that gives them. It is for a job with checkpoints.
            pub fn acknowledged(self) -> (Acknowledged<$item>, Job<impl Task>) {
                let (items, task) = acknowledged::split(self.0, $convert);
                (items, Job::new(task))
            }

            /// What the query has done so far, such as how many rows were late.
            #[must_use]
            pub fn summary(&self) -> Summary {
                self.0.summary()
            }
        }

        impl<P: Plan> Stream for $name<P> {
            type Item = Result<$item>;

            fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
                self.0.poll_next(cx).map_ok($convert)
            }
        }

        impl<P: Plan> std::fmt::Debug for $name<P> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

result_stream! {
    /// The stream of [`Query::changelog`](crate::api::Query::changelog).
    Changelog of Change<P::Row>, Queue, |change| change
}

result_stream! {
    /// The stream of [`Query::rows`](crate::api::Query::rows).
    Rows of P::Row, Queue, |change| change.row
}

result_stream! {
    /// The stream of [`Query::upserts`](crate::api::Query::upserts).
    Upserts of Change<P::Row>, UpsertQueue, |change| change
}
