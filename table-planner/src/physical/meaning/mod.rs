//! What each part of a job means, so that its state finds it again in another version of the job.
//!
//! A meaning is a hash of the part's type, its settings, the expressions that feed it and the
//! meanings of its inputs. No alias, location or position in the plan has a share in it. Changing
//! what is hashed here orphans the state of every checkpoint that users have.

mod speller;

use std::collections::BTreeMap;

use speller::{Meaning, Parameters, Speller, hashed, layout, listed, setting};
use table_core::persist::fingerprint;

use super::retention::{ADOPTING, MEMORY, NO_MEMORY};
use super::stream::Producer;
use super::{Calc, Component, Edge, Job, NodeKind, Side, Step};
use crate::rust::{RustType, Setup};

/// A node, an input or the result of a job. They are numbered in that order.
#[derive(Debug, Default)]
pub struct Part {
    pub label: String,
    pub role: Role,
    pub exact: u64,
    /// Leaves out the filters of rows that are only inserted. State stays right if those change.
    pub loose: u64,
    /// The parameters on whose values its state depends.
    pub parameters: Vec<usize>,
    /// The parts that feed it.
    pub inputs: Vec<usize>,
    /// The number of the `INSERT` or result that it works for, unless it is an input.
    pub sink: Option<usize>,
    /// A hash of the way from that to it, which tells the branches of a union or a join apart.
    pub branch: u64,
}

/// The names are those of the runtime's variants.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// `.explain()` does not show it.
    #[default]
    Hidden,
    Stateless,
    /// It holds only a watermark or a count, and does without them.
    Minor,
    Stateful,
    /// It holds rows only to retract them exactly, and has no share in the meaning of those that it gives.
    Memory,
    Source,
    Result,
}

/// What the rows of an edge mean.
#[derive(Clone, Default)]
struct Flow {
    exact: String,
    loose: String,
    parameters: Parameters,
    /// Empty for those of an operator, which are known by their positions.
    columns: Vec<String>,
}

struct Walk<'a> {
    job: &'a Job,
    speller: Speller<'a>,
    /// For each part.
    feeders: Vec<Vec<(usize, Producer)>>,
    parts: Vec<Part>,
}

/// `functions` has the name of each use of a user's function.
pub fn parts(job: &Job, functions: &[&str]) -> Vec<Part> {
    let result = job.nodes.len() + job.inputs.len();
    let mut feeders = vec![Vec::new(); result + 1];
    let of_nodes = job
        .nodes
        .iter()
        .enumerate()
        .filter_map(|(at, node)| Some((node.next?, Producer::Node(at))));
    let of_inputs =
        job.inputs.iter().enumerate().flat_map(|(at, input)| {
            input.readers.iter().map(move |edge| (*edge, Producer::Input(at)))
        });
    for (edge, producer) in of_nodes.chain(of_inputs) {
        let (part, side) = match edge {
            Edge::Output => (result, 0),
            Edge::Node(node, Side::Only | Side::Left) => (node, 0),
            Edge::Node(node, Side::Right) => (node, 1),
            Edge::Node(node, Side::Numbered(number)) => (node, number),
        };
        feeders[part].push((side, producer));
    }
    feeders.iter_mut().for_each(|own| own.sort_by_key(|(side, _)| *side));
    let mut walk = Walk {
        job,
        speller: Speller { functions },
        feeders,
        parts: (0..=result).map(|_| Part::default()).collect(),
    };
    for (sink, (_, edge)) in job.sinks.iter().enumerate() {
        if let Edge::Node(node, _) = edge {
            walk.flow(Producer::Node(*node), sink);
        } else {
            let columns = job
                .result
                .iter()
                .flat_map(|rows| &rows.columns)
                .map(|column| layout(&column.data_type));
            let inputs = walk.inputs(result, sink);
            let key =
                job.result.iter().flat_map(|rows| rows.key.iter().flatten()).map(usize::to_string);
            let flow = joined(&listed(columns.chain(key)), inputs, &[]);
            walk.describe(result, &job.result_label, Role::Result, &flow);
        }
    }
    walk.parts
}

impl Walk<'_> {
    fn inputs(&mut self, part: usize, sink: usize) -> Vec<Flow> {
        let feeders = self.feeders[part].clone();
        let number = |(_, producer): &(usize, Producer)| match *producer {
            Producer::Node(node) => node,
            Producer::Input(input) => self.job.nodes.len() + input,
        };
        for (side, feeder) in feeders
            .iter()
            .map(number)
            .enumerate()
            .filter(|(_, feeder)| *feeder < self.job.nodes.len())
        {
            let own = self.parts[part].branch;
            self.parts[feeder].branch = if feeders.len() > 1 {
                fingerprint(format!("{own} {side}").as_bytes())
            } else {
                own
            };
        }
        (self.parts[part].inputs, self.parts[part].sink) =
            (feeders.iter().map(number).collect(), Some(sink));
        feeders.into_iter().map(|(_, producer)| self.flow(producer, sink)).collect()
    }

    fn describe(&mut self, part: usize, label: &str, role: Role, flow: &Flow) {
        let part = &mut self.parts[part];
        (part.label, part.role) =
            (label.to_owned(), if label.is_empty() { Role::Hidden } else { role });
        (part.exact, part.loose) =
            (fingerprint(flow.exact.as_bytes()), fingerprint(flow.loose.as_bytes()));
        part.parameters = flow.parameters.0.clone();
    }

    fn flow(&mut self, producer: Producer, sink: usize) -> Flow {
        let at = match producer {
            Producer::Node(node) => node,
            Producer::Input(number) => {
                let input = &self.job.inputs[number];
                let name = hashed(&format!("table {}", input.table));
                let columns = input.columns[0].iter().map(|column| hashed(&column.name)).collect();
                let flow = Flow {
                    exact: name.clone(),
                    loose: name,
                    parameters: Parameters::default(),
                    columns,
                };
                let role = if input.lookup.is_some() { Role::Stateless } else { Role::Source };
                self.describe(
                    self.job.nodes.len() + number,
                    &format!("Scan({})", input.table),
                    role,
                    &flow,
                );
                return flow;
            }
        };
        let (node, mut inputs) = (&self.job.nodes[at], self.inputs(at, sink));
        if let NodeKind::Operator(component) = &node.kind
            && let Some(role) = transparent_role(component)
        {
            let intakes =
                self.job.intakes.iter().filter(|own| own.edge == Edge::Node(at, Side::Only));
            let taken: Vec<_> =
                intakes.flat_map(|own| own.given.leaves()).zip(&inputs[0].columns).collect();
            let meaning =
                |id| Some(taken.iter().find(|(value, _)| value.as_column() == Some(id))?.1.clone());
            let flow = Flow {
                columns: node.gives.iter().filter_map(meaning).collect(),
                ..inputs[0].clone()
            };
            let own = self.operator(component, inputs).1;
            self.describe(at, &node.label, role, &own);
            return flow;
        }
        let taken = node.memory.as_ref().map(|_| inputs.clone());
        let (role, flow) = match &node.kind {
            NodeKind::Calc(calc) => (
                Role::Stateless,
                through(&self.speller, calc, inputs.remove(0), node.takes_updates),
            ),
            NodeKind::Sink(_) => (Role::Stateless, joined("sink", inputs, &[])),
            NodeKind::Operator(component) => self.operator(component, inputs),
        };
        match taken {
            Some(mut taken) => {
                let row = match &node.kind {
                    NodeKind::Calc(calc) => self.speller.type_text(&calc.input.rust_type()),
                    _ => String::new(),
                };
                taken.push(flow.clone());
                let own = joined(&format!("memory of {row}"), taken, &[]);
                self.describe(at, &node.label, Role::Memory, &own);
            }
            None => self.describe(at, &node.label, role, &flow),
        }
        flow
    }

    fn operator(&self, component: &Component, mut inputs: Vec<Flow>) -> (Role, Flow) {
        let RustType::Named(path, _) = &component.rust_type else {
            unreachable!("a component has a name")
        };
        let role = match path.rsplit("::").next() {
            Some("LateTap") => return (Role::Hidden, inputs.remove(0)),
            // Only the event time counts, so that the delay can change.
            Some("Watermarks") if inputs[0].columns.len() >= 2 => {
                let mut flow = inputs.remove(0);
                let time = flow.columns.split_off(flow.columns.len() - 2).remove(0);
                [&mut flow.exact, &mut flow.loose]
                    .into_iter()
                    .for_each(|rows| *rows = hashed(&format!("{rows} by {time}")));
                return (Role::Minor, flow);
            }
            Some("AssignWindows" | "Expand" | "FlatMap" | "LeftFlatMap") => Role::Stateless,
            Some(
                "CurrentWatermark" | "DropNulls" | "LookupJoin" | "NumberRows" | "Union"
                | "Watermarks",
            ) => Role::Minor,
            _ => Role::Stateful,
        };
        let (rust_type, arguments) = essence(component);
        let steps: Vec<Flow> = component
            .calcs
            .iter()
            .map(|calc| through(&self.speller, calc, Flow::default(), true))
            .collect();
        let own = [self.speller.type_text(&rust_type)]
            .into_iter()
            .chain(arguments.iter().map(setting))
            .chain(steps.iter().map(|step| step.text(&step.exact)));
        (role, joined(&listed(own), inputs, &steps))
    }
}

/// `None` unless the rows that it gives mean what those that it takes do. Format 1 has no such operator.
fn transparent_role(component: &Component) -> Option<Role> {
    let RustType::Named(path, _) = component.rust_type else { return None };
    match path.rsplit("::").next()? {
        "GrandTotals" | "PairUpdates" => Some(Role::Minor),
        "CheckRetractions" | "CompleteRows" | "Normalize" => Some(Role::Memory),
        _ => None,
    }
}

/// An operator's type and arguments, without locations and without what its state shows by a mark.
fn essence(component: &Component) -> (RustType, Vec<Setup>) {
    let (mut rust_type, mut arguments) = (component.rust_type.clone(), Vec::new());
    for argument in &component.arguments {
        match (argument, &mut rust_type) {
            (Setup::Text(_) | Setup::Call(MEMORY | NO_MEMORY, _), _) => {}
            (Setup::Call(ADOPTING, _), RustType::Named(_, generics)) => {
                generics.pop();
                generics.push(RustType::plain("state::Forever"));
                arguments.push(Setup::Path("state::Forever"));
            }
            _ => arguments.push(argument.clone()),
        }
    }
    (rust_type, arguments)
}

impl Role {
    pub fn has_state(self) -> bool {
        matches!(self, Self::Minor | Self::Stateful | Self::Memory)
    }
}

impl Flow {
    fn text(&self, rows: &str) -> String {
        format!("{rows}{}", listed(self.columns.iter().cloned()))
    }
}

/// The output of an operator.
fn joined(own: &str, inputs: Vec<Flow>, steps: &[Flow]) -> Flow {
    let mut parameters = Parameters::default();
    let mut places = |flow: &Flow| {
        parameters.adopt(&Meaning { text: String::new(), parameters: flow.parameters.clone() })
    };
    let own = format!("{own}{}", listed(inputs.iter().chain(steps).map(&mut places)));
    let meaning = |rows: fn(&Flow) -> &String| {
        hashed(&format!("{own}{}", listed(inputs.iter().map(|input| input.text(rows(input))))))
    };
    Flow {
        exact: meaning(|flow| &flow.exact),
        loose: meaning(|flow| &flow.loose),
        parameters,
        columns: Vec::new(),
    }
}

fn through(speller: &Speller<'_>, calc: &Calc, mut flow: Flow, takes_updates: bool) -> Flow {
    let mut known = BTreeMap::new();
    for (at, column) in calc.input.leaves().into_iter().enumerate() {
        let text = flow.columns.get(at).cloned().unwrap_or_else(|| hashed(&at.to_string()));
        known.entry(&column.id).or_insert(Meaning { text, parameters: Parameters::default() });
    }
    for step in &calc.steps {
        let meaning = speller.expression(step.expr(), &known);
        match step {
            Step::Let(column, _) => _ = known.insert(&column.id, meaning),
            Step::Filter(_) => {
                flow.exact = hashed(&format!("{} where {}", flow.exact, meaning.text));
                if takes_updates {
                    flow.loose = hashed(&format!(
                        "{} where {}",
                        flow.loose,
                        flow.parameters.adopt(&meaning)
                    ));
                }
            }
        }
    }
    flow.columns = calc
        .output
        .leaves()
        .into_iter()
        .map(|value| flow.parameters.adopt(&speller.expression(value, &known)))
        .collect();
    flow
}
