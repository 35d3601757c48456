//! What the planner says of where a job's parts run.

pub struct Layout {
    /// What `SET` says.
    pub parallelism: usize,
    /// Why the job runs with its caller alone, if it must.
    pub obstacle: Option<&'static str>,
    /// For each exchange.
    pub exchanges: &'static [ExchangeSpec],
    /// For each node.
    pub sites: &'static [Site],
    /// The stage of each node that workers run.
    pub stages: &'static [usize],
    /// The level of each stage. The stage of the inputs is the first, and the only one at level 0.
    pub levels: &'static [usize],
    /// For each input, whether workers may read subsplits of it.
    pub has_subsplits: &'static [bool],
    pub explain: &'static str,
}

pub struct ExchangeSpec {
    pub route: Route,
    /// The stage that it feeds, unless it goes to the caller.
    pub stage: usize,
    /// Whether its rows may have waited in an operator.
    pub has_held_rows: bool,
    /// Whether the moment of each watermark can decide a result. If not, the last of each epoch is enough.
    pub needs_each_watermark: bool,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Route {
    Hashed,
    /// Rows stay on their worker, or go to one in turn. Only signals go to all.
    Spread,
    First,
    #[default]
    Caller,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Caller,
    /// With whoever reads the row: the caller, or a worker that has a subsplit of the input.
    Reader,
    /// On the worker that the key's columns with these bits hash to.
    Hashed(u64),
    First,
}

impl Layout {
    /// The level above all stages, at which the first worker collects the results for the caller.
    pub(super) fn caller_level(&self) -> usize {
        self.levels.iter().max().map_or(1, |highest| highest + 1)
    }

    pub(super) fn level_of_node(&self, node: usize) -> usize {
        self.levels[self.stages[node]]
    }

    pub(super) fn level_of(&self, exchange: usize) -> usize {
        let ExchangeSpec { route, stage, .. } = self.exchanges[exchange];
        if route == Route::Caller { self.caller_level() } else { self.levels[stage] }
    }

    /// The nodes that a worker runs.
    pub(super) fn nodes_of(&self, worker: usize) -> impl Iterator<Item = usize> {
        (0..self.sites.len()).filter(move |&node| match self.sites[node] {
            Site::Caller => false,
            Site::First => worker == 0,
            Site::Reader | Site::Hashed(_) => true,
        })
    }
}
