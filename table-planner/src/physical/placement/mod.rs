//! Where each node of a job runs when there are several workers, and the exchanges between them.
//!
//! The nodes stay those of one worker, so that state fits any number of them. An exchange only cuts an edge.

mod keys;
mod needs;
mod watermarks;

use keys::Hashed;
use needs::Need;

use super::stream::Producer;
use super::{Edge, InputOrigin, Job, NodeKind, Tree};
use crate::expr::Expr;
use crate::rust::RustType;

#[derive(Debug, Default)]
pub struct Placement {
    pub parallelism: usize,
    /// Why the job runs with its caller alone, if it must.
    pub obstacle: Option<&'static str>,
    pub exchanges: Vec<Exchange>,
    /// For each node.
    pub sites: Vec<Site>,
    /// The stage of each node that workers run.
    pub stages: Vec<usize>,
    /// A stage is what a worker runs between exchanges. Its level is above those of the stages that
    /// feed it. Stage 0 is that of the inputs.
    pub levels: Vec<usize>,
    /// For each input, whether workers may read portions of it.
    pub is_portioned: Vec<bool>,
    pub explain: String,
}

/// The names are those of the runtime's variants.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Site {
    /// With the caller.
    #[default]
    Caller,
    /// With whoever reads the row: the caller, or a worker that has a portion of the input.
    Reader,
    /// On the worker that the key's columns with these bits hash to.
    Hashed(u64),
    First,
}

/// The names are those of the runtime's variants.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Route {
    /// By the row's columns with these bits.
    Hashed(u64),
    /// Rows stay on their worker, or go to one in turn. Only signals go to all.
    Spread,
    First,
    Caller,
}

#[derive(Debug)]
pub struct Exchange {
    pub edge: Edge,
    pub row: RustType,
    pub route: Route,
    /// The stage that it feeds, unless that is the caller.
    pub stage: usize,
    /// If rows are summed before they leave: the length and the offset of the periods that are kept apart.
    pub combines: Option<[i64; 2]>,
    /// Whether its rows may have waited in an operator.
    pub has_held_rows: bool,
    /// Whether the moment of each watermark can decide a result.
    pub needs_each_watermark: bool,
    label: String,
}

/// What an operator, a sink or the result takes by one edge.
#[derive(Debug)]
pub(super) struct Intake {
    pub edge: Edge,
    /// By the names that it knows.
    pub given: Tree<Expr>,
    /// The same values, by the names that the operator before knows.
    pub taken: Tree<Expr>,
    pub updates: bool,
}

/// Where the rows of an edge are.
#[derive(Clone)]
struct Whereabouts {
    site: Site,
    /// Empty if no key has placed them.
    hashed: Hashed,
    /// Whether they are the input's own rows, with no copies among them.
    are_originals: bool,
    have_waited: bool,
}

struct Placer<'a> {
    job: &'a Job,
    placement: Placement,
}

pub(crate) fn place(job: &Job, parallelism: usize) -> Placement {
    let heeds_turns = job.counts_late_rows
        || job
            .nodes
            .iter()
            .any(|node| node.heeds_order() || node.operator().0 == "CurrentWatermark");
    // The input with the lowest watermark is read, and the caller does not see those of portions.
    let could_starve_others = |input: &super::Input| {
        !input.watermarks.is_empty()
            && matches!(&input.origin, InputOrigin::Source(source) if matches!(needs::name(&source.rust_type).0, "DatagenSource" | "KafkaSource"))
    };
    let is_portioned =
        |input| job.inputs.len() == 1 || !(heeds_turns || could_starve_others(input));
    let placement = Placement {
        parallelism,
        sites: vec![Site::Caller; job.nodes.len()],
        stages: vec![0; job.nodes.len()],
        levels: vec![0],
        // Portions cannot take turns row by row, as several inputs do on one worker.
        is_portioned: job.inputs.iter().map(is_portioned).collect(),
        ..Placement::default()
    };
    let mut placer = Placer { job, placement };
    if job.inputs.iter().any(|input| input.lookup.is_some()) {
        return Placement {
            obstacle: Some("it has a lookup join"),
            explain: job.explain.clone(),
            ..placer.placement
        };
    }
    placer.keep_inputs_whole();
    for (_, edge) in &job.sinks {
        match *edge {
            Edge::Node(node, _) => drop(placer.place(node, false)),
            Edge::Output => {
                let rows = placer.rows_of(*edge, false);
                placer.exchange(*edge, &rows, Route::Caller);
            }
        }
        placer.number_stages(*edge, None);
    }
    let mut placement = placer.placement;
    let label = |edge| {
        Some(placement.exchanges.iter().find(|exchange| exchange.edge == edge)?.label.clone())
    };
    job.lines.iter().for_each(|line| line.write(0, &label, &mut placement.explain));
    placement
}

impl<'a> Placer<'a> {
    fn producer(&self, edge: Edge) -> Producer {
        let node =
            self.job.nodes.iter().position(|node| node.next == Some(edge)).map(Producer::Node);
        let input = || {
            self.job
                .inputs
                .iter()
                .position(|input| input.readers.contains(&edge))
                .map(Producer::Input)
        };
        node.or_else(input).expect("every edge has its start")
    }

    fn edges_into(&self, node: usize) -> Vec<Edge> {
        let readers = self.job.inputs.iter().flat_map(|input| input.readers.iter().copied());
        let edges = self.job.nodes.iter().filter_map(|node| node.next).chain(readers);
        edges.filter(|edge| matches!(edge, Edge::Node(to, _) if *to == node)).collect()
    }

    fn intake(&self, edge: Edge) -> Option<&'a Intake> {
        self.job.intakes.iter().find(|intake| intake.edge == edge)
    }

    /// The numbers of the nodes from this edge on.
    fn numbers_following(&self, edge: Edge) -> impl Iterator<Item = usize> + use<'a> {
        let nodes = &self.job.nodes;
        let node = |edge| if let Edge::Node(node, _) = edge { Some(node) } else { None };
        std::iter::successors(node(edge), move |earlier| node(nodes[*earlier].next?))
    }

    fn following(&self, edge: Edge) -> impl Iterator<Item = &'a super::Node> + use<'a> {
        let nodes = &self.job.nodes;
        self.numbers_following(edge).map(move |number| &nodes[number])
    }

    fn precedes_watermarks(&self, edge: Edge) -> bool {
        self.following(edge).any(|node| node.need() == Need::Source)
    }

    /// An input is read by one alone if it has state before its watermarks are made, or if a node
    /// needs all of its rows where they are read.
    fn keep_inputs_whole(&mut self) {
        for (number, input) in self.job.inputs.iter().enumerate() {
            let has_state = |edge: &Edge| {
                let mut nodes = self
                    .following(*edge)
                    .skip_while(|node| matches!(node.need(), Need::Nothing | Need::Source));
                nodes.any(|node| node.need() == Need::Source)
                    || self.following(*edge).any(|node| node.need() == Need::Reader)
            };
            self.placement.is_portioned[number] &= !input.readers.iter().any(has_state);
        }
    }

    fn rows_of(&mut self, edge: Edge, is_order_heeded: bool) -> Whereabouts {
        match self.producer(edge) {
            Producer::Node(node) => self.place(node, is_order_heeded),
            Producer::Input(input) => {
                let site =
                    if self.placement.is_portioned[input] { Site::Reader } else { Site::Caller };
                Whereabouts { site, hashed: Hashed::new(), are_originals: true, have_waited: false }
            }
        }
    }

    /// `is_order_heeded` says whether a later node's table depends on the order of this one's rows.
    fn place(&mut self, number: usize, is_order_heeded: bool) -> Whereabouts {
        let (node, edges) = (&self.job.nodes[number], self.edges_into(number));
        let is_heeded_here = is_order_heeded || node.heeds_order();
        let inputs: Vec<_> =
            edges.iter().map(|edge| (*edge, self.rows_of(*edge, is_heeded_here))).collect();
        let (first_edge, first) = &inputs[0];
        let is_read_here = matches!(first.site, Site::Caller | Site::Reader);
        let (site, hashed) = match node.need() {
            _ if self.precedes_watermarks(*first_edge) => (first.site, Hashed::new()),
            Need::Nothing
                if is_read_here && node.calls_user() && !self.can_be_portioned(*first_edge) =>
            {
                self.gather(&inputs, Route::Spread, Site::Hashed(0))
            }
            Need::Nothing | Need::Reader | Need::Source => (first.site, first.hashed.clone()),
            Need::Watermarks if inputs.len() == 1 && first.site != Site::Reader => {
                (first.site, first.hashed.clone())
            }
            Need::Watermarks => self.gather(&inputs, Route::Spread, Site::Hashed(0)),
            Need::Caller => self.gather(&inputs, Route::Caller, Site::Caller),
            Need::Key(depth) if !(is_order_heeded && node.emits_across_keys(self.job)) => {
                self.by_key(number, depth, &inputs)
            }
            Need::Key(_) | Need::AllRows => self.gather(&inputs, Route::First, Site::First),
        };
        self.placement.sites[number] = site;
        Whereabouts {
            site,
            hashed,
            are_originals: first.are_originals
                && (matches!(node.kind, NodeKind::Calc(_)) || node.need() == Need::Source),
            have_waited: node.operator().0 == "LateTap"
                || inputs.iter().any(|(_, rows)| rows.have_waited),
        }
    }

    /// Whether the rows of this edge come from a connector that gives portions.
    fn can_be_portioned(&self, edge: Edge) -> bool {
        match self.producer(edge) {
            Producer::Node(node) => self.can_be_portioned(self.edges_into(node)[0]),
            Producer::Input(input) => match &self.job.inputs[input].origin {
                InputOrigin::Source(source) => {
                    self.placement.is_portioned[input]
                        && matches!(
                            needs::name(&source.rust_type).0,
                            "DatagenSource" | "FileSource"
                        )
                }
                InputOrigin::Binding { .. } => false,
            },
        }
    }

    fn gather(
        &mut self,
        inputs: &[(Edge, Whereabouts)],
        route: Route,
        site: Site,
    ) -> (Site, Hashed) {
        for (edge, rows) in
            inputs.iter().filter(|(_, rows)| !(site == Site::First && rows.site == site))
        {
            self.exchange(*edge, rows, route);
        }
        (site, Hashed::new())
    }

    fn by_key(
        &mut self,
        node: usize,
        depth: usize,
        inputs: &[(Edge, Whereabouts)],
    ) -> (Site, Hashed) {
        let intakes: Vec<&Intake> =
            inputs.iter().filter_map(|(edge, _)| self.intake(*edge)).collect();
        let mask_of = |(intake, (_, rows)): (&&Intake, &(Edge, Whereabouts))| {
            intake.mask_of(depth, &rows.hashed).filter(|mask| *mask != 0)
        };
        let present: Vec<Option<u64>> = intakes.iter().zip(inputs).map(mask_of).collect();
        let mask = present.iter().flatten().copied().next().unwrap_or(intakes[0].whole_mask(depth));
        if mask == 0 {
            return self.gather(inputs, Route::First, Site::First);
        }
        for ((edge, rows), _) in
            inputs.iter().zip(present).filter(|(_, present)| *present != Some(mask))
        {
            self.exchange(*edge, rows, Route::Hashed(mask));
        }
        let gives = &self.job.nodes[node].gives;
        let holders = |at| {
            intakes
                .iter()
                .flat_map(|intake| intake.holders(at))
                .filter(|id| gives.contains(id))
                .cloned()
                .collect()
        };
        (
            Site::Hashed(mask),
            (0..u64::BITS as usize).filter(|at| mask >> at & 1 == 1).map(holders).collect(),
        )
    }

    fn exchange(&mut self, edge: Edge, rows: &Whereabouts, route: Route) {
        let (intake, node) = (self.intake(edge), self.following(edge).next());
        let row = match (intake, node.map(|node| &node.kind)) {
            (Some(intake), _) => intake.taken.rust_type(),
            (_, Some(NodeKind::Calc(calc))) => calc.input.rust_type(),
            _ => unreachable!("only a stateless step has no intake"),
        };
        // Groups that go to one worker do so to keep their order, which the sums of several would lose.
        let is_ordered =
            || route == Route::First && intake.is_some_and(|intake| intake.whole_mask(1) != 0);
        // A sum of rows is late or not as a whole, and counts as that many.
        let can_combine = |node: &&super::Node| {
            (rows.are_originals || node.operator().0 == "BatchAggregate" && !is_ordered())
                && intake.is_some_and(|intake| !intake.updates)
        };
        let combines = node.filter(can_combine).and_then(super::Node::combinable_periods);
        let way = match route {
            Route::Hashed(mask) => {
                format!("by [{}]", intake.map(|intake| intake.key_names(mask)).unwrap_or_default())
            }
            Route::Spread => "to any worker".to_owned(),
            Route::First => "to one worker".to_owned(),
            Route::Caller => "to the caller".to_owned(),
        };
        let label =
            format!("Exchange({way}{})", if combines.is_some() { "; combined first" } else { "" });
        self.placement.exchanges.push(Exchange {
            edge,
            row,
            route,
            stage: 0,
            combines,
            has_held_rows: rows.have_waited,
            needs_each_watermark: self.needs_each_watermark(edge, combines.is_some()),
            label,
        });
    }

    /// `stage` is that of the edge's end, if it has one yet. Returns the highest level of the stages
    /// that feed that one by this edge.
    fn number_stages(&mut self, edge: Edge, stage: Option<usize>) -> usize {
        let exchange = self.placement.exchanges.iter().position(|exchange| exchange.edge == edge);
        exchange.inspect(|&exchange| self.placement.exchanges[exchange].stage = stage.unwrap_or(0));
        let node = match self.producer(edge) {
            Producer::Node(node)
                if !matches!(self.placement.sites[node], Site::Caller | Site::Reader) =>
            {
                node
            }
            _ => return 0,
        };
        let (is_new, levels) = (exchange.is_some() || stage.is_none(), &mut self.placement.levels);
        let own = stage.filter(|_| !is_new).unwrap_or_else(|| {
            levels.push(0);
            levels.len() - 1
        });
        self.placement.stages[node] = own;
        let below = self
            .edges_into(node)
            .into_iter()
            .map(|edge| self.number_stages(edge, Some(own)))
            .max()
            .unwrap_or(0);
        if is_new {
            self.placement.levels[own] = below + 1;
        }
        below + usize::from(is_new)
    }
}
