//! Rows as lines of text, in the form that PostgreSQL's `COPY` takes. Keys and checkpoints have it for both servers.

use std::borrow::Cow;

use table_runtime::excerpt;

pub const NULL: &str = "\\N";

const ESCAPES: [(char, char); 4] = [('\\', '\\'), ('\t', 't'), ('\n', 'n'), ('\r', 'r')];

/// Writes no line end.
pub fn write<'a>(cells: impl Iterator<Item = Option<&'a str>>, out: &mut String) {
    for (at, cell) in cells.enumerate() {
        out.extend((at > 0).then_some('\t'));
        match cell {
            Some(text) => write_cell(text, out),
            None => out.push_str(NULL),
        }
    }
}

pub fn write_cell(text: &str, out: &mut String) {
    if !text.bytes().any(|byte| byte == b'\\' || byte < b' ') {
        return out.push_str(text);
    }
    for letter in text.chars() {
        match ESCAPES.iter().find(|(own, _)| *own == letter) {
            Some((_, escaped)) => out.extend(['\\', *escaped]),
            None => out.push(letter),
        }
    }
}

pub fn cells(line: &str) -> impl Iterator<Item = Option<Cow<'_, str>>> {
    line.split('\t').map(|cell| match cell {
        NULL => None,
        _ if cell.contains('\\') => Some(unescaped(cell).into()),
        _ => Some(cell.into()),
    })
}

fn unescaped(cell: &str) -> String {
    let mut letters = cell.chars();
    let next = || match letters.next()? {
        '\\' => letters
            .next()
            .and_then(|letter| ESCAPES.iter().find(|own| own.1 == letter))
            .map(|own| own.0),
        letter => Some(letter),
    };
    std::iter::from_fn(next).collect()
}

/// For a message.
pub fn shown(line: &str) -> String {
    let cells = cells(line).map(|cell| cell.map_or("NULL".to_owned(), |text| excerpt(&text)));
    format!("({})", Vec::from_iter(cells).join(", "))
}
