//! What each part of a job means, so that its state finds it again in another version of the job.
//!
//! A meaning is a hash of the part's type, its settings, the expressions that feed it and the
//! meanings of its inputs. No alias, location or position in the plan has a share in it. Changing
//! what is hashed here orphans the state of every checkpoint that users have.

use std::collections::BTreeMap;

use table_core::persist::fingerprint;

use super::released::{self, Signature, Type};
use super::speller::{Meaning, Parameters, Speller, hashed, layout, listed};
use crate::physical::operator::{Operator, StateKind, UpsertRule};
use crate::physical::{Calc, Edge, Incoming, Job, Node, Producer, Step};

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
    parts: Vec<Part>,
}

/// `functions` has the name of each use of a user's function.
pub fn parts(job: &Job, functions: &[&str]) -> Vec<Part> {
    let result = job.nodes.len() + job.inputs.len();
    let mut walk = Walk {
        job,
        speller: Speller { functions },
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
            let inputs = walk.inputs(result, job.output.as_slice(), sink);
            let key =
                job.result.iter().flat_map(|rows| rows.key.iter().flatten()).map(usize::to_string);
            let flow = joined(&listed(columns.chain(key)), inputs, &[]);
            walk.describe(result, &job.result_label, Role::Result, &flow);
        }
    }
    for (at, node) in job.nodes.iter().enumerate() {
        if let Operator::FailureLog = node.operator {
            let flow =
                Flow { exact: node.label.clone(), loose: node.label.clone(), ..Flow::default() };
            walk.describe(at, &node.label, Role::Minor, &flow);
        }
    }
    walk.parts
}

impl Walk<'_> {
    fn inputs(&mut self, part: usize, feeders: &[Incoming], sink: usize) -> Vec<Flow> {
        let number = |input: &Incoming| match input.producer {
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
        feeders.iter().map(|input| self.flow(input.producer, sink)).collect()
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
        let node = &self.job.nodes[at];
        let inputs = self.inputs(at, &node.inputs, sink);
        let (taken, flow) = (inputs.clone(), self.output(node, inputs));
        let role = match node.state() {
            StateKind::Stateless => Role::Stateless,
            StateKind::Auxiliary => Role::Minor,
            StateKind::Essential => Role::Stateful,
            StateKind::Retractions => Role::Memory,
        };
        if node.memory.is_some() || is_transparent(&node.operator) {
            let row = node.operator.inputs()[0].exprs();
            let row = listed(row.leaves().into_iter().map(|value| layout(&value.data_type)));
            let own = joined(
                &format!("{} of {row}", node.field_name()),
                [taken, vec![flow.clone()]].concat(),
                &[],
            );
            self.describe(at, &node.label, role, &own);
        } else {
            self.describe(at, &node.label, role, &flow);
        }
        flow
    }

    fn output(&self, node: &Node, mut inputs: Vec<Flow>) -> Flow {
        match &node.operator {
            Operator::Calc(calc) => {
                through(&self.speller, calc, inputs.remove(0), node.takes_updates())
            }
            Operator::Sink(_) => joined("sink", inputs, &[]),
            Operator::LateTap { .. } => inputs.remove(0),
            // Only the event time counts, so that the delay can change.
            Operator::Watermarks { .. } => {
                let mut flow = inputs.remove(0);
                let time = flow.columns.split_off(flow.columns.len() - 2).remove(0);
                [&mut flow.exact, &mut flow.loose]
                    .into_iter()
                    .for_each(|rows| *rows = hashed(&format!("{rows} by {time}")));
                flow
            }
            operator if is_transparent(operator) => {
                let (flow, row) = (inputs.remove(0), operator.inputs()[0].exprs());
                let taken: Vec<_> = row.leaves().into_iter().zip(&flow.columns).collect();
                let meaning = |id| {
                    Some(taken.iter().find(|(value, _)| value.as_column() == Some(id))?.1.clone())
                };
                Flow {
                    columns: operator.unpadded_columns().iter().filter_map(meaning).collect(),
                    ..flow
                }
            }
            operator => {
                let step =
                    operator.calc().map(|calc| through(&self.speller, calc, Flow::default(), true));
                let own = released::signature(operator).into_iter().flat_map(|signature| {
                    let Signature { name, generics, settings } = signature;
                    [self.speller.released_type(&Type::Named(name, generics))]
                        .into_iter()
                        .chain(settings)
                });
                let own = listed(own.chain(step.iter().map(|step| step.text(&step.exact))));
                joined(&own, inputs, step.as_slice())
            }
        }
    }
}

/// Whether the release ran the same query without this operator.
fn is_transparent(operator: &Operator) -> bool {
    matches!(
        operator,
        Operator::GrandTotals { .. }
            | Operator::PairUpdates { .. }
            | Operator::CheckRetractions { .. }
            | Operator::Upsert { rule: UpsertRule::Normalize | UpsertRule::CompleteRows, .. }
    )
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
