//! The arguments of `sql!` and `sql_file!`.

use std::path::PathBuf;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Expr, Ident, LitStr, Path, Token, Type};
use table_planner::source::Source;
use table_planner::syntax::MAX_SQL_BYTES;

use crate::attributes::{ColumnName, in_parentheses};

syn::custom_keyword!(batch);

/// `$crate inline "SQL" => Target, name: Type = value, fn path, batch, …`.
pub struct Input {
    facade: TokenTree,
    pub is_file: bool,
    /// The SQL, or the path of its file.
    pub literal: LitStr,
    pub target: Option<Type>,
    pub bindings: Vec<Binding>,
    pub functions: Vec<FunctionBinding>,
    pub is_batch: bool,
}

/// `#[table(…)] name(column, …): Type = value`.
pub struct Binding {
    pub attributes: Vec<Attribute>,
    pub ident: Ident,
    /// Empty if the columns keep their names.
    pub columns: Vec<ColumnName>,
    pub ty: Type,
    pub value: Expr,
}

/// `fn path` or `fn path as name`.
pub struct FunctionBinding {
    pub path: Path,
    /// Its name in SQL.
    pub ident: Ident,
}

impl Parse for FunctionBinding {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Self> {
        stream.parse::<Token![fn]>()?;
        let path = Path::parse_mod_style(stream)?;
        let ident = match stream.parse::<Option<Token![as]>>()? {
            Some(_) => Ident::parse_any(stream)?,
            None => path.segments[path.segments.len() - 1].ident.clone(),
        };
        Ok(Self { path, ident })
    }
}

impl Binding {
    pub fn name(&self) -> String {
        self.ident.unraw().to_string()
    }
}

impl Parse for Input {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Self> {
        let facade = stream.parse()?;
        let is_file = stream.parse::<Ident>()? == "file";
        let literal = stream.parse().map_err(|error| {
            let what = if is_file { "the path" } else { "the SQL" };
            syn::Error::new(
                error.span(),
                format!(
                    "{what} must be a string literal, so that it can be checked at compile time"
                ),
            )
        })?;
        let target = stream.parse::<Option<Token![=>]>>()?.map(|_| stream.parse()).transpose()?;
        let mut bindings: Vec<Binding> = Vec::new();
        let mut functions: Vec<FunctionBinding> = Vec::new();
        let twice = |name: &Ident| {
            syn::Error::new(name.span(), format!("`{}` is bound twice", name.unraw()))
        };
        let mut is_batch = false;
        while !stream.is_empty() {
            stream.parse::<Token![,]>()?;
            if stream.is_empty() {
                break;
            }
            if stream.peek(batch) && !stream.peek2(Token![:]) && !stream.peek2(syn::token::Paren) {
                is_batch = stream.parse::<batch>().is_ok();
                continue;
            }
            if stream.peek(Token![fn]) && (!stream.peek2(Token![:]) || stream.peek2(Token![::])) {
                let function: FunctionBinding = stream.parse()?;
                let name = function.ident.to_string();
                if functions
                    .iter()
                    .any(|earlier| earlier.ident.to_string().eq_ignore_ascii_case(&name))
                {
                    return Err(twice(&function.ident));
                }
                functions.push(function);
                continue;
            }
            let binding: Binding = stream.parse()?;
            if bindings.iter().any(|earlier| earlier.name() == binding.name()) {
                return Err(twice(&binding.ident));
            }
            bindings.push(binding);
        }
        Ok(Self { facade, is_file, literal, target, bindings, functions, is_batch })
    }
}

impl Parse for Binding {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, ident) = (Attribute::parse_outer(stream)?, Ident::parse_any(stream)?);
        let columns = if stream.peek(syn::token::Paren) {
            in_parentheses(stream, ColumnName::parse)?
        } else {
            Vec::new()
        };
        let malformed = |_| {
            syn::Error::new(
                ident.span(),
                format!(
                    "a binding has a name, a type and a value\n\n\
                 help: write `{ident}: MyStruct = rows` for a table, or `{ident}: i64 = 10` for a parameter"
                ),
            )
        };
        stream.parse::<Token![:]>().map_err(malformed)?;
        let ty = stream.parse()?;
        stream.parse::<Token![=]>().map_err(malformed)?;
        Ok(Self { attributes, ident, columns, ty, value: stream.parse()? })
    }
}

impl Input {
    /// The path of the facade's hidden module.
    pub fn private(&self) -> TokenStream {
        let facade = &self.facade;
        quote!(#facade::__private)
    }

    /// Where errors in the SQL are reported. It is empty, so that rustc does not print the query.
    pub fn error_span(&self) -> Span {
        self.literal.span().unwrap().start().into()
    }

    pub fn source(&self) -> syn::Result<Source> {
        let place = self.literal.span().unwrap();
        if !self.is_file {
            let token = self.literal.token().to_string();
            return Ok(Source::literal(
                &place.file(),
                (place.line(), place.column()),
                &token,
                &self.literal.value(),
            ));
        }
        let path = self.file_beside(place.local_file());
        let cannot = |cause: String| {
            syn::Error::new(self.literal.span(), format!("cannot read {}: {cause}", path.display()))
        };
        let length = std::fs::metadata(&path).map_err(|error| cannot(error.to_string()))?.len();
        if length > MAX_SQL_BYTES as u64 {
            return Err(cannot(format!("it is longer than the limit of {MAX_SQL_BYTES} bytes")));
        }
        let sql = std::fs::read_to_string(&path).map_err(|error| cannot(error.to_string()))?;
        Ok(Source::file(&self.file_beside(Some(place.file().into())).to_string_lossy(), &sql))
    }

    fn file_beside(&self, caller: Option<PathBuf>) -> PathBuf {
        caller.unwrap_or_default().with_file_name("").join(self.literal.value())
    }

    /// Makes cargo compile again when the SQL's file changes.
    pub fn dependency(&self) -> Option<TokenStream> {
        let literal = &self.literal;
        self.is_file.then(|| quote::quote_spanned!(literal.span()=> const _: &str = ::core::include_str!(#literal);))
    }
}
