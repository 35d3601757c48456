//! `PRINTF`, which formats as `java.util.Formatter` does.

mod number;

use std::fmt::Write;

use table_core::Value;
use table_core::pattern::format::{self, Conversion, FormatError, Piece, Position, Specifier};

use super::{Fault, check_size, cut_after, push_repeated, upper, utf16_length};
use crate::kernel::fill;

/// An argument's type, and its index in the slice that holds those of its Rust type.
#[derive(Debug, Clone, Copy)]
pub enum Slot {
    Text(usize),
    Boolean(usize),
    /// Then its width in bits, which shows in the hexadecimal of a negative number.
    Integer(usize, u32),
    Float(usize),
    Double(usize),
}

#[derive(Debug, Clone, Copy)]
enum Argument<'a> {
    Null,
    Text(&'a str),
    Boolean(bool),
    Integer(i64, u32),
    Float(f32),
    Double(f64),
}

#[derive(Debug, Default)]
pub struct Buffers {
    result: String,
    field: String,
    upper_field: String,
}

/// NULL for a format that is invalid or does not suit the arguments.
pub fn printf<'a>(
    buffers: &'a mut Buffers,
    format: &str,
    slots: &[Slot],
    texts: &[Option<&str>],
    integers: &[Option<i64>],
    floats: &[Option<f64>],
) -> Result<Option<&'a str>, Fault> {
    let argument = |slot: &Slot| {
        let value = match *slot {
            Slot::Text(at) => texts[at].map(Argument::Text),
            Slot::Boolean(at) => integers[at].map(|value| Argument::Boolean(value != 0)),
            Slot::Integer(at, bits) => integers[at].map(|value| Argument::Integer(value, bits)),
            Slot::Float(at) => floats[at].map(|value| Argument::Float(value as f32)),
            Slot::Double(at) => floats[at].map(Argument::Double),
        };
        value.unwrap_or(Argument::Null)
    };
    let (mut unused, mut previous) = (slots.iter(), None);
    buffers.result.clear();
    for piece in format::pieces(format) {
        let specifier = match piece {
            Ok(Piece::Specifier(specifier)) => specifier,
            Ok(Piece::Text(text)) => {
                buffers.result.push_str(text);
                continue;
            }
            Err(FormatError::Invalid) => return Ok(None),
            Err(FormatError::Unsupported(letter)) => {
                let cause = format_args!("has `%{letter}`, which is not supported yet");
                return Err(Fault::of_text(format, cause));
            }
        };
        let value = match specifier.conversion {
            Conversion::Percent => Some(Argument::Text("%")),
            Conversion::Newline => Some(Argument::Text("\n")),
            _ => {
                previous = match specifier.position {
                    Position::Next => unused.next(),
                    Position::Previous => previous,
                    Position::At(index) => slots.get(index),
                };
                previous.map(argument)
            }
        };
        let sizes = [specifier.width, specifier.precision].map(Option::unwrap_or_default);
        check_size(buffers.result.len() + sizes[0].max(sizes[1]))?;
        buffers.field.clear();
        match value.and_then(|value| write_field(&mut buffers.field, &specifier, value)) {
            Some(()) => buffers.append_field(&specifier)?,
            None => return Ok(None),
        }
    }
    Ok(Some(&buffers.result))
}

/// `None` if the conversion does not take such a value.
fn write_field(out: &mut String, specifier: &Specifier<'_>, value: Argument<'_>) -> Option<()> {
    use Conversion::*;
    match (specifier.conversion, value) {
        (Boolean, Argument::Null | Argument::Boolean(false)) => out.push_str("false"),
        (Boolean, _) => out.push_str("true"),
        (_, Argument::Null) => out.push_str("null"),
        (Text | Percent | Newline, Argument::Text(text)) => out.push_str(text),
        (Text, Argument::Boolean(value)) => write!(out, "{value}").ok()?,
        (Text, Argument::Integer(value, _)) => write!(out, "{value}").ok()?,
        (Text, Argument::Float(value)) => f32::print(value, out).ok()?,
        (Text, Argument::Double(value)) => f64::print(value, out).ok()?,
        (Character, Argument::Integer(code, ..=32)) => {
            out.push(char::from_u32(code.try_into().ok()?)?);
        }
        (Decimal | Octal | Hexadecimal, Argument::Integer(value, bits)) => {
            return number::write_integer(out, specifier, value, bits);
        }
        (Fixed | Scientific | General, Argument::Float(value)) => {
            return number::write_float(out, specifier, value.into());
        }
        (Fixed | Scientific | General, Argument::Double(value)) => {
            return number::write_float(out, specifier, value);
        }
        _ => return None,
    }
    if let Some(precision) = specifier.precision {
        let [kept, half, _] = cut_after(out, precision).map(str::len);
        out.truncate(kept);
        out.push_str(&"?"[..half]);
    }
    Some(())
}

impl Buffers {
    fn append_field(&mut self, specifier: &Specifier<'_>) -> Result<(), Fault> {
        let field = if specifier.is_upper {
            upper(&mut self.upper_field, &self.field)
        } else {
            &self.field
        };
        let missing = specifier.width.unwrap_or(0).saturating_sub(utf16_length(field));
        let (before, after) = if specifier.has('-') { (0, missing) } else { (missing, 0) };
        push_repeated(&mut self.result, " ", before)?;
        self.result.push_str(field);
        push_repeated(&mut self.result, " ", after)
    }
}

/// The text of an argument that only `%s` can show.
pub fn printed<'a, V: Value>(buffer: &'a mut String, value: V::Ref<'_>) -> &'a str {
    fill(buffer, |out| V::print(value, out))
}
