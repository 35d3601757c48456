//! Each layer of a crate imports only the layers below it.

use std::fs;
use std::path::{Path, PathBuf};

#[test]
fn the_runtime_imports_downwards() {
    let layers = ["flow", "state", "kernel", "operator", "io", "checkpoint", "execution", "api"]
        .map(|name| [name]);
    assert_eq!(violations("table-runtime", &layers.each_ref().map(|layer| &layer[..])), [""; 0]);
}

#[test]
fn the_connectors_import_downwards() {
    let layers: [&[&str]; 6] = [
        &["registry", "framing", "capture_options"],
        &["codec"],
        &["transport", "builder"],
        &["formats", "database"],
        &["connectors"],
        &["extension"],
    ];
    assert_eq!(violations("table-connectors", &layers), [""; 0]);
}

#[test]
fn no_connector_imports_another() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("table-connectors/src/connectors");
    let folders = fs::read_dir(&root).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> = folders.filter(|path| path.is_dir()).collect();
    for file in folders.iter().flat_map(|folder| files(folder)) {
        let text = fs::read_to_string(&file).unwrap();
        for other in folders.iter().filter(|folder| !file.starts_with(folder)) {
            let name = other.file_name().unwrap().display();
            let paths = [format!("connectors::{name}"), format!("super::{name}::")];
            assert!(!paths.iter().any(|path| text.contains(path)), "{file:?} imports `{name}`");
        }
    }
}

#[test]
fn an_import_is_found_however_it_is_written() {
    let code = "use crate::{Error, api::Query, io::{self, sink}};\n\
                /// [`Query`](crate::execution::Graph)\n\
                fn f() { crate::state::hash(); super::super::kernel::g(); super::own() }";
    assert_eq!(imports(code, 2), ["Error", "api", "io", "state", "kernel"]);
}

/// `layers` has every top-level module, from the lowest layer up. Those of one layer may not import
/// each other.
fn violations(name: &str, layers: &[&[&str]]) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src");
    let height = |module: &str| layers.iter().position(|layer| layer.contains(&module));
    let mut found = Vec::new();
    for file in files(&root) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let own = path.iter().next().unwrap().to_str().unwrap();
        if own == "lib" {
            continue;
        }
        if height(own).is_none() {
            found.push(format!("`{own}` is in no layer"));
            continue;
        }
        let depth = path.iter().filter(|name| *name != "mod").count();
        for module in imports(&fs::read_to_string(&file).unwrap(), depth) {
            if module != own && height(&module) >= height(own) {
                found.push(format!("{} imports `{module}`", path.display()));
            }
        }
    }
    found
}

fn files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .collect()
}

/// The names at the crate's root that a module, which is `depth` steps below that, uses.
fn imports(text: &str, depth: usize) -> Vec<String> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.collect::<Vec<_>>().join(" ").replace(&"super::".repeat(depth), "crate::");
    let first_word = |text: &str| -> String {
        text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
    };
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        if !path.starts_with('{') {
            names.push(first_word(path));
            continue;
        }
        let mut nesting = 0;
        for (at, c) in path.char_indices() {
            nesting += i32::from(c == '{') - i32::from(c == '}');
            match (c, nesting) {
                (_, 0) => break,
                ('{' | ',', 1) => names.push(first_word(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names
}
