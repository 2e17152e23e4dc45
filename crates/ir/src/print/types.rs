//! Writes types.

use super::Printer;
use crate::declare::Syntax;
use crate::{Attribute, DYNAMIC, IntoAttribute, Signedness, Type, TypeKind};

/// Tuples longer than this are given an alias.
const LONG_TUPLE: usize = 16;

impl Printer<'_, '_> {
    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match self.type_texts.get(&ty) {
            Some(text) => self.out.push_str(text),
            None => self.new_type(ty),
        }
        self
    }

    /// Writes types with commas between them.
    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.list(types, |p, &ty| p.ty(ty))
    }

    /// Writes ` -> type` or ` -> (types)`, unless there are none.
    pub fn arrow_types(&mut self, types: &[Type]) -> &mut Self {
        if types.is_empty() { self } else { self.text(" -> ").result_types(types) }
    }

    /// Writes one type, or several in parentheses.
    pub fn result_types(&mut self, types: &[Type]) -> &mut Self {
        match *types {
            [only] if only.as_function(self).is_none() => self.ty(only),
            _ => self.text("(").types(types).text(")"),
        }
    }

    /// Writes `(inputs) -> results`.
    pub fn signature(&mut self, inputs: &[Type], results: &[Type]) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }

    /// Writes an integer, or `?` for [`DYNAMIC`].
    pub fn integer_or_dynamic(&mut self, value: i64) -> &mut Self {
        if value == DYNAMIC { self.text("?") } else { self.integer(value) }
    }

    /// Writes a dialect's type or attribute, from the text after the dialect's name.
    pub(super) fn dialect_text(&mut self, sigil: &str, dialect: &str, text: &str) -> &mut Self {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
        let is_pretty = text.starts_with(|c: char| c.is_ascii_alphabetic())
            && (rest.is_empty() || rest.starts_with('<') && rest.ends_with('>'));
        self.text(sigil).text(dialect).text(if is_pretty { "." } else { "<" }).text(text).text_if(!is_pretty, ">")
    }

    /// Writes a known dialect's type or attribute: as `!dialect.name<…>` if it has that shape, and
    /// else as `!dialect<name…>`.
    pub(super) fn dialect_syntax<T>(&mut self, sigil: &str, syntax: &Syntax<T>, parameters: &[Attribute]) -> &mut Self {
        let name = self.text(sigil).out.len();
        (syntax.print)(self.text(syntax.name), parameters);
        let body = &self.out[name + syntax.name.len()..];
        match syntax.name.find('.').filter(|_| !body.is_empty() && !body.starts_with('<') && !syntax.typed) {
            Some(dot) => {
                self.out.replace_range(name + dot..=name + dot, "<");
                self.text(">")
            }
            None => self,
        }
    }

    fn new_type(&mut self, ty: Type) {
        let (ctx, start, holes) = (self.ir.ctx, self.out.len(), self.aliases.holes.len());
        let stem = match ty.kind(ctx) {
            TypeKind::Tuple(types) if types.len() > LONG_TUPLE => Some("tuple"),
            TypeKind::Dialect { name, .. } => ctx.type_syntax(name).and_then(|syntax| syntax.alias),
            _ => None,
        };
        self.aliased(stem.map(|stem| ('!', stem, ty.into_attribute(ctx))), |p| _ = p.type_body(ty));
        if self.aliases.holes.len() == holes && !self.aliases.is_unvisited {
            self.type_texts.insert(ty, self.out[start..].into());
        }
    }

    fn type_body(&mut self, ty: Type) -> &mut Self {
        let ctx = self.ir.ctx;
        match *ty.kind(ctx) {
            TypeKind::Integer { width, signedness: Signedness::Signless } => self.text("i").integer(width),
            TypeKind::Integer { width, signedness: Signedness::Signed } => self.text("si").integer(width),
            TypeKind::Integer { width, signedness: Signedness::Unsigned } => self.text("ui").integer(width),
            TypeKind::Index => self.text("index"),
            TypeKind::Float(kind) => self.text(kind.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Complex(part) => self.text("complex<").ty(part).text(">"),
            TypeKind::Tuple(ref types) => self.text("tuple<").types(types).text(">"),
            TypeKind::Function { ref inputs, ref results } => self.signature(inputs, results),
            TypeKind::Vector { .. } => self.shaped("vector<", ty, None),
            TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. } => self.shaped("tensor<", ty, ty.encoding(ctx)),
            TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. } => self.shaped("memref<", ty, ty.layout(ctx)),
            TypeKind::Dialect { name, ref parameters } => {
                self.dialect_syntax("!", ctx.type_syntax(name).expect("a dialect lists its types"), parameters)
            }
            TypeKind::Opaque { dialect, ref text } => self.dialect_text("!", dialect.as_str(ctx), text),
        }
    }

    fn shaped(&mut self, opening: &str, ty: Type, extra: Option<Attribute>) -> &mut Self {
        let ctx = self.ir.ctx;
        self.text(opening).text_if(ty.is_unranked(ctx), "*x");
        for (dimension, &size) in ty.shape(ctx).iter().enumerate() {
            let is_scalable = ty.scalable_dimensions(ctx).get(dimension) == Some(&true);
            self.text_if(is_scalable, "[").integer_or_dynamic(size).text_if(is_scalable, "]").text("x");
        }
        self.ty(ty.element(ctx));
        if let Some(extra) = extra {
            self.text(", ").attribute(extra);
        }
        if let Some(space) = ty.memory_space(ctx) {
            self.text(", ").attribute_without_default_type(space);
        }
        self.text(">")
    }
}
