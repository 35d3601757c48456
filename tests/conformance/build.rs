//! Lists the cases. Each becomes a test and, unless Flink rejects it, a function of `run-case`.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=CASES");
    let filter = env::var("CASES").unwrap_or_default();
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("cases");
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
            }
        }
    }
    let out = Path::new(&env::var("OUT_DIR")?).to_owned();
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
