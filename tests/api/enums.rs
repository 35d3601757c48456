//! The texts of enums' variants. The mistakes that they let the compiler find are in `tests/ui`.

use serde::Serialize;
use typed_table::prelude::*;

use crate::support::rows;

/// Checks that SQL has serde's text for each variant, both ways.
macro_rules! like_serde {
    ($($case:literal),*) => {$({
        #[derive(SqlType, Serialize, Debug, Clone, Copy, PartialEq)]
        #[serde(deny_unknown_fields, rename_all = $case)]
        #[allow(non_camel_case_types)]
        enum Kind {
            LoginFailed,
            HTTPError2,
            Odd_Name,
            #[serde(alias = "signed_out", rename = "bye")]
            Logout,
            #[serde(rename(deserialize = "read", serialize = "written"))]
            Split,
        }
        let kinds = [Kind::LoginFailed, Kind::HTTPError2, Kind::Odd_Name, Kind::Logout, Kind::Split];
        let query = sql!("SELECT f0, f0 FROM t" => (String, Kind), t: (Kind,) = kinds.map(|kind| (kind,)));
        let text = |kind| serde_json::to_value(kind).unwrap().as_str().unwrap().to_owned();
        assert_eq!(rows(query), kinds.map(|kind| (text(kind), kind)));
    })*};
}

#[test]
fn a_variant_has_the_text_that_serde_gives_it() {
    like_serde!(
        "lowercase",
        "UPPERCASE",
        "PascalCase",
        "camelCase",
        "snake_case",
        "SCREAMING_SNAKE_CASE",
        "kebab-case",
        "SCREAMING-KEBAB-CASE"
    );
}

#[test]
fn the_table_attribute_overrides_serde() {
    #[derive(SqlType, Serialize)]
    #[serde(rename_all = "snake_case")]
    #[table(rename_all = "PascalCase")]
    enum Kind {
        LoginFailed,
        #[serde(rename = "bye")]
        Logout,
        #[table(rename = "other")]
        Unknown,
    }
    let kinds = [(Kind::LoginFailed,), (Kind::Logout,), (Kind::Unknown,)];
    let texts = rows(sql!("SELECT f0 FROM t" => (String,), t: (Kind,) = kinds));
    assert_eq!(texts, ["LoginFailed", "Logout", "other"].map(|text| (text.to_owned(),)));
}

#[test]
fn a_text_that_the_query_puts_beside_the_variants_can_be_tested_for() {
    #[derive(SqlType)]
    enum Kind {
        Login,
        Logout,
    }
    let query = sql!(
        "SELECT n FROM (SELECT n, COALESCE(kind, 'none') AS kind FROM t) WHERE kind IN ('none', 'Login')" => (i32,),
        t(n, kind): (i32, Option<Kind>) = [(1, Some(Kind::Login)), (2, Some(Kind::Logout)), (3, None)],
    );
    assert_eq!(rows(query), [(1,), (3,)]);
}
