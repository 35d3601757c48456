//! Connectors and formats, from scripts and from builders.

mod charsets;
mod conventions;
mod csv_files;
mod custom;
mod damaged;
mod datagen;
mod debezium_encodings;
mod directories;
mod extensions;
mod formulas;
mod json_files;
mod own_source;
mod part_files;
mod round_trips;
mod script_tables;
mod socket;
mod watch;
mod watched;

use std::fs;
use std::path::Path;

/// The names and contents of a directory's files, in the order of their names.
fn files_in(directory: &Path) -> Vec<(String, String)> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        // A part can be renamed at any time.
        Some((path.file_name()?.to_str()?.to_owned(), fs::read_to_string(&path).ok()?))
    };
    let mut files: Vec<_> =
        fs::read_dir(directory).into_iter().flatten().filter_map(read).collect();
    files.sort();
    files
}

fn text_in(directory: &Path) -> String {
    files_in(directory).into_iter().map(|(_, text)| text).collect()
}
