//! A user's function hides the built-in one of its name, and takes over none of its meaning.

use table_core::TypeKind;
use table_planner::bindings::{Bindings, FunctionKind, RustFunction};
use table_planner::expr::Form;
use table_planner::physical::Job;
use table_planner::physical::operator::Operator;
use table_planner::source::Source;

/// The query's job or its first error, with a function `name()` that gives an instant.
fn plan(name: &str, is_batch: bool, query: &str) -> Result<Job, String> {
    let function = RustFunction {
        name: name.to_owned(),
        parameters: Vec::new(),
        result: TypeKind::TimestampLtz(3).not_null(),
        result_variants: Default::default(),
        kind: FunctionKind::Scalar,
        is_volatile: true,
    };
    let bindings = Bindings { functions: vec![function], is_batch, ..crate::bindings() };
    match table_planner::compile(&Source::file("test.sql", query), &bindings) {
        Ok(mut compiled) => Ok(compiled.jobs.remove(0)),
        Err(errors) => Err(errors[0].message().to_owned()),
    }
}

#[test]
fn one_named_now_is_called_in_batch_mode() {
    let job = plan("NOW", true, "SELECT NOW()").unwrap();
    let Operator::Calc(calc) = &job.nodes[0].operator else { panic!("{}", job.explain) };
    let forms: Vec<_> =
        calc.exprs().filter_map(|expr| Some(&expr.as_call()?.kernel.form)).collect();
    assert_eq!(forms, [&Form::Bound(0)]);
}

#[test]
fn one_named_proctime_is_no_time_attribute() {
    let query =
        "SELECT COUNT(*) FROM (SELECT PROCTIME() AS t) GROUP BY TUMBLE(t, INTERVAL '1' SECOND)";
    assert!(plan("other", false, query).is_ok());
    assert_eq!(
        plan("PROCTIME", false, query).err().as_deref(),
        Some("a window needs a time attribute, and `t` is a plain timestamp")
    );
}
