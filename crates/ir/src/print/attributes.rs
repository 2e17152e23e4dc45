//! Writes attributes and locations.

use num_bigint::BigInt;

use super::Printer;
use crate::{
    Attribute, AttributeKind, DenseElements, IntoAttribute, Location, LocationKind, Number, Signedness, Type,
    sign_extend, truncate,
};

/// Dense attributes with more elements than this are written in hexadecimal.
const MOST_LISTED_ELEMENTS: usize = 100;

/// When the type after a value is left out.
#[derive(Clone, Copy, PartialEq)]
enum Omit {
    Never,
    /// If it is the `i64` or `f64` that a bare number has.
    IfDefault,
    Always,
}

impl Printer<'_, '_> {
    /// Writes an attribute.
    pub fn attribute(&mut self, attribute: Attribute) -> &mut Self {
        self.attribute_omitting(attribute, Omit::Never)
    }

    /// Writes an attribute without the type after it.
    pub fn attribute_without_type(&mut self, attribute: Attribute) -> &mut Self {
        self.attribute_omitting(attribute, Omit::Always)
    }

    /// Writes an attribute, without the type after it if that is `i64` or `f64`.
    pub fn attribute_without_default_type(&mut self, attribute: Attribute) -> &mut Self {
        self.attribute_omitting(attribute, Omit::IfDefault)
    }

    /// Writes `{name = value, flag}`.
    pub fn dictionary<'n>(&mut self, entries: impl IntoIterator<Item = (&'n str, Attribute)>) -> &mut Self {
        self.text("{").list(entries, |p, (name, value)| match value {
            Attribute::UNIT => p.name(name),
            _ => p.name(name).text(" = ").attribute(value),
        });
        self.text("}")
    }

    /// Writes the number of type `ty` that has these bits.
    pub fn number(&mut self, ty: Type, bits: u128) -> &mut Self {
        let width = ty.width(self).unwrap_or(128);
        match (ty.float_kind(self), ty.signedness(self)) {
            (Some(kind), _) => self.text(&kind.text(truncate(bits, width))),
            _ if ty == Type::I1 => self.text(if bits & 1 == 0 { "false" } else { "true" }),
            (_, Some(Signedness::Unsigned)) => self.integer(truncate(bits, width)),
            _ => self.integer(sign_extend(bits, width)),
        }
    }

    /// Writes ` loc(…)`, if locations are being printed.
    pub fn trailing_location(&mut self, location: Location, may_defer: bool) -> &mut Self {
        if self.options.debug_info {
            self.aliases.in_location = may_defer;
            self.text(" loc(");
            if may_defer {
                self.location(location);
            } else {
                self.visit(|p| _ = p.location(location));
                self.location_body(&location.kind(self));
            }
            self.text(")").aliases.in_location = false;
        }
        self
    }

    fn attribute_omitting(&mut self, attribute: Attribute, omit: Omit) -> &mut Self {
        let stem = match attribute.kind(self) {
            AttributeKind::AffineMap(_) => Some("map"),
            AttributeKind::IntegerSet(_) => Some("set"),
            AttributeKind::Location(_) if self.aliases.is_unvisited => None,
            AttributeKind::Location(_) => Some("loc"),
            AttributeKind::Distinct { referenced, .. } if *referenced != Attribute::UNIT => Some("distinct"),
            AttributeKind::Dialect { name, .. } => self.attribute_syntax(name).and_then(|syntax| syntax.alias),
            _ => None,
        };
        self.aliased(stem.map(|stem| ('#', stem, attribute)), |p| {
            p.attribute_body(attribute);
            let is_plain = !matches!(attribute.kind(p), AttributeKind::Dialect { .. }) && omit != Omit::Always;
            match attribute.ty(p).filter(|_| is_plain) {
                None | Some(Type::NONE) => {}
                Some(Type::I1) if attribute.as_bool(p).is_some() => {}
                Some(Type::I64) if omit == Omit::IfDefault && attribute.as_integer(p).is_some() => {}
                Some(Type::F64)
                    if omit == Omit::IfDefault
                        && p.float_texts.get(&attribute).is_some_and(|text| text.contains('.')) => {}
                Some(ty) => _ = p.text(" : ").ty(ty),
            }
        })
    }

    fn attribute_body(&mut self, attribute: Attribute) -> &mut Self {
        let ctx = self.ir.ctx;
        match *attribute.kind(ctx) {
            AttributeKind::Unit => self.text("unit"),
            AttributeKind::Integer { ty, bits } => self.number(ty, bits),
            AttributeKind::WideInteger { ty, ref value } => self.wide_number(ty, value.clone()),
            AttributeKind::Float { ty, bits } => {
                let text = || ty.float_kind(ctx).map(|kind| kind.text(bits)).unwrap_or_default();
                self.out.push_str(self.float_texts.entry(attribute).or_insert_with(text));
                self
            }
            AttributeKind::String { ref bytes, .. } => self.string(bytes),
            AttributeKind::Type(ty) => self.ty(ty),
            AttributeKind::Array(ref elements) => {
                self.text("[").list(elements, |p, &element| p.attribute_without_default_type(element)).text("]")
            }
            AttributeKind::Dictionary(ref entries) => {
                self.dictionary(entries.iter().map(|entry| (entry.name.as_str(ctx), entry.value)))
            }
            AttributeKind::SymbolRef(ref path) => path
                .iter()
                .enumerate()
                .fold(self, |p, (index, name)| p.text_if(index > 0, "::").symbol_name(name.as_str(ctx))),
            AttributeKind::AffineMap(ref map) => self.text("affine_map<").display(map).text(">"),
            AttributeKind::IntegerSet(ref set) => self.text("affine_set<").display(set).text(">"),
            AttributeKind::Strided { ref strides, offset } => {
                self.text("strided<[").list(strides, |p, &stride| p.integer_or_dynamic(stride)).text("]");
                if offset == 0 { self } else { self.text(", offset: ").integer_or_dynamic(offset) }.text(">")
            }
            AttributeKind::DenseArray { element, ref values } => {
                self.text("array<").ty(element).text_if(!values.is_empty(), ": ");
                let width = element.width(ctx).unwrap_or(64);
                let bits = |halves: &[i64]| halves.iter().rfold(0, |bits, &half| bits << 64 | u128::from(half as u64));
                let numbers = values.chunks(if width > 64 { 2 } else { 1 }).map(bits);
                self.list(numbers, |p, bits| p.number(if width == 1 { Type::I1 } else { element }, bits)).text(">")
            }
            AttributeKind::Dense(_) | AttributeKind::DenseStrings { .. } | AttributeKind::Sparse { .. }
                if self.is_elided(attribute) =>
            {
                self.text("dense_resource<__elided__>")
            }
            AttributeKind::Dense(_) | AttributeKind::DenseStrings { .. } => {
                self.text("dense<").elements(attribute, true).text(">")
            }
            AttributeKind::Sparse { indices, .. }
                if indices.ty(ctx).and_then(|ty| ty.element_count(ctx)) == Some(0) =>
            {
                self.text("sparse<>")
            }
            AttributeKind::Sparse { indices, values, .. } => {
                self.text("sparse<").elements(indices, false).text(", ").elements(values, true).text(">")
            }
            AttributeKind::DenseResource { key, .. } => {
                self.resources.push(key);
                self.text("dense_resource<").name(key.as_str(ctx)).text(">")
            }
            AttributeKind::Distinct { id, referenced } => {
                self.text("distinct[").distinct_number(id).text("]<");
                if referenced == Attribute::UNIT { self } else { self.attribute(referenced) }.text(">")
            }
            AttributeKind::Location(ref kind) => self.text("loc(").location_body(kind).text(")"),
            AttributeKind::Dialect { name, ref parameters } => self.dialect_syntax(
                "#",
                ctx.attribute_syntax(name).expect("a dialect lists its attributes"),
                parameters,
            ),
            AttributeKind::Opaque { dialect, ref text, .. } => self.dialect_text("#", dialect.as_str(ctx), text),
        }
    }

    fn wide_number(&mut self, ty: Type, bits: BigInt) -> &mut Self {
        let width = ty.width(self).unwrap_or(0);
        let is_negative = bits.bits() == width.into() && ty.signedness(self) != Some(Signedness::Unsigned);
        self.display(if is_negative { bits - (BigInt::from(1) << width) } else { bits })
    }

    fn is_elided(&self, attribute: Attribute) -> bool {
        let Some(limit) = self.options.elide_elements_over else { return false };
        let is_splat = match attribute.kind(self) {
            AttributeKind::Sparse { indices, values, .. } => {
                return self.is_elided(*indices) || self.is_elided(*values);
            }
            AttributeKind::DenseStrings { values, .. } => values.len() == 1,
            _ => attribute.as_dense(self).is_some_and(DenseElements::is_splat),
        };
        !is_splat && attribute.ty(self).and_then(|ty| ty.element_count(self)).unwrap_or(0) as u64 > limit as u64
    }

    fn elements(&mut self, attribute: Attribute, allow_hex: bool) -> &mut Self {
        let ctx = self.ir.ctx;
        let dense = match attribute.kind(ctx) {
            AttributeKind::Dense(dense) => dense,
            AttributeKind::DenseStrings { ty, values } => {
                return self.nest(*ty, values.len() == 1, |p, index| _ = p.string(&values[index]));
            }
            _ => return self,
        };
        let number = Number::of(ctx, dense.ty.element(ctx)).expect("dense elements are numbers");
        if allow_hex && !dense.is_splat() && dense.ty.element_count(ctx).unwrap_or(0) as usize > MOST_LISTED_ELEMENTS {
            let pack = |bits: &[u8]| bits.iter().rfold(0, |byte, bit| byte << 1 | bit);
            let packed: Option<Vec<_>> = (number.width == 1).then(|| dense.bytes().chunks(8).map(pack).collect());
            return self.text("\"0x").hex(packed.as_deref().unwrap_or(dense.bytes())).text("\"");
        }
        self.nest(dense.ty, dense.is_splat(), |p, index| {
            for part in 0..number.parts {
                p.text_if(number.parts == 2, ["(", ","][part]);
                match (number.width, index * number.parts + part) {
                    (1, position) => p.number(Type::I1, dense.bits(position)),
                    (..=128, position) => p.number(number.ty, dense.bits(position)),
                    (_, position) => p.wide_number(number.ty, dense.wide(position)),
                };
            }
            p.text_if(number.parts == 2, ")");
        })
    }

    /// Writes elements in nested brackets, or the one that stands for all.
    fn nest(&mut self, ty: Type, is_splat: bool, element: impl Fn(&mut Self, usize)) -> &mut Self {
        let shape = if is_splat { &[] } else { ty.shape(self.ir.ctx) };
        let size_of_row = |size: &mut usize, &next: &i64| {
            *size = size.saturating_mul(next as usize);
            Some(*size)
        };
        let rows: Vec<_> = shape.iter().rev().scan(1, size_of_row).collect();
        for index in 0..rows.last().copied().unwrap_or(1) {
            rows.iter().fold(self.text_if(index > 0, ", "), |p, row| p.text_if(index % row == 0, "["));
            element(self, index);
            rows.iter().fold(&mut *self, |p, row| p.text_if((index + 1) % row == 0, "]"));
        }
        self
    }

    fn location(&mut self, location: Location) -> &mut Self {
        if self.options.local_scope || self.aliases.is_unvisited {
            self.location_body(&location.kind(self))
        } else {
            self.attribute(location.into_attribute(self))
        }
    }

    fn location_body(&mut self, kind: &LocationKind) -> &mut Self {
        let ctx = self.ir.ctx;
        match *kind {
            LocationKind::Unknown => self.text("unknown"),
            LocationKind::File { file, start, end } => {
                self.string(file.as_str(ctx))
                    .text(":")
                    .integer(start.0)
                    .text(":")
                    .integer(start.1)
                    .text_if(start != end, " to ");
                if end.0 != start.0 {
                    self.integer(end.0);
                }
                if start == end { self } else { self.text(":").integer(end.1) }
            }
            LocationKind::Name { name, child: Location::UNKNOWN } => self.string(name.as_str(ctx)),
            LocationKind::Name { name, child } => self.string(name.as_str(ctx)).text("(").location(child).text(")"),
            LocationKind::CallSite { callee, caller } => {
                self.text("callsite(").location(callee).text(" at ").location(caller).text(")")
            }
            LocationKind::Fused { ref locations, metadata } => {
                metadata.into_iter().fold(self.text("fused"), |p, metadata| p.text("<").attribute(metadata).text(">"));
                self.text("[").list(locations, |p, &part| p.location(part)).text("]")
            }
        }
    }
}
