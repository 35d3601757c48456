//! What the planner says of where a job's parts run.

pub struct Layout {
    /// What `SET` says.
    pub parallelism: usize,
    /// Why the job runs with its caller alone, if it must.
    pub obstacle: Option<&'static str>,
    /// For each exchange.
    pub exchanges: &'static [ExchangeSpec],
    /// For each node.
    pub nodes: &'static [NodeSpec],
    /// The level above all stages, at which the first worker collects the results for the caller.
    pub caller_level: usize,
    /// For each input, whether workers may read subsplits of it.
    pub has_subsplits: &'static [bool],
    pub explain: &'static str,
}

pub struct ExchangeSpec {
    pub route: Route,
    /// The level that it feeds.
    pub level: usize,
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

pub struct NodeSpec {
    pub site: Site,
    /// The level of its stage, if workers run it. Only the stage of the inputs is at level 0.
    pub level: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Caller,
    /// With whoever reads the row: the caller, or a worker that has a subsplit of the input.
    Reader,
    /// On the worker that the row's key hashes to.
    Hashed,
    First,
}

impl Site {
    /// How many of the workers, from the first on, run a node.
    pub(super) fn copies(self, workers: usize) -> usize {
        match self {
            Self::Caller => 0,
            Self::First => 1,
            Self::Reader | Self::Hashed => workers,
        }
    }
}
