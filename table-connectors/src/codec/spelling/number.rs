//! Numbers with a decimal comma or grouped thousands.

/// The mark that starts a fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// A number's meanings, each spelled as programs do: no grouping, a point, and no spare zeros.
pub enum Number {
    /// It has neither a point nor a comma, such as `1 234`.
    Unmarked(String),
    /// It is a number with this decimal mark only, such as `0,5` or `1.234.567`.
    Shows(DecimalMark, String),
    /// Its one `mark` may start a fraction or group thousands, as in `1.250`.
    Ambiguous { mark: DecimalMark, fraction: String, whole: String },
}

const GROUPING_MARKS: &str = ",. '’\u{a0}\u{202f}\u{2009}";

impl DecimalMark {
    fn of(character: char) -> Option<Self> {
        match character {
            '.' => Some(Self::Point),
            ',' => Some(Self::Comma),
            _ => None,
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

impl Number {
    /// `None` if the text is no number, or is a word such as `NaN`.
    #[cold]
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, unsigned) = split_sign(text);
        let (digits, exponent) =
            unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let has_exponent = !exponent.is_empty();
        if !digits.contains(is_digit) || (has_exponent && exponent[1..].parse::<i64>().is_err()) {
            return None;
        }
        let marks: Vec<char> = digits.chars().filter(|c| !is_digit(*c)).collect();
        let groups: Vec<&str> = digits.split(|c| !is_digit(c)).collect();
        let spell = |whole: &[&str], fraction: &str| {
            let plain = format!("{sign}0{}.{}", whole.concat(), fraction.trim_end_matches('0'));
            plain.trim_end_matches('.').to_owned() + exponent
        };
        let as_whole = (!has_exponent || marks.is_empty()) && is_grouped(&groups, &marks);
        let as_whole = as_whole.then(|| spell(&groups, ""));
        let Some((last, earlier)) = marks.split_last() else { return as_whole.map(Self::Unmarked) };
        let Some(mark) = DecimalMark::of(*last) else { return as_whole.map(Self::Unmarked) };
        let (fraction, whole) = groups.split_last()?;
        let as_fraction =
            (!earlier.contains(last) && is_grouped(whole, earlier)).then(|| spell(whole, fraction));
        match (as_fraction, as_whole) {
            (Some(fraction), Some(whole)) => Some(Self::Ambiguous { mark, fraction, whole }),
            (Some(fraction), None) => Some(Self::Shows(mark, fraction)),
            (None, whole) => whole.map(|whole| Self::Shows(mark.other(), whole)),
        }
    }
}

/// Accounts have a negative number in brackets, or with its sign after it.
fn split_sign(text: &str) -> (&str, &str) {
    let in_brackets = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    match text.strip_prefix(['-', '−']).or(text.strip_suffix('-')).or(in_brackets) {
        Some(unsigned) => ("-", unsigned),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    }
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// Whether the groups of digits, with the marks between them, make a whole number. The middle groups
/// have three digits, or two as in India.
fn is_grouped(groups: &[&str], marks: &[char]) -> bool {
    let [first, middle @ .., last] = groups else { return true };
    let has_groups_of = |length: usize| {
        (1..=length).contains(&first.len()) && middle.iter().all(|group| group.len() == length)
    };
    marks.iter().all(|mark| *mark == marks[0] && GROUPING_MARKS.contains(*mark))
        && !first.starts_with('0')
        && last.len() == 3
        && (has_groups_of(3) || (marks[0] == ',' && has_groups_of(2)))
}

/// Whether a number that is spelled as in JSON, such as `2.0` or `1.5e3`, has no fraction.
pub fn is_whole(text: &str) -> bool {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let zeros =
        whole.bytes().chain(fraction.bytes()).rev().take_while(|byte| *byte == b'0').count();
    let places = fraction.len() as i64 - zeros as i64;
    significant_digits(text).is_empty() || exponent.parse().is_ok_and(|shift: i64| shift >= places)
}

/// The digits of a number that is spelled as in JSON, from the first to the last that is not zero.
pub fn significant_digits(text: &str) -> String {
    let digits = text.split(['e', 'E']).next().unwrap_or_default().replace(['-', '.'], "");
    digits.trim_matches('0').to_owned()
}
