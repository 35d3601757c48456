//! What the derives of descriptors expand to.

use std::any::Any;
use std::path::PathBuf;
use std::time::Duration;

use table_core::connector::{
    CONNECTOR, ChangelogMode, Code, FORMAT, FormatDescriptor, Key, Kind, Options,
};
use table_runtime::flow::BoxError;
use table_runtime::{Error, ErrorKind, Result};

use super::decoder::{AnyDecoder, BinaryDecoder, Decoder, LineDecoder};
use super::encoder::{AnyEncoder, Encoder, FrameEncoder};
use super::{SinkCode, SourceCode, TableContext, failed};
use crate::codec::Codec;

#[diagnostic::on_unimplemented(
    message = "`{Self}` is no connector or format",
    note = "`use` takes a struct with `#[derive(ConnectorDescriptor)]` or `#[derive(FormatDescriptor)]`"
)]
pub trait IsDescriptor {
    /// A [`ConnectorCode`] or a [`Codec`].
    fn code() -> Code;
}

/// A struct whose fields are options.
pub trait OptionFields: Sized {
    fn from_options(options: &Options) -> Result<Self>;
}

pub struct ConnectorCode {
    pub name: &'static str,
    pub changelog: ChangelogMode,
    pub source: Option<SourceCode>,
    pub sink: Option<SinkCode>,
}

impl ConnectorCode {
    pub(super) fn of(options: &Options) -> &'static Self {
        let code = options.code(CONNECTOR).and_then(|code| (code as &dyn Any).downcast_ref());
        code.expect("generated code passes a connector's code with its options")
    }
}

type Factory<T> = fn(&Options, &TableContext) -> Result<Box<T>>;

/// Makes the decoder or the encoder of one file or message.
pub struct FormatCode {
    pub(super) decoder: Factory<dyn AnyDecoder>,
    pub(super) encoder: Factory<dyn AnyEncoder>,
}

impl FormatCode {
    /// The planner refuses the direction that a format lacks.
    pub const EMPTY: Self = Self {
        decoder: |_, _| unreachable!("this format is not read"),
        encoder: |_, _| unreachable!("this format is not written"),
    };

    pub const fn with_decoder<F: OptionFields, D: Decoder<Format = F>>(self) -> Self {
        Self { decoder: |options, table| Ok(Box::new(made(options, table, D::new)?)), ..self }
    }

    pub const fn with_encoder<F: OptionFields, E: Encoder<Format = F>>(self) -> Self {
        Self { encoder: |options, table| Ok(Box::new(made(options, table, E::new)?)), ..self }
    }

    pub const fn codec(
        &'static self,
        descriptor: &'static FormatDescriptor,
        is_binary: bool,
    ) -> Codec {
        let codec = if is_binary {
            Codec::new::<BinaryDecoder, FrameEncoder<true>>(descriptor)
        } else {
            Codec::new::<LineDecoder, FrameEncoder<false>>(descriptor)
        };
        codec.with_extension(self)
    }

    pub(super) fn of(codec: &Codec) -> &'static Self {
        let code = codec.extension.and_then(|code| (code as &dyn Any).downcast_ref());
        code.expect("only the codec of an extension has its adapters")
    }
}

fn made<F: OptionFields, T>(
    options: &Options,
    table: &TableContext,
    new: fn(&F, &TableContext) -> Result<T, BoxError>,
) -> Result<T> {
    new(&F::from_options(options)?, table).map_err(|error| {
        let format = options.text(FORMAT).unwrap_or_default();
        failed(ErrorKind::InvalidOption)(error).prefixed(&format!("the {format} format"))
    })
}

/// The type of a field that holds an option.
pub trait FromOption: Sized {
    fn read(options: &Options, key: Key) -> Option<Self>;
}

macro_rules! from_option {
    ($($($ty:ty),* => $read:expr;)*) => {$($(
        impl FromOption for $ty {
            fn read(options: &Options, key: Key) -> Option<Self> {
                let read: fn(&Options, Key) -> Option<Self> = $read;
                read(options, key)
            }
        }
    )*)*};
}

from_option! {
    u8, u16, u32, u64, usize, i8, i16, i32, i64, f64 => Options::number;
    bool => |options, key| options.text(key).map(|_| options.flag(key));
    char => |options, key| options.character(key).map(char::from);
    Duration => Options::duration;
    PathBuf => |options, key| options.text(key).map(PathBuf::from);
    String => |options, key| match key.kind {
        // SQL may write a word in any letter case.
        Kind::Choice(words) => words.iter().find(|word| options.is(key, word)).map(|word| word.to_string()),
        _ => options.text(key).map(str::to_owned),
    };
}

/// The value of an option that has one, or a default.
pub fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| {
        Error::new(ErrorKind::InvalidOption, format!("this table needs the option '{name}'"))
    })
}
