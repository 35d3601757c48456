//! Tells tables from parameters, and turns both into what the planner needs.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, Path, Type};
use table_planner::bindings::{Bindings, Parameter, RustTable, Wanted};
use table_planner::diagnostic::nearest;
use table_planner::physical::{InputOrigin, Job};
use table_planner::source::Source;
use table_planner::syntax::parameter_names;

use super::input::{Binding, Input};
use crate::all;
use crate::hand_over::{HandOver, require};
use crate::shape::{Shape, written};

/// A binding is a parameter if the SQL has its name after a colon, and else a table.
pub struct Sorted<'a> {
    input: &'a Input,
    pub tables: Vec<&'a Binding>,
    pub parameters: Vec<&'a Binding>,
    /// The struct of each table, and then that of the result.
    structs: Vec<Path>,
}

impl<'a> Sorted<'a> {
    pub fn new(input: &'a Input, source: &Source) -> syn::Result<Self> {
        let used = parameter_names(source.sql());
        let (parameters, tables): (Vec<_>, Vec<_>) =
            input.bindings.iter().partition(|binding| used.contains(&binding.name()));
        let of_tables = tables
            .iter()
            .map(|binding| struct_path(&binding.ty).ok_or_else(|| no_table(binding, &used)));
        let of_result = input.target.iter().map(|ty| {
            struct_path(ty).ok_or_else(|| {
                syn::Error::new_spanned(ty, "a result must be a struct with `#[derive(Table)]`")
            })
        });
        Ok(Self { input, structs: all(of_tables.chain(of_result))?, tables, parameters })
    }

    fn parameter_types(&self) -> impl Iterator<Item = Path> {
        self.parameters.iter().flat_map(|binding| Shape::of(&binding.ty).named())
    }

    /// The types whose hand-overs [`Sorted::resolve`] needs.
    pub fn named_types(&self) -> Vec<Path> {
        self.structs.iter().cloned().chain(self.parameter_types()).collect()
    }

    /// If a type has no macro, the chain breaks there, and only these checks can say what to do.
    pub fn checks(&self, private: &TokenStream) -> Vec<TokenStream> {
        let tables = self.structs.iter().map(|path| require(private, path, "require_table", None));
        tables
            .chain(
                self.parameter_types()
                    .map(|path| require(private, &path, "require_sql_type", None)),
            )
            .collect()
    }

    /// Without these, a `type` alias that hides a derived struct would read the wrong columns.
    pub fn proofs(&self, private: &TokenStream, hand_overs: &[HandOver]) -> Vec<TokenStream> {
        let proof = |(path, its): (Path, &HandOver)| {
            require(private, &path, "require_schema", Some(its.hash()))
        };
        self.named_types().into_iter().zip(hand_overs).map(proof).collect()
    }

    /// `None` if one of the types has had an error reported.
    pub fn resolve(&self, hand_overs: &[HandOver]) -> syn::Result<Option<Bindings>> {
        let mut answers = hand_overs.iter();
        let mut structs: Vec<RustTable> = Vec::new();
        for hand_over in answers.by_ref().take(self.structs.len()) {
            match hand_over {
                HandOver::Table(table) => structs.push(table.clone()),
                HandOver::Broken => return Ok(None),
            }
        }
        let wanted = match structs.split_off(self.tables.len()).pop() {
            Some(target) => Wanted::Struct(target),
            None if self.input.is_file => Wanted::Program,
            None => Wanted::Either,
        };
        let tables = structs
            .into_iter()
            .zip(&self.tables)
            .map(|(table, binding)| RustTable { name: binding.name(), ..table });
        let parameters = all(self.parameters.iter().map(|binding| {
            let data_type = Shape::of(&binding.ty).data_type(&mut answers)?;
            Ok(data_type.map(|data_type| Parameter { name: binding.name(), data_type }))
        }))?;
        let parameters: Option<Vec<_>> = parameters.into_iter().collect();
        Ok(parameters.map(|parameters| Bindings { tables: tables.collect(), parameters, wanted }))
    }

    pub fn refuse_unused(&self, jobs: &[Job]) -> syn::Result<()> {
        let is_read = |binding: usize| {
            let mut inputs = jobs.iter().flat_map(|job| &job.inputs);
            inputs.any(|input| matches!(input.origin, InputOrigin::Binding { index, .. } if index == binding))
        };
        all(self.tables.iter().enumerate().filter(|(index, _)| !is_read(*index)).map(
            |(_, binding)| {
                Err::<(), _>(syn::Error::new(
                    binding.ident.span(),
                    format!("the SQL never reads the table `{}`", binding.name()),
                ))
            },
        ))
        .map(drop)
    }

    /// Evaluates the bindings, in the order written.
    pub fn values(&self) -> Vec<TokenStream> {
        let value = |binding: &Binding| {
            let (variable, Binding { ty, value, .. }) = (variable(binding), binding);
            let is_parameter =
                self.parameters.iter().any(|parameter| parameter.ident == binding.ident);
            let ty = is_parameter.then(|| quote!(: #ty));
            quote!(let #variable #ty = #value;)
        };
        self.input.bindings.iter().map(value).collect()
    }
}

/// The variable that holds a binding's value. The user's expressions cannot see it.
pub fn variable(binding: &Binding) -> Ident {
    format_ident!("bound_{}", binding.name().to_lowercase(), span = Span::mixed_site())
}

fn struct_path(ty: &Type) -> Option<Path> {
    match ty {
        Type::Group(inner) => struct_path(&inner.elem),
        Type::Path(path) if matches!(Shape::of(ty), Shape::Named(named) if written(&named) == written(ty)) => {
            Some(path.path.clone())
        }
        _ => None,
    }
}

fn no_table(binding: &Binding, parameters: &[String]) -> syn::Error {
    let (name, ty) = (binding.name(), written(&binding.ty));
    if let Some(item) = Shape::of(&binding.ty).named().first() {
        let item = written(item);
        let message = format!(
            "a table's type is that of one row, not `{ty}`\n\nhelp: write `{name}: {item} = …`"
        );
        return syn::Error::new_spanned(&binding.ty, message);
    }
    let help = match nearest(&name, parameters.iter().map(String::as_str)) {
        Some(near) => format!("the SQL has `:{near}`"),
        None => format!("write `:{name}` where the value belongs"),
    };
    syn::Error::new(
        binding.ident.span(),
        format!("the SQL never uses the parameter `:{name}`\n\nhelp: {help}"),
    )
}
