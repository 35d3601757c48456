//! The Table API, where no generated code is needed. The tokens of a chain have spaces between them.

use table_planner::source::{RustToken, Source};

fn first_error(chain: &str) -> Option<String> {
    let token =
        |text: &str| RustToken { lexed: text.into(), written: text.into(), line: 1, column: 1 };
    let source = Source::chain("test.rs", &chain.split(' ').map(token).collect::<Vec<_>>());
    table_planner::compile(&source, &crate::bindings())
        .err()
        .map(|errors| errors[0].message().to_owned())
}

#[test]
fn every_function_is_a_method() {
    let call = |name: &str| {
        first_error(&format!("from_values ( 1 ) . alias ( n ) . select ( n . {name} ( ) )"))
    };
    assert_eq!(call("no_such").unwrap(), "unknown function `no_such`");
    for name in table_planner::function::all_names() {
        let error = call(&name.to_lowercase().replace('$', "")).unwrap_or_default();
        assert!(
            !error.starts_with("unknown") && !error.starts_with("`table!` has no"),
            "{name}: {error}"
        );
    }
}

#[test]
fn a_chain_that_nests_too_deeply_is_refused() {
    let long = ["from_values ( 1 )", &" . distinct ( )".repeat(100_000 / 15)].concat();
    let deep = ["t . select (", &" ( ! - a . abs (".repeat(10_000)].concat();
    for chain in [long, deep] {
        assert_eq!(
            first_error(&chain).unwrap(),
            "this SQL nests deeper than the limit of 200 levels"
        );
    }
}
