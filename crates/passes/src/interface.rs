//! What hosts see of a module: the signatures of its entry points, and the texts that its code
//! refers to by number.

use terrace_dialects::func::{CallOp, FuncOp};
use terrace_dialects::memref::ViewLike;
use terrace_host::{Element, Parameter, Place, Signature, Site, Size, Term};
use terrace_ir::affine::Operator;
use terrace_ir::declare::{Effect, Traits};
use terrace_ir::prelude::*;
use terrace_ir::{LocationKind, NamedAttribute, Signedness, SymbolTables};

/// An argument's or result's name in its source language.
pub const NAME: &str = "terrace.name";
/// Marks a signless argument or result that its source language reads as unsigned.
pub const UNSIGNED: &str = "terrace.unsigned";
/// A function's symbolic sizes and integer parameters, each with its value when inputs are generated.
pub const SIZES: &str = "terrace.sizes";
/// An argument's shape, as an affine map whose symbols are the [`SIZES`]. A dimension marks a length with no formula.
pub const SHAPE: &str = "terrace.shape";
/// Marks a buffer that a host allocates if it is not given.
pub const OUTPUT: &str = "terrace.output";
/// Marks the function through which a host calls an entry point, and records that one's signature.
pub const ENTRY: &str = "terrace.entry";
/// The width of an address, on a module whose memrefs have been lowered.
pub const ADDRESS_BITS: &str = "terrace.address_bits";
/// Marks a module whose checks have been lowered.
pub const CHECKS_LOWERED: &str = "terrace.checks_lowered";
/// The module's table of sites.
const SITES: &str = "terrace.sites";

/// The public functions of a module that have a body; or, once they have been exported, their wrappers.
pub fn public_functions(ir: &Ir, module: Operation) -> Vec<FuncOp> {
    let is_exported = is_exported(ir, module);
    module
        .children(ir)
        .filter_map(|op| op.cast::<FuncOp>(ir))
        .filter(|function| function.is_public(ir) && !function.is_external(ir))
        .filter(|function| !is_exported || function.attribute(ir, ENTRY).is_some())
        .collect()
}

/// Whether `export-entries` has run.
pub fn is_exported(ir: &Ir, module: Operation) -> bool {
    module.children(ir).any(|op| op.attribute(ir, ENTRY).is_some())
}

/// What a host calls `function`.
pub fn entry_name<'c>(ir: &Ir<'c>, function: FuncOp) -> &'c str {
    let recorded = function.attribute(ir, ENTRY).and_then(|record| record.entry(ir.ctx, "sym_name")?.as_str(ir.ctx));
    recorded.unwrap_or(function.sym_name(ir))
}

/// How a host calls `function`.
///
/// # Errors
/// If it takes or gives something that is not an array of numbers.
pub fn signature(ir: &Ir, function: FuncOp, symbols: &mut SymbolTables) -> Result<Signature> {
    let record = function.attribute(ir, ENTRY).unwrap_or_else(|| record(ir, function, symbols));
    let item = |list: &str, index: usize| record.entry(ir, list)?.as_array(ir)?.get(index).copied();
    let sizes = record.entry(ir, SIZES).and_then(|sizes| sizes.as_dictionary(ir)).unwrap_or_default();
    let size =
        |size: &NamedAttribute| Some(Size { name: size.name.as_str(ir).into(), usual: size.value.as_integer(ir)? });
    let sizes = sizes.iter().map(size).collect::<Option<Vec<_>>>().unwrap_or_default();
    let describe = |types: &[Type], annotations: &str, prefix: &str| {
        let parameter = |(index, &ty): (usize, &Type)| {
            let annotation = |name| item(annotations, index)?.entry(ir, name);
            let is_array = ty.strides_and_offset(ir).is_some() || ty.is_tensor(ir) && !ty.is_unranked(ir);
            let element = element(ir, if is_array { ty.element(ir) } else { ty }, annotation(UNSIGNED).is_some());
            let refusal = || {
                function.error(ir, format_args!("cannot be an entry point: a host cannot pass a `{}`", ty.display(ir)))
            };
            let shape =
                annotation(SHAPE).and_then(|map| map.as_affine_map(ir)).filter(|map| map.symbols == sizes.len());
            Ok(Parameter {
                name: annotation(NAME)
                    .and_then(|name| name.as_str(ir))
                    .map_or_else(|| format!("{prefix}_{index}"), String::from),
                element: element.ok_or_else(refusal)?,
                shape: is_array.then(|| ty.shape(ir).iter().map(|&size| size.try_into().ok()).collect()),
                is_written: false,
                is_output: is_array && annotation(OUTPUT).is_some(),
                formulas: shape
                    .iter()
                    .flat_map(|map| &map.results)
                    .map(|own| postfix(own).unwrap_or_default())
                    .collect(),
            })
        };
        types.iter().enumerate().map(parameter).collect::<Result<Vec<_>>>()
    };
    let recorded = record.entry(ir, "function_type").and_then(|ty| ty.as_type(ir)?.as_function(ir));
    let (inputs, results) = recorded.ok_or_else(|| function.error(ir, format_args!("has a damaged `{ENTRY}`")))?;
    let mut parameters = describe(inputs, "arg_attrs", "arr")?;
    for (index, parameter) in parameters.iter_mut().enumerate() {
        parameter.is_written = item("written", index).and_then(|flag| flag.as_bool(ir)) == Some(true);
    }
    Ok(Signature {
        name: entry_name(ir, function).into(),
        parameters,
        results: describe(results, "res_attrs", "result")?,
        sizes,
    })
}

fn postfix(length: &AffineExpr) -> Option<Vec<Term>> {
    let Some((operator, lhs, rhs)) = length.as_binary() else {
        return Some(vec![length.as_symbol().map(Term::Size).or(length.as_constant().map(Term::Constant))?]);
    };
    let operator = match operator {
        Operator::Add => Term::Add,
        Operator::Mul => Term::Mul,
        Operator::Mod => Term::Mod,
        Operator::FloorDiv => Term::FloorDiv,
        Operator::CeilDiv => Term::CeilDiv,
    };
    Some([postfix(lhs)?, postfix(rhs)?, vec![operator]].concat())
}

/// All that a [`signature`] is made from, as an attribute that outlives the lowering of the types.
pub(crate) fn record(ir: &Ir, function: FuncOp, symbols: &mut SymbolTables) -> Attribute {
    let is_written = |&argument: &Value| argument.ty(ir).is_memref(ir) && may_be_written(ir, argument, symbols);
    let written = function.body(ir).arguments(ir).iter().map(is_written).map(|flag| flag.into_attribute(ir));
    let written = ir.named_attribute("written", ir.array_attribute(written));
    let kept = ["sym_name", "function_type", "arg_attrs", "res_attrs", SIZES].into_iter();
    ir.dictionary_attribute(
        kept.filter_map(|key| Some(ir.named_attribute(key, function.attribute(ir, key)?))).chain([written]),
    )
}

/// The sites of a module in machine form.
pub fn sites(ir: &Ir, module: Operation) -> Vec<Site> {
    let site = |entry: &Attribute| {
        let (location, pieces) = entry.as_array(ir)?.split_first()?;
        let AttributeKind::Location(kind) = location.kind(ir) else { return None };
        let place = ir
            .location(LocationKind::clone(kind))
            .position(ir)
            .map(|position| Place(position.file, position.line, position.column));
        Some(Site { pieces: pieces.iter().filter_map(|piece| Some(piece.as_str(ir)?.into())).collect(), place })
    };
    SiteTable::of(ir, module).entries.iter().filter_map(site).collect()
}

/// Numbers the sites that a pass adds to a module.
pub(crate) struct SiteTable {
    entries: Vec<Attribute>,
    numbers: HashMap<Attribute, usize>,
}

impl SiteTable {
    pub fn of(ir: &Ir, module: Operation) -> Self {
        Self {
            entries: module.attribute(ir, SITES).and_then(|sites| sites.as_array(ir)).unwrap_or_default().into(),
            numbers: HashMap::default(),
        }
    }

    pub fn add<'a>(&mut self, ctx: &Context, location: Location, pieces: impl Iterator<Item = &'a str>) -> i64 {
        let entry = ctx.array_attribute(
            [location.into_attribute(ctx)].into_iter().chain(pieces.map(|piece| piece.into_attribute(ctx))),
        );
        *self.numbers.entry(entry).or_insert_with(|| {
            self.entries.push(entry);
            self.entries.len() - 1
        }) as i64
    }

    pub fn store(self, ir: &mut Ir, module: Operation) {
        if !self.entries.is_empty() {
            ir.set_attribute(module, SITES, ir.array_attribute(self.entries));
        }
    }
}

fn element(ctx: &Context, ty: Type, is_unsigned: bool) -> Option<Element> {
    let is_unsigned = is_unsigned || ty.signedness(ctx) == Some(Signedness::Unsigned);
    let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
    if let Some(part) = ty.complex_part(ctx) {
        let part = element(ctx, part, false)?;
        return Element::ALL.into_iter().find(|whole| whole.parts() == 2 && whole.part() == part);
    }
    Some(match (ty, ty.width(ctx)?) {
        _ if ty.float_kind(ctx) == Some(FloatKind::F16) => Element::F16,
        _ if ty.float_kind(ctx) == Some(FloatKind::BF16) => Element::BF16,
        (Type::F32, _) => Element::F32,
        (Type::F64, _) => Element::F64,
        _ if ty.is_float(ctx) => return None,
        (_, 1) => Element::Bool,
        (_, 8) => by_sign(Element::I8, Element::U8),
        (_, 16) => by_sign(Element::I16, Element::U16),
        (_, 32) => by_sign(Element::I32, Element::U32),
        (_, 64) => by_sign(Element::I64, Element::U64),
        _ => return None,
    })
}

/// Follows a buffer through views and calls. Wherever it cannot be followed, it may be written.
fn may_be_written(ir: &Ir, buffer: Value, symbols: &mut SymbolTables) -> bool {
    let (mut pending, mut seen) = (vec![buffer], HashSet::default());
    while let Some(value) = pending.pop() {
        for operand in value.uses(ir).filter(|&operand| seen.insert(operand)) {
            let user = operand.owner(ir);
            let callee = user
                .cast::<CallOp>(ir)
                .and_then(|call| symbols.lookup(ir, user, call.callee(ir))?.regions(ir)[0].entry(ir));
            let is_harmless =
                |(effect, target): &(Effect, Option<Value>)| *effect == Effect::Read || *target != Some(value);
            match callee {
                Some(entry) => pending.push(entry.arguments(ir)[operand.position(ir)]),
                None if user.interface::<ViewLike>(ir).is_some() => pending.push(user.result(ir)),
                None if user.has(ir, Traits::FORWARDS) || user.has(ir, Traits::TERMINATOR) => return true,
                None if user.results(ir).any(|result| result.ty(ir).is_memref(ir)) => return true,
                None if user.effects(ir).is_some_and(|effects| effects.iter().all(is_harmless)) => {}
                None => return true,
            }
        }
    }
    false
}
