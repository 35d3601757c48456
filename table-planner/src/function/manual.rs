//! The manual's page of functions, made from the catalog.

use super::catalog::FAMILIES;
use super::signature::Entry;
use super::unsupported::UNSUPPORTED;
use crate::diagnostic::quoted_list;

const INTRODUCTION: &str = "\
# Functions

<!-- Made from the planner's catalog by `BLESS=1 cargo test -p typed-table-planner`. -->

Names are not case-sensitive. Unless its entry says otherwise, a function gives NULL if an argument is
NULL. [SQL](sql.md) has the operators and the aggregates, and [Dates](dates.md) the units and patterns.
`#[typed_table::function]` adds a function of your own.
";

/// The text of `docs/functions.md`.
pub fn manual() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (title, entries) in FAMILIES.iter() {
        page += &format!("\n## {title}\n\n| Function | Gives |\n|---|---|\n");
        page.extend(entries.iter().map(row));
    }
    let lacking: Vec<String> = UNSUPPORTED.iter().map(|name| format!("- `{name}`\n")).collect();
    format!("{page}\n## Flink's functions that we lack\n\n{}", lacking.concat())
}

fn row(Entry { usage, summary, aliases, .. }: &Entry) -> String {
    let also = match aliases {
        [] => String::new(),
        names => format!("; also named {}", quoted_list(names.iter().copied())),
    };
    let [usage, summary] = [usage, summary].map(|cell| cell.replace('|', "\\|"));
    format!("| `{usage}` | {summary}{also} |\n")
}
