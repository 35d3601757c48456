//! The messages for mistakes. `TRYBUILD=overwrite` writes them anew.

#[test]
fn each_mistake_has_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
