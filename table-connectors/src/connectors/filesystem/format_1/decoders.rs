//! The states of the decoders in format 1, which lack most of what a file's columns have shown.

use table_core::Column;
use table_core::persist::Persist;

use crate::codec::names::are_alike;

/// A column's name, its decimal mark, its order of dates, and three flags of earlier files.
type Convention = (String, usize, usize, (bool, bool, bool));

/// Takes the state of a decoder of this format that reads `columns`, and returns that of format 2.
pub fn upgrade(format: &str, columns: &[(usize, Column)], old: &mut &[u8]) -> Option<Vec<u8>> {
    let mut new = Vec::new();
    match format {
        "csv" => csv(columns, old, &mut new)?,
        "json" => json(Persist::load(old)?, &mut new),
        "debezium-json" => json((false, false), &mut new),
        "raw" => {}
        _ => return None,
    }
    Some(new)
}

/// The decimal marks were in the header, each after the number of its field.
fn csv(columns: &[(usize, Column)], old: &mut &[u8], new: &mut Vec<u8>) -> Option<()> {
    type Header = (Vec<String>, u32, bool, bool);
    let (counts, flags) = <((u64, u64, u64), (bool, bool))>::load(old)?;
    let (header, marks) = Option::<(Header, Vec<(usize, usize)>)>::load(old)?.unzip();
    let convention = |(_, column): &(usize, Column)| -> Option<Convention> {
        let names = &header.as_ref()?.0;
        let exact = names.iter().position(|name| name == column.name());
        let field =
            exact.or_else(|| names.iter().position(|name| are_alike(name, column.name())))?;
        let (_, mark) = marks.iter().flatten().find(|(own, _)| *own == field)?;
        Some((column.name().to_owned(), *mark, 0, Default::default()))
    };
    let conventions: Vec<_> = columns.iter().filter_map(convention).collect();
    (counts, flags, header, conventions).store(new);
    Some(())
}

/// The decoder counts as at a file's start, so it takes its sample from where the job resumes.
fn json((is_in_array, is_in_damage): (bool, bool), new: &mut Vec<u8>) {
    let (damaged_indent, is_at_start) = (0_usize, true);
    (is_in_array, is_in_damage, damaged_indent, is_at_start, Vec::<Convention>::new()).store(new);
}
