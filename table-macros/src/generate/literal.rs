//! Literals as Rust. Each says its type, so that nothing is left to inference.

use proc_macro2::{Literal as Token, TokenStream};
use quote::{ToTokens, quote};
use table_core::{DataType, TypeKind};
use table_planner::expr::Literal;

use super::expr::Code;
use crate::spell::Speller;

pub fn code(literal: &Literal, data_type: &DataType) -> Code {
    let (speller, kind) = (Speller::default(), &data_type.kind);
    let plain = Token::i64_unsuffixed;
    Code::atomic(match literal {
        Literal::Null => {
            let ty = speller.borrowed(&kind.clone().not_null(), &TokenStream::new());
            quote!(None::<#ty>)
        }
        Literal::Boolean(value) => quote!(#value),
        Literal::Integer(value) => {
            return signed(
                *value < 0,
                match kind {
                    TypeKind::TinyInt => Token::i8_suffixed(*value as i8),
                    TypeKind::SmallInt => Token::i16_suffixed(*value as i16),
                    TypeKind::Int => Token::i32_suffixed(*value as i32),
                    _ => Token::i64_suffixed(*value),
                },
            );
        }
        Literal::Float(value) if *kind == TypeKind::Float => {
            return signed(value.is_sign_negative(), Token::f32_suffixed(*value as f32));
        }
        Literal::Float(value) => {
            return signed(value.is_sign_negative(), Token::f64_suffixed(*value));
        }
        Literal::Decimal(digits) => {
            let (ty, digits) = (speller.owned(data_type), Token::i128_unsuffixed(*digits));
            quote!(<#ty>::literal(#digits))
        }
        Literal::Text(text) => quote!(#text),
        Literal::Bytes(bytes) => {
            let bytes = Token::byte_string(bytes);
            quote!(#bytes.as_slice())
        }
        Literal::Date(date) => call("Date::from_epoch_days", [plain(date.epoch_days().into())]),
        Literal::Time(time) => call("Time::from_nanos", [plain(time.nanos())]),
        Literal::Timestamp(at) => call(
            "Timestamp::from_parts",
            [plain(at.epoch_millis()), plain(at.nanos_of_milli().into())],
        ),
        Literal::Months(months) => call("IntervalMonths", [plain((*months).into())]),
        Literal::Millis(millis) => call("IntervalMillis", [plain(*millis)]),
    })
}

fn signed(is_negative: bool, number: Token) -> Code {
    if is_negative {
        Code::compound(number.into_token_stream())
    } else {
        Code::atomic(number.into_token_stream())
    }
}

fn call<const N: usize>(path: &str, arguments: [Token; N]) -> TokenStream {
    let path = Speller::default().path(path);
    quote!(#path(#(#arguments),*))
}
