//! A script's jobs, run one after another.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};

use crate::driver::{Inputs, Running};
use crate::graph::Graph;
use crate::late::{LateRows, Lateness};
use crate::output::{Nowhere, Output, TablePrinter};
use crate::plan::Bound;
use crate::time::{ManualClock, Now};
use crate::{Job, Result, Summary, Task};

/// A compiled script. Each of its INSERTs is a job, and they run in the order written.
#[must_use = "a program does nothing until you call `.run()` or `.run_blocking()`"]
pub struct Program {
    jobs: VecDeque<Box<dyn Task + Send>>,
    plans: Vec<&'static str>,
    times: Vec<Now>,
    lateness: Vec<Lateness>,
}

impl Program {
    #[doc(hidden)]
    pub fn empty() -> Self {
        Self { jobs: VecDeque::new(), plans: Vec::new(), times: Vec::new(), lateness: Vec::new() }
    }

    #[doc(hidden)]
    pub fn with_job<G, I>(self, graph: Result<G>, inputs: I) -> Self
    where
        G: Graph<Output = ()>,
        I: Inputs<G> + Send + 'static,
    {
        self.with(graph, inputs, Nowhere)
    }

    /// Adds a bare `SELECT`, which prints its result as a table.
    #[doc(hidden)]
    pub fn with_printed_job<G, I>(self, graph: Result<G>, inputs: I) -> Self
    where
        G: Graph,
        I: Inputs<G> + Send + 'static,
    {
        self.with(graph, inputs, TablePrinter::new(G::schema()))
    }

    fn with<G: Graph>(
        mut self,
        graph: Result<G>,
        inputs: impl Inputs<G> + Send + 'static,
        output: impl Output<G::Output> + Send + 'static,
    ) -> Self {
        self.times.extend(graph.iter().filter_map(G::now).cloned());
        self.lateness.extend(graph.iter().filter_map(G::lateness).cloned());
        let plan = graph.map(|graph| Bound::<G, _>::new(graph, inputs));
        self.jobs.push_back(Box::new(Running::new(plan, output)));
        self.plans.push(G::EXPLAIN);
        self
    }

    /// The rows that come too late for their window or join, as a stream of their own. Without it,
    /// they are only counted.
    pub fn late_rows(&mut self) -> LateRows {
        LateRows::of(&self.lateness)
    }

    /// Takes processing time from this clock, and not from the system's.
    pub fn with_clock(self, clock: &ManualClock) -> Self {
        self.times.iter().for_each(|now| now.follow(clock));
        self
    }

    /// A future that runs the script on any executor. The first error ends it.
    pub fn run(self) -> Job<impl Task + Send> {
        Job::new(Sequence { jobs: self.jobs, summary: Summary::default() })
    }

    /// Runs the script on this thread, for programs without an executor.
    ///
    /// # Errors
    ///
    /// The first error of an input, an expression or a sink ends the script.
    pub fn run_blocking(self) -> Result<Summary> {
        self.run().run_blocking()
    }

    /// The plan of each job, as text.
    pub fn explain(&self) -> String {
        self.plans.join("\n")
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("plans", &self.plans).finish_non_exhaustive()
    }
}

struct Sequence {
    jobs: VecDeque<Box<dyn Task + Send>>,
    summary: Summary,
}

impl Task for Sequence {
    fn poll_task(&mut self, cx: &mut Context<'_>) -> Poll<Result<Summary>> {
        while let Some(job) = self.jobs.front_mut() {
            self.summary.merge(ready!(job.poll_task(cx))?);
            self.jobs.pop_front();
        }
        Poll::Ready(Ok(std::mem::take(&mut self.summary)))
    }
}
