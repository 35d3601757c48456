//! JSON files as people save them.

use typed_table::connector::Json;
use typed_table::prelude::*;

use crate::support::{file, run};

#[derive(Table)]
struct Visit {
    visitor_id: i32,
    day: Option<chrono::NaiveDate>,
}

fn read(content: &str) -> Result<Vec<String>, String> {
    let json = file("visits.json", content);
    let (rows, outcome) =
        run(sql!("SELECT * FROM t", t: Visit = FileSystem::new(&json.path).format(Json::new())));
    outcome
        .map(|_| rows)
        .map_err(|error| error.to_string().split_once(".json:").unwrap().1.to_owned())
}

#[test]
fn each_way_of_saving_gives_the_same_rows() {
    for content in [
        "{\"visitor_id\":1,\"day\":\"2024-02-29\"}\n{\"visitor_id\":2}\n",
        "\u{feff}{\"Day\":\"2024/02/29\",\"visitorId\":\"1\",\"x\":[]}\r\n\r\n{\"Visitor ID\":2.0,\"day\":\"\"}",
        "[{\"visitor_id\":1,\"day\":\"2024-02-29T00:00:00Z\"},{\"visitor_id\":2,\"day\":null}]",
        "[\n  {\n    \"visitor_id\": 1,\n    \"day\": \"29 Feb 2024\"\n  },\n  {\n    \"visitor_id\": 2\n  }\n]\n",
    ] {
        assert_eq!(read(content).unwrap(), ["+I[1, 2024-02-29]", "+I[2, null]"], "{content}");
    }
}

#[test]
fn what_is_unclear_names_its_cause() {
    for (content, start) in [
        (
            "[\n{\"visitor_id\": 1},\n{\"visitor_id\": 2,\n\"day\": \"03/04/2024\"}]",
            r#"3: column `day`: "03/04/2024" is ambiguous"#,
        ),
        ("{\"visitor_id\": 1.5}", r#"1: column `visitor_id`: "1.5" is no valid INT"#),
        ("{\"visits\": [{\"visitor_id\": 1}]}", "1: no key of"),
        ("[{\"visitor_id\": 1},", " the array of objects is never closed"),
        (
            "{\"visitor_id\": 1}\n{\"visitor_id\": \n",
            "2: \"{\\\"visitor_id\\\":\" is no JSON object",
        ),
    ] {
        let error = read(content).unwrap_err();
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn an_array_longer_than_one_read_keeps_its_line_numbers() {
    let objects = "{\r\n\"visitor_id\": 1\r\n},\r\n".repeat(40_000);
    let error = read(&format!("[{objects}{{\"visitor_id\": null}}]")).unwrap_err();
    assert!(error.starts_with("120001: column `visitor_id`"), "{error}");
}

/// A blank at the start of a line sends it the general way.
#[test]
fn a_flat_line_is_read_as_any_other() {
    let values = [
        "1",
        "-20",
        "12345",
        "0123",
        "1.50",
        "1.",
        "1e2",
        "-",
        "null",
        "true",
        "nul",
        r#""7""#,
        r#""""#,
        r#""é, }""#,
        r#""a\"b""#,
        "[1]",
        "",
    ];
    crate::support::for_seeds(|random| {
        let line = |_| {
            let member = |_| {
                format!(
                    r#""{}"{}{}"#,
                    random.choice(["n", "s", "d", "other"]).unwrap(),
                    random.choice([":", ": ", ":", ""]).unwrap(),
                    random.choice(values).unwrap()
                )
            };
            let members: Vec<String> = (0..3).map(member).collect();
            format!(
                "{{{}{}",
                members.join(random.choice([",", ", "]).unwrap()),
                random.choice(["}", "}", "}", "", "}}", ",}"]).unwrap()
            )
        };
        let lines: Vec<String> = (0..60).map(line).collect();
        let [quick, general] = ["", " "].map(|blank| {
            let file = crate::support::file("t.json", lines.iter().map(|line| format!("{blank}{line}\n")).collect::<String>());
            let (rows, summary) = crate::support::run(sql!(
                "CREATE TABLE t (n INT, s STRING, d DECIMAL(6, 1)) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'json', 'json.ignore-parse-errors' = 'true');
                 SELECT * FROM t",
                path: std::path::PathBuf = file.path.clone(),
            ));
            (rows, summary.unwrap().losses()[0].rows())
        });
        assert_eq!(quick, general);
    });
}

#[test]
fn a_nested_object_must_have_a_key_of_its_row_or_none() {
    let json = file(
        "t.json",
        "{\"r\":{\"A\":1,\"zz\":2}}\n{\"r\":{}}\n{\"r\":{\"b\":2}}\n{\"r\":{\"zz\":1}}\n",
    );
    let (rows, outcome) = run(sql!(
        "CREATE TABLE t (r ROW<a INT, b INT>) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'json');
         SELECT t.r.a FROM t",
        path: std::path::PathBuf = json.path.clone(),
    ));
    assert_eq!(rows, ["+I[1]", "+I[null]", "+I[null]"]);
    let error = outcome.unwrap_err().to_string();
    assert!(
        error.contains(":4: column `r`") && error.contains("no key that is a field"),
        "{error}"
    );
}
