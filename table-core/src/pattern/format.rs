//! The format strings of `PRINTF`, which are those of `java.util.Formatter`.

use crate::parse::take_while;

/// A part of a format string.
#[derive(Debug, Clone, Copy)]
pub enum Piece<'a> {
    /// Text to be copied.
    Text(&'a str),
    /// What starts with `%`.
    Specifier(Specifier<'a>),
}

/// `%[index$][flags][width][.precision]conversion`.
#[derive(Debug, Clone, Copy)]
pub struct Specifier<'a> {
    /// Which argument it shows.
    pub position: Position,
    flags: &'a str,
    /// The least number of characters.
    pub width: Option<usize>,
    /// The digits of a float, or the most characters of a text.
    pub precision: Option<usize>,
    /// What it makes of its argument.
    pub conversion: Conversion,
    /// Whether the conversion is written in upper case, as the result then is.
    pub is_upper: bool,
}

/// Which argument a specifier shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// The one after that of the last specifier of this kind.
    Next,
    /// `%<s`.
    Previous,
    /// `%2$s`, counted from 0.
    At(usize),
}

/// The last letter of a specifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    /// `%s`.
    Text,
    /// `%b`.
    Boolean,
    /// `%c`.
    Character,
    /// `%d`.
    Decimal,
    /// `%o`.
    Octal,
    /// `%x`.
    Hexadecimal,
    /// `%f`.
    Fixed,
    /// `%e`.
    Scientific,
    /// `%g`.
    General,
    /// `%%`.
    Percent,
    /// `%n`.
    Newline,
}

/// Why a specifier cannot be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FormatError {
    /// Java refuses it too.
    Invalid,
    /// Java knows this conversion, and we do not.
    Unsupported(char),
}

/// The parts of a format string. They end with the first error.
pub fn pieces(mut format: &str) -> impl Iterator<Item = Result<Piece<'_>, FormatError>> {
    std::iter::from_fn(move || match format.strip_prefix('%') {
        Some(rest) => {
            format = rest;
            Some(specifier(&mut format).map(Piece::Specifier).inspect_err(|_| format = ""))
        }
        None if format.is_empty() => None,
        None => Some(Ok(Piece::Text(take_while(&mut format, |c| c != '%')))),
    })
}

fn number(rest: &mut &str) -> Result<Option<usize>, FormatError> {
    match take_while(rest, |c| c.is_ascii_digit()) {
        "" => Ok(None),
        digits => digits.parse().map(|n: i32| Some(n as usize)).map_err(|_| FormatError::Invalid),
    }
}

fn specifier<'a>(rest: &mut &'a str) -> Result<Specifier<'a>, FormatError> {
    use FormatError::Invalid;
    let (mut position, mut ahead) = (Position::Next, *rest);
    if let (Some(index), Some(after)) = (number(&mut ahead)?, ahead.strip_prefix('$')) {
        (position, *rest) = (Position::At(index.checked_sub(1).ok_or(Invalid)?), after);
    }
    let flags = take_while(rest, |c| "-#+ 0,(<".contains(c));
    if flags.contains('<') {
        position = Position::Previous;
    }
    let (width, mut precision) = (number(rest)?, None);
    if let Some(after) = rest.strip_prefix('.') {
        *rest = after;
        precision = Some(number(rest)?.ok_or(Invalid)?);
    }
    let letter = rest.chars().next().ok_or(Invalid)?;
    *rest = &rest[letter.len_utf8()..];
    let (conversion, allowed_flags, has_precision) = match letter {
        's' | 'S' => (Conversion::Text, "<-", true),
        'b' | 'B' => (Conversion::Boolean, "<-", true),
        'c' | 'C' => (Conversion::Character, "<-", false),
        'd' => (Conversion::Decimal, "<-+ 0,(", false),
        'o' => (Conversion::Octal, "<-#0", false),
        'x' | 'X' => (Conversion::Hexadecimal, "<-#0", false),
        'f' => (Conversion::Fixed, "<-#+ 0,(", true),
        'e' | 'E' => (Conversion::Scientific, "<-#+ 0(", true),
        'g' | 'G' => (Conversion::General, "<-+ 0,(", true),
        '%' => (Conversion::Percent, "-", false),
        'n' if width.is_none() => (Conversion::Newline, "", false),
        'a' | 'A' | 'h' | 'H' | 't' | 'T' => return Err(FormatError::Unsupported(letter)),
        _ => return Err(Invalid),
    };
    let is_upper = letter.is_ascii_uppercase();
    let specifier = Specifier { position, flags, width, precision, conversion, is_upper };
    let has = |flag| specifier.has(flag);
    let is_valid =
        flags.chars().all(|c| allowed_flags.contains(c) && flags.find(c) == flags.rfind(c))
            && (has_precision || precision.is_none())
            && (width.is_some() || !(has('-') || has('0')))
            && [['-', '0'], ['+', ' ']].iter().all(|rivals| !rivals.iter().copied().all(has));
    if is_valid { Ok(specifier) } else { Err(Invalid) }
}

impl Specifier<'_> {
    /// Whether it has this flag.
    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }
}
