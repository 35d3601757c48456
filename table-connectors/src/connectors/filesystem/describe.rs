//! How far a table's files have been read, in words.

use std::collections::BTreeMap;
use std::path::Path;

use table_runtime::io::source::describe::counted;

use super::bookmark::{Entry, Status};
use super::listing::{Name, path_of};
use crate::framing::Place;

/// How many finished files are named. They are the last by name, which are mostly the newest.
const MOST_FINISHED: usize = 20;

/// Names the files that are part read and then some finished ones, and counts the others. The
/// entries of `open` are newer than those of `known`.
pub fn describe_files(
    root: &Path,
    open: &BTreeMap<Name, Entry>,
    known: &BTreeMap<Name, Entry>,
) -> Vec<(String, String)> {
    let (mut begun, mut finished, mut unread) = (Vec::new(), Vec::new(), 0);
    for file in open.iter().chain(known.iter().filter(|(name, _)| !open.contains_key(*name))) {
        match file.1.status {
            Status::Unread => unread += 1,
            Status::Begun | Status::Waiting => begun.push(file),
            Status::Done => finished.push(file),
        }
    }
    let (unnamed, named) = finished.split_at(finished.len().saturating_sub(MOST_FINISHED));
    let describe = |&(name, entry): &(&Name, &Entry)| {
        let Place { offset, line, .. } = entry.place;
        let position = match entry.status {
            Status::Done => format!("finished, {}", counted(offset, "byte")),
            _ => format!("byte {offset}, line {line}"),
        };
        (path_of(root, name).display().to_string(), position)
    };
    let mut lines: Vec<_> = begun.iter().chain(named).map(describe).collect();
    let others = [(unnamed.len() as u64, "more file", "finished"), (unread, "file", "not begun")];
    for (count, noun, status) in others.into_iter().filter(|(count, ..)| *count > 0) {
        lines.push((root.display().to_string(), format!("{} {status}", counted(count, noun))));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(name: &str, status: Status, offset: u64, line: u64) -> (Name, Entry) {
        let place = Place { offset, line, ..Place::START };
        (name.into(), Entry { status, place, ..Entry::unread(Default::default()) })
    }

    fn line(name: &str, position: &str) -> (String, String) {
        (path_of(Path::new("in"), &name.into()).display().to_string(), position.to_owned())
    }

    #[test]
    fn files_that_are_part_read_come_first_and_old_ones_are_counted() {
        let finished = (100..150).map(|number| file(&format!("{number}.csv"), Status::Done, 9, 2));
        let mut known: BTreeMap<_, _> = finished.collect();
        known.extend([
            file("cut.csv", Status::Waiting, 30, 4),
            file("next.csv", Status::Unread, 0, 1),
            file("orders.csv", Status::Unread, 0, 1),
        ]);
        let open = BTreeMap::from([file("orders.csv", Status::Begun, 1200, 41)]);

        let mut expected =
            vec![line("orders.csv", "byte 1200, line 41"), line("cut.csv", "byte 30, line 4")];
        expected
            .extend((130..150).map(|number| line(&format!("{number}.csv"), "finished, 9 bytes")));
        expected.extend([line("", "30 more files finished"), line("", "1 file not begun")]);
        assert_eq!(describe_files(Path::new("in"), &open, &known), expected);
    }
}
