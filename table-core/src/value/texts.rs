//! The texts of one packed row, end to end.

use arrayvec::ArrayString;

pub trait Texts: Default + Send + 'static {
    /// Empties it, and makes room for this many bytes.
    fn reset(&mut self, length: usize);

    /// There must be room for it.
    fn push(&mut self, text: &str);

    /// As `push`, but it makes room.
    fn append(&mut self, text: &str);

    fn as_str(&self) -> &str;

    fn heap_size(&self) -> usize {
        0
    }
}

/// For a row that has none.
impl Texts for () {
    #[inline(always)]
    fn reset(&mut self, _: usize) {}

    #[inline(always)]
    fn push(&mut self, _: &str) {}

    #[inline(always)]
    fn append(&mut self, _: &str) {}

    #[inline(always)]
    fn as_str(&self) -> &str {
        ""
    }
}

/// Keys mostly have short texts, which are then found without following a pointer.
pub enum SomeTexts {
    Short(ArrayString<24>),
    Long(String),
}

impl Default for SomeTexts {
    #[inline]
    fn default() -> Self {
        Self::Short(ArrayString::new())
    }
}

impl Texts for SomeTexts {
    fn heap_size(&self) -> usize {
        if let Self::Long(texts) = self { texts.capacity() } else { 0 }
    }

    #[inline]
    fn reset(&mut self, length: usize) {
        match self {
            Self::Short(texts) if length <= texts.capacity() => texts.clear(),
            Self::Long(texts) if length <= texts.capacity() => texts.clear(),
            // The next row is likely to be a little longer or shorter.
            _ => *self = Self::Long(String::with_capacity(length.next_multiple_of(32))),
        }
    }

    #[inline]
    fn push(&mut self, text: &str) {
        match self {
            Self::Short(texts) => texts.push_str(text),
            Self::Long(texts) => texts.push_str(text),
        }
    }

    #[inline]
    fn append(&mut self, text: &str) {
        let length = self.as_str().len() + text.len();
        let room = length.next_multiple_of(32);
        match self {
            Self::Short(texts) if length > texts.capacity() => {
                *self = Self::Long(String::with_capacity(room) + texts);
            }
            Self::Short(_) => {}
            Self::Long(texts) => texts.reserve_exact(room - texts.len()),
        }
        self.push(text);
    }

    #[inline(always)]
    fn as_str(&self) -> &str {
        match self {
            Self::Short(texts) => texts,
            Self::Long(texts) => texts,
        }
    }
}
