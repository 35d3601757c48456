//! `LIKE`, `SIMILAR TO` and regular expressions. A literal pattern is checked here.

use table_core::TypeKind;
use table_core::pattern::{Like, LikeShape, PatternError, Regex, escape_character};

use super::cast::cast;
use super::invocation::Invocation;
use super::signature::{Entry, INTEGER, TEXT};
use super::text::text_array;
use super::{Context, Operand};
use crate::diagnostic::{Diagnostic, Result, all};
use crate::expr::{Argument, Expr, Kernel, Label, Setting, Symbol};
use crate::rust::RustType;
use crate::syntax::ast::PatternLanguage;
use crate::text::{Text, text};

pub(super) fn entries() -> Vec<Entry> {
    let optional = |symbol| Kernel::function(symbol).optional();
    vec![
        Entry::new(
            "REGEXP(text, regex)",
            "whether `regex`, in Java's syntax, matches anywhere in `text`",
            &[TEXT, TEXT],
            |call| search(call, Kernel::function(Symbol::PatternIsMatch), TypeKind::Boolean),
        ),
        Entry::new(
            "REGEXP_COUNT(text, regex)",
            "the number of matches",
            &[TEXT, TEXT],
            move |call| search(call, optional(Symbol::PatternCount), TypeKind::Int),
        ),
        Entry::new(
            "REGEXP_INSTR(text, regex)",
            "where the first match is, counted from 1, or 0",
            &[TEXT, TEXT],
            move |call| search(call, optional(Symbol::PatternPosition), TypeKind::Int),
        ),
        Entry::new(
            "REGEXP_SUBSTR(text, regex)",
            "the first match, or NULL",
            &[TEXT, TEXT],
            extract,
        ),
        Entry::new(
            "REGEXP_EXTRACT(text, regex [, group])",
            "the first match or a group of it, or NULL",
            &[TEXT, TEXT, INTEGER],
            extract,
        )
        .optional(1),
        Entry::new(
            "REGEXP_EXTRACT_ALL(text, regex [, group])",
            "an array of group 1, or `group`, of every match; group 0 is the whole match",
            &[TEXT, TEXT, INTEGER],
            move |call| {
                check_regex(&call.arguments[1])?;
                let leading = [Argument::buffer(&text_array()), regexes()];
                let kernel = optional(Symbol::PatternExtractAll).fallible();
                Ok(call.or_default(2, Expr::bigint(1)).call_after(leading, kernel, text_array()))
            },
        )
        .optional(1),
        Entry::new(
            "REGEXP_REPLACE(text, regex, new)",
            "`text` with each match replaced; `$1` in `new` is plain text",
            &[TEXT, TEXT, TEXT],
            move |call| {
                let kernel = if call.has_nullable_argument() {
                    optional(Symbol::PatternReplace)
                } else {
                    Kernel::function(Symbol::PatternReplaceNotNull)
                };
                search(call, kernel.buffered(), TypeKind::STRING)
            },
        ),
        Entry::new("STR_TO_MAP(text)", "the map written as `a=1,b=2`", &[TEXT], to_map),
        Entry::new(
            "STR_TO_MAP(text, between_entries, before_value)",
            "the same, with two regular expressions for `,` and `=`",
            &[TEXT, TEXT, TEXT],
            to_map,
        ),
    ]
}

fn regexes() -> Argument {
    Argument::state(RustType::plain("pattern::Regexes"))
}

/// The second argument is the regular expression.
fn search(call: Invocation<'_>, kernel: Kernel, result: TypeKind) -> Result<Expr> {
    check_regex(&call.arguments[1])?;
    Ok(call.call_after([regexes()], kernel.fallible(), result))
}

fn extract(call: Invocation<'_>) -> Result<Expr> {
    let kernel = Kernel::function(Symbol::PatternExtract).optional();
    search(call.or_default(2, Expr::bigint(0)), kernel, TypeKind::STRING)
}

fn to_map(call: Invocation<'_>) -> Result<Expr> {
    let call = call.or_default(1, Expr::text(",")).or_default(2, Expr::text("="));
    check_regex(&call.arguments[2])?;
    let text = || TypeKind::STRING.nullable().into();
    let kernel = Kernel::function(Symbol::PatternToMap).owned().named("STR_TO_MAP");
    search(call, kernel, TypeKind::Map(text(), text())).map(Expr::nullable)
}

fn check_regex(pattern: &Operand) -> Result<()> {
    let compiled = pattern.expr.as_text().map(Regex::java).transpose();
    compiled.map(drop).map_err(|error| unusable(pattern, "regular expression", error))
}

fn unusable(pattern: &Operand, what: &str, error: PatternError) -> Diagnostic {
    match error {
        PatternError::Invalid(cause) => {
            Diagnostic::new(pattern.span, format!("this is no valid {what}")).label(cause)
        }
        PatternError::Unsupported(what) => Diagnostic::unsupported(pattern.span, what),
    }
}

/// The operands are the text, the pattern and perhaps the escape character.
pub fn matches(
    language: PatternLanguage,
    operands: Vec<Operand>,
    context: Context<'_>,
) -> Result<Expr> {
    let name = match language {
        PatternLanguage::Like => "LIKE",
        PatternLanguage::Similar => "SIMILAR TO",
    };
    let arguments = all(operands.into_iter().map(|operand| as_text(operand, name, context)))?;
    let mut call = Invocation { arguments, context };
    let has_escape = call.arguments.len() == 3;
    let label = if has_escape { Label::Function(name.to_owned()) } else { Label::Infix(name) };
    let literal = literal_pattern(&call.arguments)?;
    let refused = |error| unusable(&call.arguments[1], &format!("pattern of `{name}`"), error);
    let (kept, kernel) = match language {
        PatternLanguage::Like => {
            if let Some((pattern, escape)) = literal {
                let mut like = Like::default();
                like.compile(pattern, escape).map_err(refused)?;
                if let Some(shape) = like.shape() {
                    let shown = format!(" LIKE {}", call.arguments[1].expr);
                    return Ok(simple_like(call.arguments.swap_remove(0).expr, shape, shown));
                }
            }
            let kernel = match has_escape {
                true => Kernel::function(Symbol::PatternLikeEscaped).fallible(),
                false => Kernel::function(Symbol::PatternLike),
            };
            (Argument::state(RustType::plain("pattern::LastLike")), kernel)
        }
        PatternLanguage::Similar => {
            if let Some((pattern, escape)) = literal {
                Regex::similar(pattern, escape).map_err(refused)?;
            }
            let symbol =
                if has_escape { Symbol::PatternSimilarEscaped } else { Symbol::PatternSimilar };
            (regexes(), Kernel::function(symbol).fallible())
        }
    };
    Ok(call.call_after([kept], kernel.labelled(label), TypeKind::Boolean))
}

fn as_text(Operand { expr, span }: Operand, name: &str, context: Context<'_>) -> Result<Operand> {
    let given = expr.sql_type();
    let kind = (TEXT.passed_as)(given).ok_or_else(|| {
        Diagnostic::new(span, format!("`{name}` needs a string here, and this is {given}"))
            .help(text!("write {}", Text::cast_to("STRING")))
    })?;
    Ok(Operand { expr: cast(expr, &kind, context)?, span })
}

/// The pattern and its escape character, unless one of them is computed.
fn literal_pattern(operands: &[Operand]) -> Result<Option<(&str, Option<char>)>> {
    let pattern = operands[1].expr.as_text();
    let Some(escape) = operands.get(2) else { return Ok(pattern.map(|pattern| (pattern, None))) };
    match escape.expr.as_text().map(escape_character) {
        Some(None) => Err(Diagnostic::new(escape.span, "`ESCAPE` needs exactly one character")),
        character => Ok(pattern.zip(character)),
    }
}

fn simple_like(text: Expr, shape: LikeShape<'_>, shown: String) -> Expr {
    let (method, part) = match shape {
        LikeShape::Prefix(part) => (Symbol::StartsWith, part),
        LikeShape::Suffix(part) => (Symbol::EndsWith, part),
        LikeShape::Infix(part) => (Symbol::Contains, part),
    };
    Kernel::method(method)
        .labelled(Label::Postfix(shown))
        .call([text.into(), Argument::Setting(Setting::Text(part.into()))], TypeKind::Boolean)
}
