//! The values that a connector's options are given at run time.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use table_core::connector::{Code, Kind};

use crate::flow::time::Now;
use crate::{Error, ErrorKind, Result};

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the value of an option",
    note = "an option takes a string, a path, an address, a number, a `bool`, a `char` or a `Duration`"
)]
pub trait OptionValue {
    /// `None` for a path that is not UTF-8.
    fn text(&self) -> Option<String>;
}

macro_rules! option_values {
    ($($($ty:ty),* => |$value:ident| $text:expr;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl OptionValue for $ty {
            fn text(&self) -> Option<String> {
                let $value = self;
                $text
            }
        }
    )*)*};
}

option_values! {
    str, String, bool, char, u16, u32, u64, usize, i32, i64, f64 => |value| Some(value.to_string());
    IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr => |address| Some(address.to_string());
    Path, PathBuf => |path| path.to_str().map(str::to_owned);
    Duration => |length| Some(format!("{} ms", length.as_millis()));
}

#[diagnostic::do_not_recommend]
impl<T: OptionValue + ?Sized> OptionValue for &T {
    fn text(&self) -> Option<String> {
        T::text(self)
    }
}

/// The text of each binding that an option names, and the code of other crates that options name.
#[derive(Default, Clone)]
pub struct Given {
    texts: Vec<(&'static str, Option<String>)>,
    /// The code of each `use` after the query.
    extensions: Vec<Code>,
    /// For a worker, when the job began with its caller.
    start: Option<i64>,
}

impl Given {
    #[must_use]
    pub fn started_at(&self, start: i64) -> Self {
        Self { start: Some(start), ..self.clone() }
    }

    pub fn clock(&self) -> Now {
        self.start.map_or_else(Now::default, Now::started_at)
    }

    #[must_use]
    pub fn with<T: OptionValue>(mut self, name: &'static str, value: &T) -> Self {
        self.texts.push((name, value.text()));
        self
    }

    #[must_use]
    pub fn with_extension(mut self, code: Code) -> Self {
        self.extensions.push(code);
        self
    }

    pub fn extension(&self, number: usize) -> Code {
        self.extensions[number]
    }

    /// The value is in no error, since it may be a secret.
    pub fn checked(&self, name: &str, option: &str, kind: Kind) -> Result<&str> {
        let text = self
            .texts
            .iter()
            .find(|(known, _)| *known == name)
            .and_then(|(_, text)| text.as_deref());
        let wanted = match text.map(|text| (text, kind.objection(text))) {
            Some((text, None)) => return Ok(text),
            Some((_, Some(wanted))) => wanted,
            None => "text in UTF-8".to_owned(),
        };
        Err(Error::new(
            ErrorKind::InvalidOption,
            format!("parameter `:{name}`: '{option}' takes {wanted}"),
        ))
    }
}
