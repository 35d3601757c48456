//! What must hold of every finished plan. A breach is the planner's bug, and would otherwise show as
//! an error from rustc in generated code, or as a wrong result on several workers.

use table_core::DataType;

use super::operator::{Distribution, InputValue, Operator, Usage};
use super::{Edge, Job, Node, Placement, Producer, Route, Site, Tree};
use crate::expr::Expr;
use crate::types::same_rust_type;

/// Panics at the first breach.
pub(super) fn check(job: &Job) {
    let inputs = (0..job.inputs.len()).map(Producer::Input);
    for producer in inputs.chain((0..job.nodes.len()).map(Producer::Node)) {
        for &edge in job.consumers(producer) {
            assert_eq!(job.incoming(edge).producer, producer, "the two ends of an edge disagree");
        }
    }
    for (number, node) in job.nodes.iter().enumerate() {
        check_node(job, number, node);
    }
    job.placement.iter().for_each(|placement| check_placement(job, placement));
}

fn check_node(job: &Job, number: usize, node @ Node { operator, label, .. }: &Node) {
    let is_end = matches!(operator, Operator::Sink(_) | Operator::FailureLog);
    assert_eq!(node.consumers.is_empty(), is_end, "the rows of `{label}` lead nowhere");
    let rows = operator.inputs();
    assert_eq!(rows.len(), node.inputs.len(), "`{label}` lacks an input");
    for (index, (row, input)) in rows.iter().zip(&node.inputs).enumerate() {
        let is_own =
            matches!(input.edge, Edge::Node(to, side) if (to, side.index()) == (number, index));
        assert!(is_own && job.consumers(input.producer).contains(&input.edge), "an edge is loose");
        assert!(
            have_one_type(&given(job, input.producer), &row.exprs()),
            "`{label}` gets other rows than it takes"
        );
        let is_key = |value: &&InputValue| value.usage == Usage::Key;
        let mut rest = row.leaves().into_iter().skip_while(is_key);
        assert!(!rest.any(|value| is_key(&value)), "the key of `{label}` does not come first");
    }
}

fn given(job: &Job, producer: Producer) -> Tree<Expr> {
    match producer {
        Producer::Input(input) => job.inputs[input].row.exprs(),
        Producer::Node(node) => match &job.nodes[node].operator {
            Operator::Calc(calc) => calc.output.clone(),
            operator => operator.output().exprs(),
        },
    }
}

fn have_one_type(given: &Tree<Expr>, taken: &Tree<Expr>) -> bool {
    let is_same =
        |a: &DataType, b: &DataType| a.nullable == b.nullable && same_rust_type(&a.kind, &b.kind);
    match (given, taken) {
        (Tree::Leaf(given), Tree::Leaf(taken)) => is_same(&given.data_type, &taken.data_type),
        (Tree::Tuple(given), Tree::Tuple(taken)) => {
            given.len() == taken.len() && given.iter().zip(taken).all(|(a, b)| have_one_type(a, b))
        }
        _ => false,
    }
}

fn check_placement(job: &Job, placement: &Placement) {
    let level = |producer| match producer {
        Producer::Input(_) => 0,
        Producer::Node(node) => placement.levels[placement.stages[node]],
    };
    for exchange in placement.exchanges.iter().filter(|own| own.route != Route::Caller) {
        let from = level(job.incoming(exchange.edge).producer);
        assert!(from < placement.levels[exchange.stage], "an exchange does not lead upwards");
    }
    for (node, site) in job.nodes.iter().zip(&placement.sites) {
        let fits = match node.distribution() {
            Distribution::Any
            | Distribution::AnyWithAllWatermarks
            | Distribution::WatermarkSource => true,
            Distribution::WholeInput | Distribution::Caller => *site == Site::Caller,
            Distribution::ByKey { .. } => !matches!(site, Site::Reader | Site::Hashed(0)),
            Distribution::Single => matches!(site, Site::Caller | Site::First),
        };
        assert!(fits, "`{}` cannot run at {site:?}", node.label);
    }
}
