//! Which strings in a value come from a Rust enum, and so have only a few possible texts.

/// It mirrors a type: an enum is a STRING, and can be nested in arrays, maps and rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Variants {
    /// No enum is known to be in it.
    #[default]
    Unknown,
    Enum(Enum),
    /// Those of each of the type's [`parts`](super::parts).
    Nested(Vec<Variants>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Enum {
    /// The Rust type, for messages.
    pub name: String,
    /// Each variant as SQL sees it, and any literal that the query puts beside them.
    pub texts: Vec<String>,
    /// Whether serde has renamed a variant, which release 0.1 did not heed.
    pub is_renamed_by_serde: bool,
}

impl Variants {
    pub fn nested(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<Self> = parts.into_iter().collect();
        if parts.iter().all(|part| *part == Self::Unknown) {
            Self::Unknown
        } else {
            Self::Nested(parts)
        }
    }

    pub fn part(&self, index: usize) -> Self {
        match self {
            Self::Nested(parts) => parts.get(index).cloned().unwrap_or_default(),
            _ => Self::Unknown,
        }
    }

    /// Those of a value that is either of two.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Enum(mut own), Self::Enum(other)) => {
                own.is_renamed_by_serde |= other.is_renamed_by_serde;
                other.texts.iter().fold(Self::Enum(own), |own, text| own.or_text(text))
            }
            (Self::Nested(own), Self::Nested(other)) => {
                Self::nested(own.into_iter().zip(other).map(|(own, other)| own.or(other)))
            }
            _ => Self::Unknown,
        }
    }

    /// Those of a value that may also be this literal.
    pub fn or_text(mut self, text: &str) -> Self {
        if let Self::Enum(own) = &mut self
            && !own.has(text)
        {
            own.texts.push(text.to_owned());
        }
        self
    }
}

impl Enum {
    pub fn has(&self, text: &str) -> bool {
        self.texts.iter().any(|own| own == text)
    }
}
