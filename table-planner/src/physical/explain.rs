//! The text of `.explain()`.

use super::{Calc, Step};
use crate::expr::Column;

/// An operator, above those that feed it.
#[derive(Debug, Clone)]
pub(super) struct Line {
    pub text: String,
    pub inputs: Vec<Line>,
}

impl Line {
    pub fn new(text: String, inputs: Vec<Line>) -> Self {
        Self { text, inputs }
    }

    pub fn write(&self, depth: usize, out: &mut String) {
        out.extend([&"  ".repeat(depth), &self.text, "\n"]);
        self.inputs.iter().for_each(|input| input.write(depth + 1, out));
    }
}

pub(super) fn names<'a>(columns: impl IntoIterator<Item = &'a Column>) -> String {
    columns.into_iter().map(|column| &*column.id.name).collect::<Vec<_>>().join(", ")
}

/// `None` if it only moves columns about.
pub(super) fn calc(calc: &Calc) -> Option<String> {
    let steps = calc.steps.iter().filter_map(|step| match step {
        Step::Filter(condition) => Some(format!("WHERE {condition}")),
        Step::Let(column, value) => {
            let shown = value.to_string();
            (shown != *column.id.name).then(|| format!("{} = {shown}", column.id.name))
        }
    });
    let steps: Vec<String> = steps.collect();
    (!steps.is_empty()).then(|| format!("Calc({})", steps.join("; ")))
}
