//! Follows the advice of the planner's messages.
//!
//! A case is two lines: a query with a mistake, and a part of the help that it gets. In the query,
//! `«wrong→right→…»` marks what the advice changes. Each version after the first must compile. A mark
//! with fewer versions than another keeps its last.

mod bindings;

use table_planner::source::{RustToken, Source};

/// What the cases abbreviate.
const SHORT: [(&str, &str); 4] = [
    ("batch: ", ""),
    ("GENERATED", "WITH ('connector' = 'datagen')"),
    ("PRINTED", "WITH ('connector' = 'print')"),
    ("IN_A_FILE", "WITH ('connector' = 'filesystem', 'path' = 'a', 'format' = 'csv')"),
];

#[test]
fn advice_in_sql_leads_to_a_query_that_compiles() {
    follow(include_str!("sql.txt"), |sql| Source::file("test.sql", sql));
}

#[test]
fn advice_in_a_chain_leads_to_a_query_that_compiles() {
    follow(include_str!("chains.txt"), |chain| Source::chain("test.rs", &tokens(chain)));
}

fn follow(cases: &str, read: fn(&str) -> Source) {
    let is_case = |line: &&str| !line.is_empty() && !line.starts_with("# ");
    let (lines, mut failures) = (Vec::from_iter(cases.lines().filter(is_case)), Vec::new());
    for case in lines.chunks(2) {
        let (query, advice) = (case[0], case[1].strip_prefix("  ").expect(case[0]));
        let bindings = bindings::bindings(query.starts_with("batch: "));
        let query =
            SHORT.iter().fold(query.to_owned(), |text, (short, long)| text.replace(short, long));
        for (number, version) in versions(&query).iter().enumerate() {
            let source = read(version);
            let errors = table_planner::compile(&source, &bindings).err().unwrap_or_default();
            let shown =
                Vec::from_iter(errors.iter().map(|error| source.describe(error))).join("\n");
            let is_right = match number {
                0 => shown.lines().any(|line| line.starts_with("help: ") && line.contains(advice)),
                _ => errors.is_empty(),
            };
            failures.extend((!is_right).then(|| format!("version {number}: {version}\n{shown}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn versions(query: &str) -> Vec<String> {
    let pieces: Vec<Vec<&str>> =
        query.split(['«', '»']).map(|piece| piece.split('→').collect()).collect();
    let count = pieces.iter().map(Vec::len).max().unwrap();
    assert!(count > 1, "nothing changes in {query}");
    let version =
        |number: usize| pieces.iter().map(|piece| piece[number.min(piece.len() - 1)]).collect();
    (0..count).map(version).collect()
}

/// As `table!` hands them to the planner.
fn tokens(mut chain: &str) -> Vec<RustToken> {
    let mut tokens: Vec<RustToken> = Vec::new();
    while let Some(first) = chain.chars().next() {
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let length = match first {
            '"' => chain[1..].find('"').unwrap() + 2,
            _ if is_in_word(first) => {
                chain.find(|letter| !is_in_word(letter)).unwrap_or(chain.len())
            }
            _ if ["==", "!=", "<=", ">=", "&&", "||", "::"]
                .iter()
                .any(|pair| chain.starts_with(pair)) =>
            {
                2
            }
            _ => 1,
        };
        let (written, rest) = chain.split_at(length);
        let is_sql = matches!(&tokens[..], [.., name, _] if name.written == "call_sql");
        let lexed = match first {
            '"' if is_sql => written.trim_matches('"').to_owned(),
            '"' => format!("'{}'", written.trim_matches('"').replace('\'', "''")),
            _ => written.to_owned(),
        };
        let column = tokens.last().map_or(1, |last| last.column + last.written.len());
        tokens.push(RustToken { lexed, written: written.to_owned(), line: 1, column });
        chain = rest.trim_start();
    }
    tokens
}
