//! Lists the cases. Each becomes a test and, unless Flink rejects it, a function of `run-case`.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

const AS_FLINK: &str = "SET 'table.exec.overflow' = 'flink';\n";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=CASES");
    let filter = env::var("CASES").unwrap_or_default();
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("cases");
    let out = Path::new(&env::var("OUT_DIR")?).to_owned();
    println!("cargo::rerun-if-changed={}", root.display());
    let (mut programs, mut tests) = (String::new(), String::new());
    for area in sorted_entries(&root)? {
        for file in sorted_entries(&root.join(&area))? {
            let Some(name) = file.strip_suffix(".out") else { continue };
            let case = format!("{area}/{name}");
            if !filter.split(',').any(|part| case.contains(part)) {
                continue;
            }
            writeln!(tests, "#[test] fn {area}_{name}() {{ check({case:?}) }}")?;
            if !fs::read_to_string(root.join(&area).join(&file))?.contains("#### rejected") {
                let script = root.join(format!("{case}.sql"));
                writeln!(programs, "({case:?}, || typed_table::sql_file!({script:?})),")?;
                if area == "overflow" {
                    let (name, copy) =
                        (format!("{case} as Flink"), out.join(format!("{name}.sql")));
                    fs::write(&copy, AS_FLINK.to_owned() + &fs::read_to_string(script)?)?;
                    writeln!(programs, "({name:?}, || typed_table::sql_file!({copy:?})),")?;
                }
            }
        }
    }
    fs::write(out.join("programs.rs"), format!("&[{programs}]"))?;
    Ok(fs::write(out.join("tests.rs"), tests)?)
}

fn sorted_entries(directory: &Path) -> std::io::Result<Vec<String>> {
    let names =
        fs::read_dir(directory)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<std::io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
